#include "tool/validate/Apply.h"

#include "runtime-validate/gpu/Statistics.h"
#include "tool/fix/BuildCheck.h"
#include "tool/report/Formats.h"
#include "tool/validate/Planning.h"

using namespace llvm;
using cudatidy::runtime::KernelResult;
using cudatidy::runtime::Verdict;

namespace cudatidy::validate {
namespace {

bool wins(Verdict Judged) {
  return Judged == Verdict::Faster || Judged == Verdict::Repaired;
}

/// One instance of a template may gain nothing from a fix that speeds up
/// another.
bool isHarmless(Verdict Judged) {
  return wins(Judged) || Judged == Verdict::NoGain;
}

/// The verdict on the version with \p Fingerprint, if all cases were run on it.
Verdict verdictOn(const KernelResult &Kernel, StringRef Fingerprint) {
  if (Kernel.Fingerprint == Fingerprint)
    return Kernel.Judged;
  if (isHarmless(Kernel.Judged) && !Kernel.Variants.empty() &&
      Kernel.Variants.front().Fingerprint == Fingerprint)
    return runtime::judgeSpeedup(Kernel.Variants.front().Cold);
  return Verdict::NotValidated;
}

/// What becomes of the fixes of one function.
struct Decision {
  std::string Variant;
  bool Wins = false;
  /// Why they are left out; empty if they are not.
  std::string Objection;
};

class Chooser {
public:
  Chooser(Linter &Source, const Revisions &Tree, const runtime::Results &Found)
      : Source(Source), Tree(Tree), Found(Found),
        Builds(Source, /*UseNvcc=*/true) {}

  Expected<FixPlan> choose(ArrayRef<UnitPlan> Plans) {
    for (const UnitPlan &Plan : Plans)
      for (const PlannedKernel &Kernel : Plan.Kernels)
        if (Kernel.Versions.size() > 1)
          weigh(Kernel);
    for (Decision &Each : make_second_range(Decisions))
      if (!Each.Wins && Each.Objection.empty())
        Each.Objection = "no gain";
    while (true) {
      FixPlan Chosen = makeFixes();
      Expected<bool> Objected = objectToUnproven(Chosen);
      if (!Objected)
        return Objected.takeError();
      if (!*Objected)
        return Chosen;
    }
  }

  void printLeftOut() const {
    for (const auto &[Site, Each] : Decisions)
      if (!Each.Objection.empty())
        errs() << displayPath(Site.File) << ": not applied to '"
               << Site.Function << "': " << Each.Objection << "\n";
  }

private:
  const KernelResult *resultOf(const PlannedKernel &Kernel) const {
    auto Match = find_if(Found.Kernels, [&](const KernelResult &Row) {
      return Row.Name == Kernel.Name &&
             Row.OriginalFingerprint == Kernel.Versions[0].Fingerprint;
    });
    return Match == Found.Kernels.end() ? nullptr : &*Match;
  }

  void weigh(const PlannedKernel &Kernel) {
    const KernelResult *Row = resultOf(Kernel);
    Verdict Judged = Row ? Row->Judged : Verdict::NotValidated;
    for (const FixSite &Site : Kernel.Fixes) {
      Decision &Each = Decisions[Site];
      Each.Wins |= wins(Judged);
      if (!isHarmless(Judged))
        Each.Objection =
            nameOf(Judged) +
            (Kernel.Name == Site.Function ? "" : " in '" + Kernel.Name + "'");
      else if (Each.Variant.empty() || Each.Variant == Row->Variant)
        Each.Variant = Row->Variant;
      else
        Each.Variant = variantLabels().front();
    }
  }

  FixPlan makeFixes() {
    FixPlan Chosen;
    for (const std::string &Label : variantLabels()) {
      auto IsWanted = [&](const Finding &Each) {
        auto Known = Decisions.find(FixSite::of(Each));
        return Known != Decisions.end() && Known->second.Objection.empty() &&
               Known->second.Variant == Label;
      };
      if (any_of(Source.lint().Findings, IsWanted))
        Chosen =
            planFixes(*variantLinter(Source, Label, Tree.All[1].Texts),
                      IsWanted, std::move(Chosen), [&](const FileTexts &Texts) {
                        return Builds.check(Texts);
                      });
    }
    return Chosen;
  }

  /// Some of the fixes need not give the code that all of them gave together.
  Expected<bool> objectToUnproven(const FixPlan &Chosen) {
    if (Chosen.Files.empty())
      return false;
    Revisions Final{{Tree.All[0], {"applied", Chosen.texts()}}, Tree.Findings};
    bool Objected = false;
    for (const UnitPlan &Plan :
         planTree(Source, Final, {.WithInputs = false})) {
      if (!Plan.Failure.empty())
        return createStringError("nothing was applied: " + Plan.Failure);
      for (const PlannedKernel &Kernel : Plan.Kernels) {
        const KernelResult *Row = resultOf(Kernel);
        const std::string &Written = Kernel.Versions.back().Fingerprint;
        if (Written == Kernel.Versions[0].Fingerprint ||
            (Row && isHarmless(verdictOn(*Row, Written))))
          continue;
        for (const FixSite &Site : Kernel.Fixes)
          if (std::string &Why = Decisions[Site].Objection; Why.empty()) {
            Why =
                "it changes '" + Kernel.Name + "' in a way that was not proved";
            Objected = true;
          }
        if (!Objected)
          return createStringError("nothing was applied: the fixes change '" +
                                   Kernel.Name +
                                   "' in a way that was not proved");
      }
    }
    return Objected;
  }

  Linter &Source;
  const Revisions &Tree;
  const runtime::Results &Found;
  BuildCheck Builds;
  std::map<FixSite, Decision> Decisions;
};

Error writePatch(const FixPlan &Chosen, StringRef Path) {
  std::string Diff;
  raw_string_ostream Out(Diff);
  printDiff(Chosen, Out);
  return writeFile(Path, Diff);
}

} // namespace

Error applyWinners(Linter &Source, const Revisions &Tree,
                   ArrayRef<UnitPlan> Plans, const runtime::Results &Found,
                   StringRef Patch) {
  Chooser Choice(Source, Tree, Found);
  Expected<FixPlan> Chosen = Choice.choose(Plans);
  if (!Chosen)
    return Chosen.takeError();
  if (Error Failure =
          Patch.empty() ? writeFixes(*Chosen) : writePatch(*Chosen, Patch))
    return Failure;
  Choice.printLeftOut();
  printRefused(*Chosen, errs());
  errs() << (Patch.empty() ? "applied " : "wrote a patch that applies ")
         << counted(Chosen->Applied.size(), "fix") << " to "
         << counted(Chosen->Files.size(), "file") << "\n";
  return Error::success();
}

} // namespace cudatidy::validate
