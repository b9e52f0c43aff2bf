// Several units may see one header. Its findings are shown once, and a fix for
// one of its kernels must suit every unit that launches that kernel.

#include "checks/CheckInfo.h"
#include "tool/lint/InactiveKernels.h"
#include "tool/lint/UnitResult.h"
#include "tool/project/PathFilter.h"
#include "tool/support/Files.h"
#include <set>

using namespace llvm;

namespace cudatidy {
namespace {

using KernelKey = std::tuple<std::string, unsigned, std::string>;
using SiteKey = std::tuple<std::string, unsigned, std::string>;

/// What each unit reports for one check at one place.
using Sightings = std::map<size_t, std::vector<const Finding *>>;

KernelKey keyOf(const KernelStatus &Kernel) {
  return {Kernel.Where.File, Kernel.Where.Offset, Kernel.Name};
}

/// Of the units that see one kernel, the one that got furthest speaks for it.
/// But what one unit left unjudged, another has not judged in its place: it has
/// other instantiations and launches.
std::pair<bool, Coverage> rankOf(const KernelStatus &Kernel) {
  return {Kernel.Covered != Coverage::Partial, Kernel.Covered};
}

/// Both are sorted.
template <typename T>
void unite(std::vector<T> &All, const std::vector<T> &More) {
  std::vector<T> Both;
  std::ranges::set_union(All, More, std::back_inserter(Both));
  All = std::move(Both);
}

/// One unit that reaches a fault by itself makes it more than a precondition.
void addLike(Finding &Found, const Finding &Alike) {
  unite(Found.Sites, Alike.Sites);
  unite(Found.Settlers, Alike.Settlers);
  Found.IsFromOutside &= Alike.IsFromOutside;
  if (Alike.Preconditions.empty())
    Found.Preconditions.clear();
  for (const Precondition &Each : Alike.Preconditions)
    if (!Found.Preconditions.empty() &&
        none_of(Found.Preconditions, [&](const Precondition &Known) {
          return Known.Where == Each.Where;
        }))
      Found.Preconditions.push_back(Each);
}

void dropFix(Finding &Found, const Twine &Reason) {
  Found.Fix.clear();
  Found.Notes.push_back({Found.Message.Where, ("no fix: " + Reason).str()});
}

class Combiner {
public:
  Combiner(const Project &Files, ArrayRef<UnitResult> Results)
      : Units(Files.Units), Results(Results), Excludes(Files.Excludes),
        Whole{.IsWhole = Files.IsWhole} {}

  Report run() {
    addFiles();
    addKernels();
    addConfiguration();
    addUnusedSuppressions();
    std::map<SiteKey, Sightings> Sites;
    for (const auto &[Index, Result] : enumerate(Results))
      for (const Finding &Found : Result.Findings)
        if (const Place &Where = Found.Message.Where;
            !Excludes.contains(Where.File))
          Sites[{Where.File, Where.Offset, Found.Check}][Index].push_back(
              &Found);
    for (auto &[Site, Seen] : Sites)
      addSite(Seen);
    return std::move(Whole);
  }

private:
  void addFiles() {
    for (const auto &[Source, Result] : zip_equal(Units, Results)) {
      if (Whole.Files.empty() || Whole.Files.back().File != Source.File)
        Whole.Files.push_back({Source.File, Result.Covered});
      FileStatus &Status = Whole.Files.back();
      if (Status.Covered != Result.Covered)
        Status.Covered = Coverage::Partial;
      for (const std::string &Cause : Result.Causes)
        if (!is_contained(Status.Causes, Cause))
          Status.Causes.push_back(Cause);
      unite(Status.Lacks, Result.Lacks);
    }
  }

  void addConfiguration() {
    std::set<std::string> Checks, Unchecked;
    for (const Unit &Source : Units) {
      Checks.insert(Source.Config.Enabled.begin(), Source.Config.Enabled.end());
      if (Source.Config.Enabled.empty())
        Unchecked.insert(Source.File);
    }
    append_range(Whole.Checks, Checks);
    if (!Unchecked.empty())
      Whole.Notes.push_back(
          "a .clang-tidy turns every check off for '" +
          displayPath(*Unchecked.begin()) + "'" +
          (Unchecked.size() > 1
               ? " and " + std::to_string(Unchecked.size() - 1) + " more"
               : ""));
    if (any_of(Results, std::mem_fn(&UnitResult::IsFiltered)))
      Whole.Notes.emplace_back(
          "HeaderFilterRegex or ExcludeHeaderFilterRegex hides some findings");
  }

  /// A unit with gaps, or one that is not linted, may be in need of a comment.
  void addUnusedSuppressions() {
    std::map<Place, bool> MayBeUsed;
    for (const auto &[Source, Result] : zip_equal(Units, Results))
      for (const auto &[Where, IsUsed] : Result.Suppressions)
        MayBeUsed[Where] |= IsUsed || Result.Covered != Coverage::Analysed ||
                            (!Whole.IsWhole && Where.File != Source.File);
    for (const auto &[Where, IsUsed] : MayBeUsed)
      if (!IsUsed && !Excludes.contains(Where.File))
        Whole.UnusedSuppressions.push_back(Where);
  }

  void addKernels() {
    std::map<KernelKey, KernelStatus> Best;
    for (const auto &[Index, Result] : enumerate(Results)) {
      for (const KernelStatus &Kernel : Result.Kernels) {
        KernelStatus &Known =
            Best.try_emplace(keyOf(Kernel), Kernel).first->second;
        if (rankOf(Kernel) < rankOf(Known))
          Known = Kernel;
        if (Kernel.Launched)
          Launchers[keyOf(Kernel)].insert(Index);
      }
    }
    for (auto &[Key, Kernel] : Best) {
      Kernel.Launched = Launchers.contains(Key);
      if (!Excludes.contains(Kernel.Where.File))
        Whole.Kernels.push_back(std::move(Kernel));
    }
    dropInactiveTwins(Whole.Kernels);
  }

  std::set<size_t> launchersAround(const Sightings &Seen) const {
    const auto &[Index, Findings] = *Seen.begin();
    const KernelStatus *Kernel =
        kernelAt(Results[Index].Kernels, Findings.front()->Message.Where);
    auto Known = Kernel ? Launchers.find(keyOf(*Kernel)) : Launchers.end();
    return Known == Launchers.end() ? std::set<size_t>() : Known->second;
  }

  void addSite(Sightings &Seen) {
    // A unit that only includes a kernel knows less than one that launches it.
    std::set<size_t> Launching = launchersAround(Seen);
    if (!Launching.empty())
      std::erase_if(Seen, [&](const auto &Entry) {
        return !Launching.contains(Entry.first);
      });
    if (Seen.empty())
      return;
    const auto &[First, Findings] = *Seen.begin();
    for (const auto &[Position, Each] : enumerate(Findings)) {
      Finding &Found = Whole.Findings.emplace_back(*Each);
      if (const std::string &Variant = Units[First].Flags.Variant;
          !Variant.empty())
        Found.Notes.push_back(
            {Found.Message.Where, "in the code for " + Variant});
      for (const auto &[Other, Theirs] : drop_begin(Seen))
        for (const Finding *Alike : Theirs)
          addLike(Found, *Alike);
      for (const auto &[Other, Theirs] : drop_begin(Seen))
        joinFix(Found, Position < Theirs.size() ? Theirs[Position] : nullptr,
                Other);
      for (size_t Other : Launching)
        if (!Seen.contains(Other) && !Found.Fix.empty() &&
            Found.Fix.front().File != Found.Fix.back().File)
          joinFix(Found, nullptr, Other);
      keepToJudgedUses(Found, Seen);
      keepToOwnFiles(Found);
    }
  }

  /// A rewrite that moves elements between threads may break a use of the same
  /// helper or template that no check has judged.
  void keepToJudgedUses(Finding &Found, const Sightings &Seen) const {
    if (!checkNamed(Found.Check).FixNeedsEveryUse)
      return;
    for (const auto &[Other, Result] : enumerate(Results))
      if (!Seen.contains(Other) &&
          kernelAt(Result.SharedCode, Found.Message.Where))
        joinFix(Found, nullptr, Other);
  }

  /// Adds the edits that the unit \p Other has for the same finding.
  void joinFix(Finding &Found, const Finding *Theirs, size_t Other) const {
    if (Found.Fix.empty())
      return;
    std::string File = displayPath(Units[Other].File);
    if (!Theirs || Theirs->Fix.empty())
      return dropFix(Found, "it cannot be made for '" + File +
                                "', which uses this code too");
    append_range(Found.Fix, Theirs->Fix);
    sort(Found.Fix);
    Found.Fix.erase(llvm::unique(Found.Fix), Found.Fix.end());
    if (adjacent_find(Found.Fix, overlap) != Found.Fix.end())
      dropFix(Found, "'" + File + "' needs a different one for this code");
  }

  void keepToOwnFiles(Finding &Found) const {
    auto Foreign = find_if(Found.Fix, [&](const Edit &Change) {
      return Excludes.contains(Change.File) ||
             none_of(Results, [&](const UnitResult &Result) {
               return Result.OwnFiles.contains(Change.File);
             });
    });
    if (Foreign != Found.Fix.end())
      dropFix(Found, "it would edit '" + displayPath(Foreign->File) +
                         "', which is excluded or a system header");
  }

  ArrayRef<Unit> Units;
  ArrayRef<UnitResult> Results;
  const Exclusions &Excludes;
  std::map<KernelKey, std::set<size_t>> Launchers;
  Report Whole;
};

} // namespace

const KernelStatus *kernelAt(ArrayRef<KernelStatus> Kernels,
                             const Place &Where) {
  const auto *After = partition_point(Kernels, [&](const KernelStatus &Kernel) {
    return std::tie(Kernel.Where.File, Kernel.Where.Offset) <=
           std::tie(Where.File, Where.Offset);
  });
  if (After == Kernels.begin())
    return nullptr;
  const KernelStatus &Last = *std::prev(After);
  return Last.Where.File == Where.File && Where.Offset <= Last.End ? &Last
                                                                   : nullptr;
}

Report combine(const Project &Files, ArrayRef<UnitResult> Results) {
  return Combiner(Files, Results).run();
}

void addFindings(Report &Whole, ArrayRef<Finding> More,
                 const Exclusions &Excludes) {
  for (const Finding &Found : More) {
    const auto Same =
        std::ranges::equal_range(Whole.Findings, Found.placeAndCheck(),
                                 std::less(), &Finding::placeAndCheck);
    if (Same.empty() && !Excludes.contains(Found.Message.Where.File))
      Whole.Findings.insert(Same.end(), Found);
  }
}

} // namespace cudatidy
