#include "analysis/judge/LaunchContext.h"
#include "analysis/judge/Remainder.h"
#include "checks/FixHints.h"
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
  void report(ArrayRef<RemainderFault> Faults, Analysis &Unit);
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
      LaunchContext::ofEvery(Unit, *Known.front().Where.Kernel);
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
  for (auto &[Cause, Faults] : ByCause) {
    const SourceLocation Place = placeOfFault(Faults.front().Where);
    if (!dropSilenced(Faults))
      continue;
    for (const RemainderFault &Fault : Faults)
      cover(Place, Fault.Where);
    if (Reported.insert(Place).second)
      report(Faults, Unit);
  }
}

void MissingRemainderCheck::report(ArrayRef<RemainderFault> Faults,
                                   Analysis &Unit) {
  const RemainderFault &First = Faults.front();
  const SourceLocation Place = placeOfFault(First.Where);
  llvm::Expected<Edits> Fix = repair(First.Where, Flaw::Remainder);
  diag(Place, "%0%1") << describeEffect(First) << describeSize(First)
                      << hintsOf(Fix);

  NoteChain Notes(*this, Unit.context().getSourceManager(), Place);
  std::string Unchecked;
  if (!First.Failing.Choices.empty())
    Unchecked = "rules out " +
                describeChoices(ArrayRef(First.Failing.Choices).take_front()) +
                "; " + std::to_string(First.Size) + " is covered exactly";
  Notes.walk(First.Where, Unchecked);
  for (const RemainderFault &Other : Faults.drop_front())
    Notes.mention(Other.Where,
                  "here too: " + describeEffect(Other) + describeSize(Other));
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createMissingRemainderCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<MissingRemainderCheck>(Name, Context);
}

} // namespace cudatidy
