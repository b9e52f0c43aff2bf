// Where a trace of the host begins: at an entry point, at a call from another
// translation unit, or for a summary.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "analysis/trace/library/Summaries.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {

/// The one constructor that makes objects of \p Class, if its body is here.
static const CXXConstructorDecl *soleConstructor(const CXXRecordDecl &Class) {
  llvm::SmallVector<const CXXConstructorDecl *, 2> Own;
  llvm::copy_if(Class.ctors(), std::back_inserter(Own),
                [](const CXXConstructorDecl *Each) {
                  return !Each->isCopyOrMoveConstructor() && !Each->isDeleted();
                });
  const FunctionDecl *Body = Own.size() == 1 && Own[0]->isUserProvided()
                                 ? Own[0]->getDefinition()
                                 : nullptr;
  return Body && !Body->isInvalidDecl() && Body->getBody()
             ? cast<CXXConstructorDecl>(Body)
             : nullptr;
}

/// Runs the constructor for any arguments, and keeps the members that nothing
/// else can have changed.
void Tracer::establishMembers(const CXXRecordDecl &Class) {
  const CXXConstructorDecl *Constructor = soleConstructor(Class);
  if (!Constructor || !Run.Models.begin())
    return;
  const Scalar This = frame().This;
  const Log::Mark Before = Recorded.mark();
  const llvm::SaveAndRestore NotCounted(Entered);
  Frames.emplace_back().Function = Constructor;
  frame().This = This;
  bindParameters(*Constructor, SymbolKind::Input);
  runRoot();
  Frames.pop_back();
  Recorded.truncate(Before);

  const bool IsAllHere =
      !Class.hasFriends() &&
      llvm::all_of(Class.methods(), [](const CXXMethodDecl *Each) {
        return Each->isConst() || Each->isDefined() || Each->isImplicit() ||
               isa<CXXDestructorDecl>(Each);
      });
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (const auto *Inner = Base.getType()->getAsCXXRecordDecl();
        Inner && !Inner->isEmpty())
      Contents.forget(This.Value + Layout.offsetOf(Class, *Inner),
                      Unit.AST.getTypeInfoDataSizeInChars(Base.getType())
                          .Width.getQuantity());
  for (const FieldDecl *Field : Class.fields()) {
    const bool Stays = Field->getType().isConstQualified() ||
                       (IsAllHere && Field->getAccess() == AS_private &&
                        !Unit.Index.isChanged(*Field));
    Scalar Member = This;
    Contents.adjustToField(Member, *Field);
    if (!Stays || isAggregate(Field->getType()))
      Contents.forget(Member.Value, Layout.sizeOf(Field->getType()));
  }
}

void Tracer::bindThis(const CXXMethodDecl &Method) {
  frame().This = Symbols.fresh(Method.getThisType(), SymbolKind::Data, "this");
  if (!Run.Mode.FreeParameters || isa<CXXConstructorDecl>(Method))
    return;
  Pool.edit(frame().This.Value).IsFromOutside =
      Method.getParent()->isAggregate();
  establishMembers(*Method.getParent());
}

/// \p Values are as passedValues() gives them.
void Tracer::bindValues(ArrayRef<Scalar> Values) {
  for (const auto [Formal, Value] :
       llvm::zip(frame().Function->parameters(), Values)) {
    const QualType Type = Formal->getType();
    Scalar &Home = frame().Variables[Formal];
    if (Type->isReferenceType() || isAggregate(Type)) {
      Home = Value;
      continue;
    }
    Home = Contents.newObject(Type, Formal);
    Contents.setContent(Home.Value, Type, Value);
    Symbols.raiseAlignment(Value, Symbols.promisedAlignment(*Formal));
  }
  frame().This = Values.back();
}

void Tracer::bindCaller(const Launch &Caller) {
  Run.Models.begin();
  for (Term Condition : Caller.Guard)
    Run.require(Condition);
  for (const HeldValue &Held : Caller.Memory)
    Contents.restore(Held);
  Models.tensors().meetAll(Caller.Memory);
  llvm::SmallVector<Scalar> Values;
  for (const auto &Argument : Caller.Arguments)
    Values.push_back(Argument.front().second);
  bindValues(Values);
  for (const auto [Formal, Value] :
       llvm::zip(frame().Function->parameters(), Values))
    if (!Formal->getType()->isReferenceType())
      Run.claim(Value.Value, *Formal, Caller.Location);
  Recorded.Transfers = Caller.Trace->Transfers;
  RoundedDown = Caller.Trace->RoundedDown;
}

void Tracer::runRoot() {
  const FunctionDecl &Root = *frame().Function;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Root))
    runMemberInitialisers(*Constructor);
  execute(Root.getBody());
  Contents.joinAll(std::exchange(frame().Returns, {}));
}

std::shared_ptr<HostTrace> Tracer::describeTrace(const Launch *Caller) {
  const FunctionDecl &Root = *frame().Function;
  auto Shared = std::make_shared<HostTrace>();
  Shared->Root = &Root;
  Shared->Transfers = std::move(Recorded.Transfers);
  Shared->Widths = std::move(Recorded.Widths);
  Shared->RoundedDown = std::move(RoundedDown);
  Shared->UnseenCalls = std::move(UnseenCalls);
  Shared->Entry = {Root.getNameAsString(), Root.getLocation()};
  if (Caller) {
    Shared->SharedBuffers = Caller->Trace->SharedBuffers;
    Shared->LoopEntries = Caller->Trace->LoopEntries;
    Shared->Entry = Caller->Trace->Entry;
    Shared->Callers = Caller->Trace->Callers;
    Shared->Callers.push_back(Caller->Location);
  }
  for (const Loop &Repeated : Recorded.Loops)
    if (Repeated.Continues &&
        mentionsKind(Repeated.Continues, SymbolKind::Input))
      Shared->LoopEntries.push_back(
          Substitution(Repeated.Counter, Pool.constant(0))(Repeated.Continues));
  for (const auto &[Node, Value] : Recorded.Values)
    Shared->Values[Node] = Value;
  return Shared;
}

HostResult Tracer::traceHost(const Launch *Caller) {
  const FunctionDecl &Root = *frame().Function;
  Entered.insert(Root.getCanonicalDecl());
  if (Caller) {
    bindCaller(*Caller);
  } else {
    if (const auto *Method = dyn_cast<CXXMethodDecl>(&Root);
        Method && Method->isImplicitObjectMemberFunction())
      bindThis(*Method);
    bindParameters(Root, Run.Mode.FreeParameters ? SymbolKind::Input
                                                 : SymbolKind::Data);
  }
  frame().Result = Contents.newObject(Root.getReturnType());
  runRoot();

  const std::shared_ptr<HostTrace> Shared = describeTrace(Caller);
  HostResult Result{.Launches = std::move(Recorded.Launches),
                    .Entered = std::move(Entered),
                    .Unresolved = std::move(Unresolved),
                    .Claims = std::move(Recorded.Claims),
                    .ServesBothViews = !Run.Models.wasUsed()};
  if (Limits.StepsLeft == 0)
    Result.CutShort = Limits.incomplete();
  llvm::erase_if(Result.Launches, [](const Launch &Start) {
    return llvm::any_of(Start.Guard, [](Term Holds) { return Holds.is(0); });
  });
  for (auto [Order, Start] : llvm::enumerate(Result.Launches)) {
    Start.Trace = Shared;
    Start.Order = Order;
    if (Caller)
      Start.Loops.insert(Start.Loops.begin(), Caller->Loops.begin(),
                         Caller->Loops.end());
  }
  return Result;
}

std::optional<Summarised> Tracer::summarise() {
  constexpr uint64_t MaxSteps = 100'000;
  const FunctionDecl &Root = *frame().Function;
  Limits.StepsLeft = MaxSteps;
  auto NewObject = [&] {
    return Symbols.fresh(Unit.AST.VoidPtrTy, SymbolKind::Data);
  };
  llvm::SmallVector<Scalar> Values;
  for (const ParmVarDecl *Formal : Root.parameters())
    Values.push_back(isAggregate(Formal->getType())
                         ? NewObject()
                         : Symbols.fresh(Formal->getType(), SymbolKind::Data));
  Values.push_back(NewObject());
  bindValues(Values);
  frame().Result = Values.emplace_back(NewObject());
  runRoot();
  if (!Limits.incomplete().empty() || !Now.Reachable)
    return std::nullopt;
  return Summarised{
      cudatidy::summarise(
          Run, llvm::map_to_vector(Values, std::mem_fn(&Scalar::Value))),
      std::move(UnseenCalls)};
}

} // namespace cudatidy
