#include "analysis/judge/Alignment.h"
#include "checks/NoteChain.h"
#include "checks/RepairingCheck.h"
#include "checks/Wording.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cudatidy {
namespace {

/// See docs/checks/cuda-misaligned-access.md.
class MisalignedAccessCheck : public RepairingCheck {
public:
  MisalignedAccessCheck(StringRef Name, tidy::ClangTidyContext *Context);
  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override;

private:
  void checkUnit(Analysis &Unit) override;
  Fault describe(std::vector<Misalignment> Faults);

  /// The shared analysis reads it; this copy is for storeOptions().
  const bool AllInstantiations;
};

} // namespace

MisalignedAccessCheck::MisalignedAccessCheck(StringRef Name,
                                             tidy::ClangTidyContext *Context)
    : RepairingCheck(Name, Context),
      AllInstantiations(Options.get("AllInstantiations", false)) {}

void MisalignedAccessCheck::storeOptions(
    tidy::ClangTidyOptions::OptionMap &Stored) {
  RepairingCheck::storeOptions(Stored);
  Options.store(Stored, "AllInstantiations", AllInstantiations);
}

static std::optional<std::string> causeOf(const Misalignment &Fault) {
  return Fault.Broken ? spelled(*Fault.Broken) : std::nullopt;
}

static bool dependsOnInput(const Misalignment &Fault) {
  return llvm::any_of(Fault.Failing.Choices, [](const auto &Choice) {
    return Choice.first.symbol()->Kind == SymbolKind::Input;
  });
}

static std::string describeFault(const Misalignment &Fault) {
  std::vector<std::pair<Term, int64_t>> Named = Fault.Failing.Choices;
  if (Fault.Broken && Fault.Broken->Value.symbol() && !dependsOnInput(Fault) &&
      llvm::none_of(Named, [&](const auto &Choice) {
        return Choice.first == Fault.Broken->Value;
      }))
    Named.insert(Named.begin(), {Fault.Broken->Value, Fault.BrokenValue});
  const std::string Choices = describeChoices(Named);
  if (const std::optional<std::string> Cause = causeOf(Fault);
      Cause && !Choices.empty())
    return "is misaligned when " + *Cause + " != 0 (" + Choices + ")";
  return "is misaligned: it starts " + counted(Fault.ExcessBytes, "byte") +
         (Fault.Where.Made->Alignment == 8 ? " past an " : " past a ") +
         std::to_string(Fault.Where.Made->Alignment) + "-byte boundary" +
         (Choices.empty() ? "" : " (" + Choices + ")");
}

void MisalignedAccessCheck::checkUnit(Analysis &Unit) {
  // One finding for a kernel, with all its instantiations, and a cause.
  using Cause = std::pair<SourceLocation, std::string>;
  llvm::MapVector<Cause, std::vector<Misalignment>, std::map<Cause, unsigned>>
      ByCause;
  llvm::DenseMap<SourceLocation, Cause> AtPlace;
  for (const AlignmentVerdicts *Verdicts : judge().allAlignment()) {
    for (const Misalignment &Known : Verdicts->Refuted) {
      AlignmentVerdicts Every =
          judgeUnderEveryLaunch(Unit, *Known.Where.Kernel, *Known.Where.Made);
      Every.Refuted.insert(Every.Refuted.begin(), Known);
      const std::vector<Misalignment> Faults = unsilenced(Every.Refuted);
      if (Faults.empty())
        continue;
      const Misalignment &First = Faults.front();
      const Cause Own(First.Where.Kernel->Function->getLocation(),
                      First.Broken && dependsOnInput(First)
                          ? First.Broken->Value.str()
                          : bufferOf(First.Where));
      std::vector<Misalignment> &Group =
          ByCause[AtPlace.try_emplace(placeOfFault(First.Where), Own)
                      .first->second];
      llvm::append_range(Group, Faults);
      // The fault stands in for the doubts about its access.
      for (const AlignmentDoubt &Open : unsilenced(Every.Unknown))
        cover(placeOfFault(Group.front().Where), Open.Where);
    }
  }
  std::vector<Fault> Found;
  for (auto &Entry : ByCause)
    if (dropSilenced(Entry.second))
      Found.push_back(describe(std::move(Entry.second)));
  report(std::move(Found), Flaw::Misaligned);
}

RepairingCheck::Fault
MisalignedAccessCheck::describe(std::vector<Misalignment> Faults) {
  const SourceLocation Place = placeOfFault(Faults.front().Where);
  Annotation About =
      annotate<Misalignment>(Place, Faults, [](const Misalignment &Each) {
        return preconditionOf(Each);
      });
  // A launch that the program itself breaks tells most.
  Misalignment First = Faults.front();
  for (const Misalignment &Other : Faults)
    if (placeOfFault(Other.Where) == Place &&
        needsOutsideValue(First.Failing) && !needsOutsideValue(Other.Failing))
      First = Other;
  // The condition that is stated must cure the wider accesses too.
  for (const Misalignment &Other : Faults)
    if (First.Broken && Other.Broken &&
        Other.Broken->Value.str() == First.Broken->Value.str())
      First.Broken->Modulus =
          std::max(First.Broken->Modulus, Other.Broken->Modulus);
  return {std::move(About),
          describeAccess(First.Where) + " " + describeFault(First), First.Where,
          [First, Faults = std::move(Faults)](NoteChain &Notes) {
            const std::optional<std::string> Cause = causeOf(First);
            Notes.walk(First.Where, Cause && dependsOnInput(First)
                                        ? "ensures " + *Cause + " == 0"
                                        : "");
            for (const Misalignment &Other : Faults)
              Notes.mention(Other.Where, "this " + describeAccess(Other.Where) +
                                             " is misaligned too");
          }};
}

std::unique_ptr<tidy::ClangTidyCheck>
createMisalignedAccessCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<MisalignedAccessCheck>(Name, Context);
}

} // namespace cudatidy
