#include "tool/lint/Guessing.h"

#include "checks/CheckInfo.h"
#include "tool/lint/ParsedUnit.h"
#include "tool/project/FileKind.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudatidy {

/// An inactive kernel is known without its scope.
static std::string plainName(const KernelStatus &Kernel) {
  return Kernel.Name.substr(Kernel.Name.rfind(':') + 1);
}

static bool lacksCode(const KernelStatus &Kernel) {
  return Kernel.Covered >= Coverage::Skipped;
}

/// Generated code includes, beside a header of kernels, the one with the
/// classes that they take: `attention_params.cuh` for `attention.cuh`.
static std::vector<std::string> companionHeaders(StringRef Header) {
  std::set<std::string> Found;
  std::error_code Failure;
  const std::string Prefix = sys::path::stem(Header).str() + "_";
  for (sys::fs::directory_iterator
           Each(sys::path::parent_path(Header), Failure),
       End;
       !Failure && Each != End; Each.increment(Failure))
    if (StringRef Rest = sys::path::stem(Each->path());
        isHeader(Each->path()) && Rest.consume_front(Prefix) &&
        is_contained({"params", "traits", "config", "args", "types"}, Rest))
      Found.insert(Each->path());
  return {Found.begin(), Found.end()};
}

std::vector<Unit> planGuesses(ArrayRef<Unit> Units,
                              ArrayRef<UnitResult> Results,
                              const Report &Whole) {
  std::set<Place> Left;
  for (const KernelStatus &Kernel : Whole.Kernels)
    if (lacksCode(Kernel))
      Left.insert(Kernel.Where);
  std::vector<Unit> Planned;
  for (const auto &[Source, Result] : zip_equal(Units, Results)) {
    Unit Copy = Source;
    std::erase_if(Copy.Config.Enabled, [](const std::string &Name) {
      return checkNamed(Name).Kind == CheckKind::Optimisation;
    });
    if (Copy.Config.Enabled.empty())
      continue;
    for (const KernelStatus &Kernel : Result.Kernels)
      if ((!Result.Switches.empty() ||
           StringRef(Kernel.Cause).ends_with("instantiates this template")) &&
          Left.erase(Kernel.Where))
        Copy.Guessed.push_back(plainName(Kernel));
    if (Copy.Guessed.empty())
      continue;
    if (isHeader(Source.File))
      append_range(Copy.Flags.ForcedIncludes, companionHeaders(Source.File));
    append_range(Copy.Flags.Macros, Result.Switches);
    append_range(Copy.Guessed, Result.Switches);
    Planned.push_back(std::move(Copy));
  }
  return Planned;
}

void describeGuesses(UnitResult &Result, const Unit &Source, ParsedUnit &Parsed,
                     Locator &Places) {
  const auto Flags = make_filter_range(
      Source.Guessed, [](StringRef Word) { return Word.starts_with("-D"); });
  std::map<Place, const GuessedInstance *> Instances;
  for (const GuessedInstance &Each : Parsed.guessedInstances())
    Instances.try_emplace(Places.at(Each.Kernel), &Each);
  std::erase_if(Result.Kernels, [&](const KernelStatus &Kernel) {
    return Kernel.Covered != Coverage::Analysed ||
           !is_contained(Source.Guessed, plainName(Kernel));
  });
  std::set<Place> Unchecked;
  for (KernelStatus &Kernel : Result.Kernels) {
    std::vector<std::string> Guesses(Flags.begin(), Flags.end());
    if (const auto Known = Instances.find(Kernel.Where);
        Known != Instances.end()) {
      Guesses.push_back("'" + Known->second->Instance + "'");
      if (Known->second->SkipsCallers)
        Unchecked.insert(Kernel.Where);
    }
    Kernel.Cause = "judged under a guess: " + join(Guesses, " ");
  }

  std::erase_if(Result.Findings, [&](Finding &Found) {
    const KernelStatus *Kernel = kernelAt(Result.Kernels, Found.Message.Where);
    for (const Remark &Note : Found.Notes)
      Kernel = Kernel ? Kernel : kernelAt(Result.Kernels, Note.Where);
    // The callers that could not be instantiated may check any argument.
    const bool IsOfArguments =
        Found.IsFromOutside ||
        StringRef(Found.Message.Text).contains("not proved");
    if (!Kernel || (IsOfArguments && Unchecked.contains(Kernel->Where)))
      return true;
    // An edit would have to suit the real instantiations.
    Found.Fix.clear();
    std::erase_if(Found.Notes, [](const Remark &Note) {
      return StringRef(Note.Text).starts_with("no fix");
    });
    Found.Notes.push_back({Kernel->Where, Kernel->Cause});
    return false;
  });
}

std::vector<Finding> takeGuessed(Report &Whole, const UnitResult &Guessed) {
  for (const KernelStatus &Judged : Guessed.Kernels)
    for (KernelStatus &Known : Whole.Kernels)
      if (lacksCode(Known) && kernelAt(Judged, Known.Where) &&
          plainName(Known) == plainName(Judged)) {
        Known.Covered = Coverage::Analysed;
        Known.Cause = Judged.Cause;
      }
  return Guessed.Findings;
}

} // namespace cudatidy
