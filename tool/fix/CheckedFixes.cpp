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
      : Source(Source), Given(Given), Builds(Source, Given.UseNvcc) {}

  CheckedFixes run(function_ref<bool(const Finding &)> Wanted) {
    // Nearly always all is well, and building the final text once shows it.
    FixPlan Plan = planFixes(Source, Wanted);
    if (!finish(Plan).empty()) {
      Plan = planFixes(Source, Wanted, {}, &Builds);
      while (keepHelperIn(finish(Plan))) {
      }
    }
    append_range(Notes, Builds.notes());
    return {std::move(Plan), std::move(Notes)};
  }

private:
  /// Gives \p Plan its final text if that builds, and else leaves it alone.
  std::vector<Breakage> finish(FixPlan &Plan) {
    FixPlan Final = Plan;
    if (Given.UseHeader)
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
    Plan.Remaining =
        combine(Source.units(), Plan.Results, Source.settings().Excludes);
    return brokenAmong(Source, Readers.getArrayRef(), Before, Plan.Results);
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
  BuildCheck Builds;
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
