#include "analysis/judge/Precondition.h"

#include "checks/CudaCheck.h"
#include "checks/FixHints.h"
#include "checks/NoteChain.h"
#include "checks/Wording.h"
#include "fixits/edit/HelperText.h"
#include "fixits/repair/Widen.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace cudatidy {

namespace {

/// See docs/checks/cuda-index-overflow.md.
class IndexOverflowCheck : public CudaCheck {
public:
  IndexOverflowCheck(StringRef Name, tidy::ClangTidyContext *Context);

  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override {
    Options.store(Stored, "LargestAllocationGiB", LargestGiB);
  }

private:
  void checkUnit(Analysis &Unit) override;
  void report(ArrayRef<const Overflow *> Faults, const SourceManager &Sources);

  /// The shared analysis reads it too.
  const unsigned LargestGiB;
};

} // namespace

IndexOverflowCheck::IndexOverflowCheck(StringRef Name,
                                       tidy::ClangTidyContext *Context)
    : CudaCheck(Name, Context),
      LargestGiB(Options.get(
          "LargestAllocationGiB",
          static_cast<unsigned>(Target().LargestAllocation >> 30))) {}

static SourceLocation placeOf(const Overflow &Fault,
                              const SourceManager &Sources) {
  return Sources.getFileLoc(Fault.Cause->Expression->getBeginLoc());
}

static const FunctionDecl &ownerOf(const Overflow &Fault) {
  const bool IsOnHost = Fault.Kind == OverflowKind::HostSize ||
                        Fault.Kind == OverflowKind::Argument;
  return IsOnHost ? *Fault.Cause->Function : *Fault.Where.Kernel->Function;
}

static std::string describeOverflow(const Overflow &Fault) {
  constexpr std::array Subjects = {
      "32-bit index overflows", "32-bit loop index overflows on its last step",
      "32-bit size overflows", "64-bit length is cut to 32 bits"};
  const std::string Choices = describeChoices(Fault.Failing.Choices);
  return llvm::formatv("{0}{1}: {2} does not fit '{3}'",
                       Subjects[static_cast<size_t>(Fault.Kind)],
                       Choices.empty() ? "" : " when " + Choices, Fault.Value,
                       Fault.Cause->Largest == INT32_MAX ? "int" : "unsigned");
}

static std::string describeIntent(const Intent &Meant) {
  const std::string Name =
      Meant.Name.empty() ? "the buffer" : "'" + Meant.Name + "'";
  switch (Meant.Shown) {
  case Intent::Sign::LateCast:
    return "it is widened to 64 bits only afterwards";
  case Intent::Sign::WideValue:
  case Intent::Sign::WideFactor:
    return llvm::formatv(
        "such sizes are meant to work: {0} has 64 bits, and is {1} then", Name,
        Meant.Value);
  case Intent::Sign::Allocation:
    return llvm::formatv("such sizes are meant to work: the size of {0} is "
                         "computed in 64 bits, and is {1:F1} GiB then",
                         Name, static_cast<double>(Meant.Value) / (1 << 30));
  }
  llvm_unreachable("unknown sign");
}

/// The helper of the vector fix tests for wrapping as it runs, and the length
/// that the fix passes it is no sign of what the program means.
static bool isInHelper(SourceLocation Place, const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedLoc(Place);
  const StringRef Text = Sources.getBufferData(File);
  return Text.contains("HELPER_") &&
         llvm::any_of(
             findHelperParts(RawText(Text.str())),
             [&](const WrittenPart &Part) { return Part.contains(Offset); });
}

void IndexOverflowCheck::checkUnit(Analysis &Unit) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  // One finding for a function, with all its instantiations.
  llvm::MapVector<SourceLocation, SmallVector<const Overflow *, 2>> ByFunction;
  llvm::DenseSet<SourceLocation> Seen;
  for (const OverflowVerdicts *Verdicts : judge().allOverflows())
    for (const Overflow &Fault : Verdicts->Refuted)
      if (!isInHelper(placeOf(Fault, Sources), Sources) &&
          !isSilenced(placeOf(Fault, Sources)) &&
          !isLaunchSilenced(Fault.Where) &&
          Seen.insert(Fault.Cause->Expression->getExprLoc()).second)
        ByFunction[ownerOf(Fault).getLocation()].push_back(&Fault);
  for (const auto &[Function, Faults] : ByFunction)
    report(Faults, Sources);
}

/// The edits for all of \p Faults that have some; else the first refusal.
static llvm::Expected<Edits> widenAll(ArrayRef<const Overflow *> Faults) {
  llvm::Expected<Edits> All = widen(*Faults.front());
  for (const Overflow *Other :
       All ? Faults.drop_front() : ArrayRef<const Overflow *>())
    for (const SourceEdit &Change :
         llvm::expectedToOptional(widen(*Other)).value_or(Edits()))
      if (!llvm::is_contained(*All, Change))
        All->push_back(Change);
  return All;
}

void IndexOverflowCheck::report(ArrayRef<const Overflow *> Faults,
                                const SourceManager &Sources) {
  const Overflow &First = *Faults.front();
  const SourceLocation Place = placeOf(First, Sources);
  llvm::Expected<Edits> Fix = widenAll(Faults);
  shared().Annotations.push_back(
      {.Check = getID().str(),
       .Finding = Place,
       .IsFromOutside = needsOutsideValue(First.Failing)});
  diag(Place, "%0") << describeOverflow(First) << hintsOf(Fix);
  NoteChain Notes(*this, Sources, Place);
  Notes.note(First.Meant.Location, describeIntent(First.Meant));
  Notes.note(First.Where.Start->Location,
             "launched here, and nothing rules out such sizes");
  llvm::SmallDenseSet<unsigned, 4> Lines{Sources.getExpansionLineNumber(Place)};
  for (const Overflow *Each : Faults) {
    cover(Place, Each->Where);
    if (const SourceLocation Other = placeOf(*Each, Sources);
        Lines.insert(Sources.getExpansionLineNumber(Other)).second)
      Notes.note(Other, "here too: " + describeOverflow(*Each));
  }
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createIndexOverflowCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<IndexOverflowCheck>(Name, Context);
}

} // namespace cudatidy
