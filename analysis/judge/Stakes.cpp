#include "analysis/judge/Stakes.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/LaunchContext.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Watching.h"
#include "clang/Basic/SourceManager.h"
#include <set>

using namespace clang;

namespace cudatidy {

/// What the address of \p Where is made of on the host, without what cannot
/// change its alignment.
static std::vector<Term> causesOf(const Occurrence &Where) {
  const Term Address =
      bindLaunch(*Where.Kernel, *Where.Start)(Where.Made->Address.Value);
  return {floorMod(Address, Address.pool().constant(Where.Made->Alignment))};
}

static bool lacksAlignedStart(const AlignmentDoubt &Open) {
  return llvm::any_of(Open.Bases, [](Term Base) {
    return Base.symbol()->Memory.Where < Storage::Global;
  });
}

/// How far the findings on \p Kernel depend on the host.
static Stake stakeOfFindings(const FunctionDecl &Kernel, Judge &Verdicts,
                             CallIndex::Functions &Influences) {
  Stake Greatest = Stake::None;
  auto Add = [&](const Occurrence &Where) {
    Greatest = Stake::Findings;
    if (Where.Start)
      addUnseenInfluences(*Where.Start, causesOf(Where), Influences);
  };
  if (const AlignmentVerdicts *Known = Verdicts.knownAlignment(Kernel)) {
    // No size would end a finding while it has a doubt about a pointer.
    if (llvm::any_of(Known->Unknown, lacksAlignedStart))
      Greatest = Stake::Casts;
    for (const AlignmentDoubt &Open : Known->Unknown)
      if (Greatest == Stake::Casts && Open.Where.Start)
        addUnseenInfluences(*Open.Where.Start, Open.Bases, Influences);
      else if (Greatest != Stake::Casts && !Open.Offsets.empty())
        Add(Open.Where);
    for (const Misalignment &Fault : Known->Refuted)
      Add(Fault.Where);
  }
  auto AddSizes = [&](const auto *Known) {
    if (!Known)
      return;
    for (const auto &Fault : Known->Refuted) {
      Greatest = Stake::Findings;
      if (Fault.Where.Start)
        addUnseenInfluences(
            *Fault.Where.Start,
            llvm::to_vector(llvm::make_first_range(Fault.Failing.Choices)),
            Influences);
    }
  };
  AddSizes(Verdicts.knownRemainders(Kernel));
  AddSizes(Verdicts.knownOverflows(Kernel));
  return Greatest;
}

/// No remainder is looked for under a length that an unseen function computes
/// or tests.
static void addUnseenLengths(const KernelModel &Kernel, Analysis &Unit,
                             CallIndex::Functions &Influences) {
  for (const Launch *Start : Unit.launches(*Kernel.Function, View::Program)) {
    Substitution Bound = bindLaunch(Kernel, *Start);
    SymbolSet Lengths;
    for (const Access &Made : Kernel.Accesses)
      if (!Made.Address.Casts.empty() && isInGlobalMemory(Made))
        for (Term Test : Made.Guard)
          Lengths.insert_range(Bound(Test).symbols());
    for (Term Test : Start->Guard)
      for (Term Answer : Test.symbols())
        if (llvm::any_of(Answer.symbol()->Sources,
                         [&](Term Source) { return Lengths.contains(Source); }))
          Lengths.insert(Answer);
    Lengths.remove_if(
        [](Term Symbol) { return !isKind(Symbol, SymbolKind::Opaque); });
    addUnseenInfluences(*Start, Lengths.getArrayRef(), Influences);
  }
}

namespace {

/// How a kernel gets at the memory that it is given.
enum class Reading : uint8_t { AsDeclared, Retyped, Widened };

} // namespace

static Reading readingOf(const KernelModel &Kernel, const Types &Layout) {
  Reading Widest = Reading::AsDeclared;
  for (const Access &Made : Kernel.Accesses) {
    if (Made.Alignment < 4 || storageOf(Made) != Storage::Unknown)
      continue;
    if (llvm::any_of(Made.Address.Casts,
                     [](const Widening *Cast) { return !Cast->GivesType; }))
      return Reading::Widened;
    if (!Made.Address.Casts.empty() || Layout.isOverAligned(Made.Type))
      Widest = Reading::Retyped;
  }
  return Widest;
}

/// Whether another file can call \p Function, and has no copy of its own.
static bool isEntry(const FunctionDecl &Function) {
  const FunctionDecl *Body = Function.getDefinition();
  return Body && Body->isExternallyVisible() && !Body->isMain() &&
         !Body->isInvalidDecl() && !nameOf(*Body).empty() &&
         (Body->getTemplateSpecializationKind() ==
              TSK_ExplicitInstantiationDefinition ||
          (!Body->isInlined() &&
           Body->getASTContext().getSourceManager().isInMainFile(
               Body->getLocation())));
}

static LinkedName linkedName(const FunctionDecl &Function, Stake AtStake) {
  LinkedName Named{mangledName(Function), calledName(Function).str(), AtStake,
                   isKernel(Function)};
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
      Method && !Method->isVirtual())
    Named.Owner = nameOf(*Method->getParent());
  return Named;
}

/// Only its users can tell whether a function in a header is a library's.
static void addHeaderEntries(const FunctionDecl &Function, Stake AtStake,
                             const CallIndex &Index,
                             std::set<LinkedName> &Into) {
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  auto FileOf = [&](const FunctionDecl &Each) {
    const FunctionDecl *Body = Each.getDefinition();
    const OptionalFileEntryRef File =
        Sources.getFileEntryRefForID(Sources.getFileID(
            Sources.getFileLoc((Body ? Body : &Each)->getLocation())));
    return File ? File->getFileEntry().tryGetRealPathName().str() : "";
  };
  if (!Function.isDefined() || isKernel(Function) || nameOf(Function).empty() ||
      Sources.isInMainFile(Function.getDefinition()->getLocation()))
    return;
  for (const FunctionDecl *User : Index.users(Function))
    if (FileOf(*User) != FileOf(Function))
      Into.insert({.Symbol = nameOf(Function).str(),
                   .Name = nameOf(Function).str(),
                   .AtStake = AtStake,
                   .Header = FileOf(Function),
                   .User = FileOf(*User)});
}

Interface interfaceOf(Judge &Verdicts) {
  Analysis &Unit = Verdicts.unit();
  TraceContext &Tracing = Unit.tracing();
  Interface Offered;
  CallIndex::Functions Influences = answerLinks(Unit, Offered);

  std::map<Stake, CallIndex::Functions> Seeds;
  CallIndex::Functions Wide;
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    if (!Verdicts.knownAlignment(*Kernel) &&
        !Verdicts.knownRemainders(*Kernel) && !Verdicts.knownOverflows(*Kernel))
      continue;
    const Reading Widest = readingOf(Unit.model(*Kernel), Tracing.Layout);
    Stake AtStake = stakeOfFindings(*Kernel, Verdicts, Influences);
    if (Widest == Reading::Widened &&
        !Tracing.Whole.assumptions().named().empty())
      AtStake = Stake::Findings;
    if (Widest == Reading::Widened && AtStake == Stake::None) {
      Wide.insert(Kernel->getCanonicalDecl());
      addUnseenLengths(Unit.model(*Kernel), Unit, Influences);
    }
    if (Widest != Reading::AsDeclared || AtStake != Stake::None)
      Seeds[std::max(AtStake, Stake::Casts)].insert(Kernel->getCanonicalDecl());
  }
  // The callers of a call that could not be exported make no difference.
  for (const FunctionDecl *Function : Tracing.Index.watched())
    if (const LinkedName &Named = *Tracing.Whole.watched(*Function);
        !llvm::is_contained(Offered.Unaccounted, Named.Name) ||
        llvm::is_contained(
            llvm::map_range(Offered.Calls, std::mem_fn(&LaunchSummary::Kernel)),
            Named.Symbol))
      Seeds[Named.AtStake].insert(Function);

  llvm::MapVector<const FunctionDecl *, Stake> Stakes;
  for (const auto &[AtStake, Functions] : Seeds)
    for (const FunctionDecl *Function : Tracing.Index.leadingTo(Functions))
      Stakes[Function] = AtStake;
  // The callers of a kernel that is right here may not all be as careful.
  for (const FunctionDecl *Function : Tracing.Index.leadingTo(std::move(Wide)))
    if (Tracing.Index.isUsed(*Function))
      Stakes[Function] = Stake::Findings;

  std::set<LinkedName> InHeaders;
  for (const auto &[Function, AtStake] : Stakes)
    if (isEntry(*Function))
      Offered.Entries.emplace_back(linkedName(*Function, AtStake)).IsUsedHere =
          Tracing.Index.isUsed(*Function);
    else if (AtStake > Stake::Casts)
      addHeaderEntries(*Function, AtStake, Tracing.Index, InHeaders);
  llvm::append_range(Offered.Entries, InHeaders);
  for (const FunctionDecl *Function : Influences)
    if (!calledName(*Function).empty())
      Offered.Wanted.push_back(linkedName(*Function, Stake::Findings));
  return Offered;
}

} // namespace cudatidy
