#include "analysis/judge/LaunchContext.h"
#include "analysis/judge/Remainder.h"
#include "checks/NoteChain.h"
#include "checks/RepairingCheck.h"
#include "checks/Wording.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cudatidy {
namespace {

/// See docs/checks/cuda-missing-remainder.md.
class MissingRemainderCheck : public RepairingCheck {
public:
  using RepairingCheck::RepairingCheck;

private:
  void checkUnit(Analysis &Unit) override;
  Fault describe(std::vector<RemainderFault> Faults, Analysis &Unit);
};

} // namespace

static bool writes(const RemainderFault &Fault) {
  return Fault.Where.Made->Kind != AccessKind::Load;
}

static std::string describeEffect(const RemainderFault &Fault) {
  const std::string Amount =
      counted(Fault.Elements, Fault.ElementBytes == 1 ? "byte" : "element");
  const std::string Vector = std::to_string(Fault.VectorBytes) + "-byte " +
                             (writes(Fault) ? "store" : "load");
  if (Fault.Kind == RemainderKind::Overrun)
    return Vector + " runs " + Amount + " past the end of " +
           bufferOf(Fault.Where);
  return Vector + "s leave " + Amount + " of " + bufferOf(Fault.Where) +
         (writes(Fault) ? " unwritten" : " unread");
}

static std::string describeSize(const RemainderFault &Fault) {
  const ArrayRef Choices(Fault.Failing.Choices);
  if (Choices.empty())
    return ", which has " + std::to_string(Fault.Size);
  return " when " + describeChoices(Choices.take_front()) +
         (Choices.size() == 1
              ? ""
              : " (" + describeChoices(Choices.drop_front()) + ")");
}

/// \p Known, the faults of one kernel, and their like under its other launches.
static std::vector<RemainderFault>
underEveryLaunch(std::vector<RemainderFault> Known, Analysis &Unit) {
  std::vector<LaunchContext> Runs =
      LaunchContext::ofEvery(Unit, *Known.front().Where.Kernel, View::Program);
  if (Runs.size() > 1)
    for (const LaunchContext &Run : Runs)
      llvm::append_range(Known, judgeRemaindersUnder(Unit, {Run}).Refuted);
  return Known;
}

void MissingRemainderCheck::checkUnit(Analysis &Unit) {
  // One finding for a kernel, with all its instantiations, and a kind of fault.
  llvm::MapVector<std::pair<SourceLocation, unsigned>,
                  std::vector<RemainderFault>>
      ByCause;
  for (const RemainderVerdicts *Verdicts : judge().allRemainders())
    if (!Verdicts->Refuted.empty())
      for (const RemainderFault &Fault :
           unsilenced(underEveryLaunch(Verdicts->Refuted, Unit)))
        ByCause[{Fault.Where.Kernel->Function->getLocation(),
                 static_cast<unsigned>(Fault.Kind)}]
            .push_back(Fault);
  // A line that is wrong in two ways gets one of them.
  llvm::DenseSet<SourceLocation> Reported;
  std::vector<Fault> Found;
  for (auto &[Cause, Faults] : ByCause) {
    const SourceLocation Place = placeOfFault(Faults.front().Where);
    if (!dropSilenced(Faults))
      continue;
    if (Reported.insert(Place).second)
      Found.push_back(describe(std::move(Faults), Unit));
    else
      for (const RemainderFault &Each : Faults)
        cover(Place, Each.Where);
  }
  report(std::move(Found), Flaw::Remainder);
}

RepairingCheck::Fault
MissingRemainderCheck::describe(std::vector<RemainderFault> Faults,
                                Analysis &Unit) {
  const SourceLocation Place = placeOfFault(Faults.front().Where);
  // That of one fault covers all of its launch.
  llvm::DenseSet<const Launch *> Asked;
  std::vector<Alternatives> OtherSizes;
  Annotation About =
      annotate<RemainderFault>(Place, Faults, [&](const RemainderFault &Each) {
        auto Required = Asked.insert(Each.Where.Start).second
                            ? preconditionOf(Each, Unit)
                            : std::vector<Requirement>();
        if (Required)
          llvm::append_range(OtherSizes,
                             assumptionsMeeting(*Required, Each.Where));
        return Required;
      });
  llvm::append_range(About.Settlers, OtherSizes);
  RemainderFault First = Faults.front();
  for (const RemainderFault &Other : Faults)
    if (placeOfFault(Other.Where) == Place &&
        needsOutsideValue(First.Failing) && !needsOutsideValue(Other.Failing))
      First = Other;
  return {std::move(About), describeEffect(First) + describeSize(First),
          First.Where, [First, Faults = std::move(Faults)](NoteChain &Notes) {
            std::string Unchecked;
            if (!First.Failing.Choices.empty())
              Unchecked = "rules out " +
                          describeChoices(
                              ArrayRef(First.Failing.Choices).take_front()) +
                          "; " + std::to_string(First.Size) +
                          " is covered exactly";
            Notes.walk(First.Where, Unchecked);
            for (const RemainderFault &Other : ArrayRef(Faults).drop_front())
              Notes.mention(Other.Where, "here too: " + describeEffect(Other) +
                                             describeSize(Other));
          }};
}

std::unique_ptr<tidy::ClangTidyCheck>
createMissingRemainderCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<MissingRemainderCheck>(Name, Context);
}

} // namespace cudatidy
