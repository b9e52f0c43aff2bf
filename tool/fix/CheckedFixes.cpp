#include "tool/fix/CheckedFixes.h"

#include "tool/fix/BuildCheck.h"
#include "tool/fix/HelperHeader.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cudatidy {
namespace {

class Finisher {
public:
  Finisher(Linter &Source, const FixSettings &Given)
      : Source(Source), Given(Given), UseHeader(Given.UseHeader),
        Builds(Source, Given.UseNvcc) {}

  CheckedFixes run(function_ref<bool(const Finding &)> Wanted) {
    // Nearly always all is well, and building the final text once shows it.
    // Only a unit that fails is built at each step, to find the fix at fault.
    FixPlan Plan = planFixes(Source, Wanted);
    for (std::vector<Breakage> Broken; !(Broken = finish(Plan)).empty();) {
      if (watch(Broken))
        Plan = planFixes(Source, Wanted, {}, [&](const FileTexts &Texts) {
          return Builds.check(Texts, &Watched);
        });
      else if (!keepHelperIn(Broken) && !std::exchange(UseHeader, false))
        reportFatalInternalError(
            "a text that the planner built does not build");
    }
    append_range(Notes, Builds.notes());
    return {std::move(Plan), std::move(Notes)};
  }

private:
  /// Gives \p Plan its final text if that builds, and else leaves it alone.
  std::vector<Breakage> finish(FixPlan &Plan) {
    FixPlan Final = Plan;
    if (UseHeader)
      moveHelperToHeader(Final, Source, Given.Header, Keeping);
    std::vector<Breakage> Broken = Builds.check(Final.texts());
    if (Broken.empty() && Final.Header)
      Broken = lintAgain(Final);
    if (Broken.empty())
      Plan = std::move(Final);
    return Broken;
  }

  std::vector<Breakage> lintAgain(FixPlan &Plan) {
    SetVector<const Unit *> Readers;
    for (const FixedFile *Fixed : Plan.changed())
      Readers.insert_range(Source.unitsReading(Fixed->File));
    std::vector<UnitResult> Before = std::move(Plan.Results);
    Plan.Results = Source.relint(Before, Readers.getArrayRef(), Plan.texts());
    Plan.Remaining = combine(Source.project(), Plan.Results);
    return brokenAmong(Source, Readers.getArrayRef(), Before, Plan.Results);
  }

  /// Returns whether any unit of \p Broken was not watched already.
  bool watch(ArrayRef<Breakage> Broken) {
    size_t Before = Watched.size();
    for (const Breakage &Each : Broken)
      Watched.insert(Each.Source);
    return Watched.size() > Before;
  }

  /// Returns whether any file of \p Broken did not keep it already.
  bool keepHelperIn(ArrayRef<Breakage> Broken) {
    size_t Before = Keeping.size();
    for (const Breakage &Each : Broken) {
      Keeping.insert(Each.Files.begin(), Each.Files.end());
      std::string Note =
          "the helper stays in the file: with the header, " + Each.Cause;
      if (!is_contained(Notes, Note))
        Notes.push_back(std::move(Note));
    }
    return Keeping.size() > Before;
  }

  Linter &Source;
  const FixSettings &Given;
  bool UseHeader;
  BuildCheck Builds;
  std::set<const Unit *> Watched;
  /// The files that do not use the header.
  std::set<std::string> Keeping;
  std::vector<std::string> Notes;
};

} // namespace

CheckedFixes planCheckedFixes(Linter &Source, const FixSettings &Given,
                              function_ref<bool(const Finding &)> Wanted) {
  return Finisher(Source, Given).run(Wanted);
}

} // namespace cudatidy
