#include "analysis/judge/Alignment.h"
#include "checks/FixHints.h"
#include "checks/NoteChain.h"
#include "checks/RepairingCheck.h"
#include "checks/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

/// See docs/checks/cuda-unproven-alignment.md.
class UnprovenAlignmentCheck : public RepairingCheck {
public:
  UnprovenAlignmentCheck(StringRef Name, tidy::ClangTidyContext *Context);
  void storeOptions(tidy::ClangTidyOptions::OptionMap &Stored) override;

private:
  void checkUnit(Analysis &Unit) override;
  void reportKernel(ArrayRef<AlignmentDoubt> Doubts, Analysis &Unit);
  void reportVariable(Term Base, const AlignmentDoubt &Widest, Analysis &Unit);

  /// The shared analysis reads it; this copy is for storeOptions().
  const std::string TrustedSources;
};

} // namespace

UnprovenAlignmentCheck::UnprovenAlignmentCheck(StringRef Name,
                                               tidy::ClangTidyContext *Context)
    : RepairingCheck(Name, Context),
      TrustedSources(Options.get("AlignedSources", "")) {}

void UnprovenAlignmentCheck::storeOptions(
    tidy::ClangTidyOptions::OptionMap &Stored) {
  RepairingCheck::storeOptions(Stored);
  Options.store(Stored, "AlignedSources", TrustedSources);
}

static bool hasUndeclaredBase(const AlignmentDoubt &Doubt) {
  return llvm::any_of(Doubt.Bases, [](Term Base) { return !variableAt(Base); });
}

void UnprovenAlignmentCheck::checkUnit(Analysis &Unit) {
  llvm::MapVector<SourceLocation, std::pair<Term, AlignmentDoubt>> ByVariable;
  llvm::MapVector<SourceLocation, std::vector<AlignmentDoubt>> ByUse;

  llvm::DenseSet<const Access *> Seen;
  std::vector<AlignmentDoubt> Doubts;
  for (const AlignmentVerdicts *Verdicts : judge().allAlignment())
    for (const AlignmentDoubt &Known : Verdicts->Unknown) {
      Doubts.push_back(Known);
      if (Seen.insert(Known.Where.Made).second)
        llvm::append_range(
            Doubts,
            judgeUnderEveryLaunch(Unit, *Known.Where.Kernel, *Known.Where.Made)
                .Unknown);
    }
  for (const AlignmentDoubt &Doubt : unsilenced(Doubts)) {
    const unsigned Alignment = Doubt.Where.Made->Alignment;
    for (Term Base : Doubt.Bases) {
      const VarDecl *Variable = variableAt(Base);
      if (!Variable || isAccessSilenced(Doubt.Where) ||
          isSilenced(Variable->getLocation()))
        continue;
      // The variables of one declaration share its `alignas`.
      auto &Widest = ByVariable[Variable->getBeginLoc()];
      if (!Widest.first || Widest.second.Where.Made->Alignment < Alignment)
        Widest = {Base, Doubt};
      cover(Widest.first.symbol()->Declaration->getLocation(), Doubt.Where);
    }
    if (hasUndeclaredBase(Doubt) || !Doubt.Offsets.empty())
      ByUse[Doubt.Where.Kernel->Function->getLocation()].push_back(Doubt);
  }
  for (const auto &[Place, Widest] : ByVariable)
    reportVariable(Widest.first, Widest.second, Unit);
  for (auto &Entry : ByUse)
    if (dropSilenced(Entry.second))
      reportKernel(Entry.second, Unit);
}

void UnprovenAlignmentCheck::reportVariable(Term Base,
                                            const AlignmentDoubt &Widest,
                                            Analysis &Unit) {
  const SourceManager &Sources = Unit.context().getSourceManager();
  const VarDecl &Variable = *variableAt(Base);
  const SourceLocation Place = Sources.getFileLoc(Variable.getLocation());
  llvm::Expected<Edits> Fix =
      alignVariable(Variable, Widest.Where.Made->Alignment);
  diag(Place, "%0 is only sure to be aligned to %1, but the %2 needs %3")
      << quoted(Base) << counted(Base.symbol()->Memory.Alignment, "byte")
      << describeKind(*Widest.Where.Made) << Widest.Where.Made->Alignment
      << hintsOf(Fix);
  NoteChain(*this, Sources, Place).follow(Widest.Where);
  shared().Annotations.push_back(
      {.Check = getID().str(),
       .Finding = Place,
       .Settlers = {assumptionsAligning(Base, Widest.Where)}});
  noteRefusal(*this, Fix.takeError(), Place);
}

/// "'a' and 'b' must be 16-byte aligned, and cols % 4 must be 0".
static std::string describeNeeds(ArrayRef<AlignmentDoubt> Doubts) {
  std::map<unsigned, std::vector<std::string>, std::greater<>> Buffers;
  std::vector<std::string> Remainders, Offsets, Needs;
  auto Add = [](std::vector<std::string> &Items, const std::string &Item) {
    if (!llvm::is_contained(Items, Item))
      Items.push_back(Item);
  };
  llvm::MapVector<std::string, unsigned, llvm::StringMap<unsigned>> Widest;
  std::vector<Requirement> All;
  for (const AlignmentDoubt &Doubt : Doubts) {
    if (hasUndeclaredBase(Doubt)) {
      unsigned &Alignment = Widest[bufferOf(Doubt.Where)];
      Alignment = std::max(Alignment, Doubt.Where.Made->Alignment);
    }
    // The instantiations of a template have the same names for other symbols.
    if (All.empty() || Doubt.Where.Kernel == Doubts.front().Where.Kernel)
      llvm::append_range(All, Doubt.Offsets);
  }
  for (const auto &[Name, Alignment] : Widest)
    Buffers[Alignment].push_back(Name);
  for (const Requirement &Needed : withoutImplied(std::move(All))) {
    if (const std::optional<std::string> Text = spelled(Needed))
      Add(Remainders, *Text);
    else
      Add(Offsets,
          bufferOf(llvm::find_if(Doubts, [&](const AlignmentDoubt &Doubt) {
                     return llvm::is_contained(Doubt.Offsets, Needed);
                   })->Where));
  }
  for (const auto &[Alignment, Names] : Buffers)
    Needs.push_back(listed(Names) + " must be " + std::to_string(Alignment) +
                    "-byte aligned");
  if (!Remainders.empty())
    Needs.push_back(listed(Remainders) + " must be 0");
  if (!Offsets.empty())
    Needs.push_back("the offset into " + listed(Offsets) +
                    " must be a whole number of vectors");
  return llvm::join(Needs, "; ");
}

void UnprovenAlignmentCheck::reportKernel(ArrayRef<AlignmentDoubt> Doubts,
                                          Analysis &Unit) {
  const Occurrence &First = Doubts.front().Where;
  const SourceLocation Place = useOf(First);
  llvm::Expected<Edits> Fix = repair(First, Flaw::Unproven);
  diag(Place, "%0 is not proved aligned: %1")
      << describeAccess(First) << describeNeeds(Doubts) << hintsOf(Fix);

  NoteChain Notes(*this, Unit.context().getSourceManager(), Place);
  Notes.walk(First, "proves this");
  Annotation &About = shared().Annotations.emplace_back(getID().str(), Place);
  for (const AlignmentDoubt &Other : Doubts) {
    llvm::append_range(About.Settlers, assumptionsAgainst(Other));
    cover(Place, Other.Where);
    Notes.mention(Other.Where, "nor is this " + describeAccess(Other.Where) +
                                   " proved aligned");
  }
  noteRefusal(*this, Fix.takeError(), Place);
}

std::unique_ptr<tidy::ClangTidyCheck>
createUnprovenAlignmentCheck(StringRef Name, tidy::ClangTidyContext *Context) {
  return std::make_unique<UnprovenAlignmentCheck>(Name, Context);
}

} // namespace cudatidy
