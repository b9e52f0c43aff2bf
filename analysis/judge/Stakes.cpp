#include "analysis/judge/Stakes.h"

#include "analysis/domain/Logic.h"
#include "analysis/judge/LaunchContext.h"
#include "analysis/syntax/Syntax.h"
#include "analysis/unit/Watching.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy {

/// What the address of \p Where is made of on the host, without what cannot
/// change its alignment.
static std::vector<Term> causesOf(const Occurrence &Where) {
  const Term Address =
      bindLaunch(*Where.Kernel, *Where.Start)(Where.Made->Address.Value);
  return {floorMod(Address, Address.pool().constant(Where.Made->Alignment))};
}

/// Whether a finding on \p Kernel depends on the host.
static bool hasFindings(const FunctionDecl &Kernel, Judge &Verdicts,
                        CallIndex::Functions &Influences) {
  bool HasAny = false;
  auto Add = [&](const Occurrence &Where) {
    HasAny = true;
    if (Where.Start)
      addUnseenInfluences(*Where.Start, causesOf(Where), Influences);
  };
  if (const AlignmentVerdicts *Known = Verdicts.knownAlignment(Kernel)) {
    for (const Misalignment &Fault : Known->Refuted)
      Add(Fault.Where);
    for (const AlignmentDoubt &Open : Known->Unknown)
      if (!Open.Offsets.empty() || llvm::any_of(Open.Bases, [](Term Base) { return Base.symbol()->Memory.Where < Storage::Global; }))
        Add(Open.Where);
  }
  const RemainderVerdicts *Known = Verdicts.knownRemainders(Kernel);
  for (const RemainderFault &Fault : Known ? ArrayRef(Known->Refuted) : ArrayRef<RemainderFault>()) {
    HasAny = true;
    if (Fault.Where.Start)
      addUnseenInfluences(
          *Fault.Where.Start,
          llvm::to_vector(llvm::make_first_range(Fault.Failing.Choices)),
          Influences);
  }
  return HasAny;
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
  return {mangledName(Function), calledName(Function).str(), AtStake,
          isKernel(Function)};
}

Interface interfaceOf(Judge &Verdicts) {
  Analysis &Unit = Verdicts.unit();
  TraceContext &Tracing = Unit.tracing();
  Interface Offered;
  CallIndex::Functions Influences = answerLinks(Unit, Offered);

  // The callers of a kernel that is right here may not all be as careful.
  CallIndex::Functions Faulty, Wide, Cast;
  for (const FunctionDecl *Kernel : Unit.kernels()) {
    if (!Verdicts.knownAlignment(*Kernel) && !Verdicts.knownRemainders(*Kernel))
      continue;
    const Reading Widest = readingOf(Unit.model(*Kernel), Tracing.Layout);
    if (hasFindings(*Kernel, Verdicts, Influences) ||
        (Widest == Reading::Widened &&
         !Tracing.Whole.assumptions().named().empty()))
      Faulty.insert(Kernel->getCanonicalDecl());
    else if (Widest != Reading::AsDeclared)
      (Widest == Reading::Widened ? Wide : Cast)
          .insert(Kernel->getCanonicalDecl());
  }
  for (const FunctionDecl *Function : Tracing.Index.watched())
    if (!Function->isDefined())
      (Tracing.Whole.watched(*Function)->AtStake == Stake::Findings ? Faulty
                                                                    : Cast)
          .insert(Function);

  llvm::MapVector<const FunctionDecl *, Stake> Stakes;
  for (const FunctionDecl *Function : Tracing.Index.leadingTo(std::move(Cast)))
    Stakes[Function] = Stake::Casts;
  for (const FunctionDecl *Function : Tracing.Index.leadingTo(std::move(Wide)))
    Stakes[Function] =
        Tracing.Index.isUsed(*Function) ? Stake::Findings : Stake::Casts;
  for (const FunctionDecl *Function :
       Tracing.Index.leadingTo(std::move(Faulty)))
    Stakes[Function] = Stake::Findings;
  for (const auto &[Function, AtStake] : Stakes)
    if (isEntry(*Function))
      Offered.Entries.emplace_back(linkedName(*Function, AtStake)).IsUsedHere =
          Tracing.Index.isUsed(*Function);
  for (const FunctionDecl *Function : Influences)
    if (!calledName(*Function).empty())
      Offered.Wanted.push_back(linkedName(*Function, Stake::Findings));
  return Offered;
}

} // namespace cudatidy
