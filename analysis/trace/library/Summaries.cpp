#include "analysis/trace/library/Summaries.h"

#include "analysis/domain/Logic.h"
#include "analysis/trace/machine/TermTable.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cudatidy {

std::vector<Scalar> passedValues(Machine &Run, const Call &Made) {
  std::vector<Scalar> Values;
  for (const ParmVarDecl *Formal : Made.Callee->parameters()) {
    const size_t Index = Values.size();
    Scalar &Value = Values.emplace_back();
    if (Index < Made.Arguments.size())
      Value = Formal->getType()->isReferenceType()
                  ? Made.Arguments[Index]
                  : argumentValue(Run, Made, Index);
    if (!Value.Value)
      Value = Run.Symbols.fresh(Formal->getType(), SymbolKind::Opaque);
  }
  Values.push_back(Made.This.Value ? Made.This : Run.Symbols.constant(0));
  return Values;
}

static std::vector<Term> termsOf(ArrayRef<Scalar> Values) {
  std::vector<Term> Terms;
  Terms.reserve(Values.size());
  for (const Scalar &Each : Values)
    Terms.push_back(Each.Value);
  return Terms;
}

void recordCall(Machine &Run, const Call &Made) {
  const Term One = Run.Pool.constant(1);
  Launch Start{.Kernel = Made.Callee->getCanonicalDecl(),
               .Expression = Made.Site,
               .Location = Made.Site->getExprLoc(),
               .Grid = {One, One, One},
               .Block = {One, One, One},
               .SharedBytes = Run.Pool.constant(0)};
  const std::vector<Scalar> Values = passedValues(Run, Made);
  for (const Scalar &Value : Values)
    Start.Arguments.push_back({{0, Value}});
  Start.Memory = Run.Contents.reachableFrom(termsOf(Values));
  Run.Events.recordLaunch(std::move(Start));
}

Modelled applySummary(Machine &Run, const Call &Made,
                      const FunctionSummary &Summary) {
  const QualType ResultType = Made.Callee->getReturnType();
  std::vector<Scalar> Values = passedValues(Run, Made);
  Values.push_back(Made.Target.Value ? Made.Target
                                     : Run.Contents.newObject(ResultType));
  if (Values.size() != Summary.Parameters.size())
    return std::nullopt;
  TermReader In(Run.Unit, Summary.Terms,
                [&](summary::TermIndex Index, const summary::Symbol &From,
                    TermReader &Earlier) {
                  if (const auto Found = llvm::find(Summary.Parameters, Index);
                      Found != Summary.Parameters.end())
                    return Values[Found - Summary.Parameters.begin()];
                  if (From.ReadAt == summary::NoTerm)
                    return Scalar();
                  const Scalar Read = Run.Contents.contentOf(
                      Earlier.term(From.ReadAt),
                      cellType(Run.Unit.AST, From.ReadBytes,
                               From.Kind == SymbolKind::Base));
                  if (Read.Value.symbol() && Read.Value.symbol()->Name.empty())
                    Run.Pool.edit(Read.Value).Name = From.Name;
                  return Read;
                });
  const Conditions Ensured = In.terms(Summary.Ensures);
  std::vector<HeldValue> Stores;
  Stores.reserve(Summary.Stores.size());
  for (const summary::HeldValue &Each : Summary.Stores)
    Stores.push_back(In.held(Each));
  if (In.isDamaged())
    return std::nullopt;
  for (Term Condition : Ensured)
    Run.require(Condition);
  for (const HeldValue &Each : Stores)
    Run.Contents.restore(Each);
  if (ResultType->isVoidType() || isAggregate(ResultType))
    return Scalar();
  return Run.Contents.contentOf(Values.back().Value, ResultType);
}

FunctionSummary summarise(Machine &Run, ArrayRef<Term> Parameters) {
  FunctionSummary Summary;
  TermWriter Out(Run.Unit.AST, Summary.Terms);
  // All that the caller's arguments lead to, as it was.
  llvm::SetVector<Term> Given(llvm::from_range, Parameters);
  for (size_t Next = 0; Next < Given.size(); ++Next)
    for (const HeldValue &Read : Run.Contents.firstReadsOf(Given[Next])) {
      Out.markRead(Read.Content.Value, Read.Bytes);
      Given.insert(Read.Content.Value);
    }
  Summary.Parameters = Out.terms(Parameters);
  Summary.Ensures = Out.terms(Run.guard());
  for (const HeldValue &Held : Run.Contents.reachableFrom(Given.getArrayRef()))
    if (Held.WasStored)
      Summary.Stores.push_back(Out.held(Held));
  return Summary;
}

/// A function that is given a buffer is there to work on it, not to check it.
static bool takesBuffer(const FunctionDecl &Function) {
  return llvm::any_of(Function.parameters(), [](const ParmVarDecl *Formal) {
    const QualType Pointee = Formal->getType()->getPointeeType();
    return Formal->getType()->isPointerType() && !Pointee.isConstQualified() &&
           Pointee->isArithmeticType();
  });
}

UnseenCall describeUnseen(Machine &Run, const Call &Made,
                          const Scalar &Result) {
  UnseenCall Unseen{.Callee = Made.Callee, .Guard = Run.guard()};
  auto Add = [&](std::vector<Term> &Into, Term Value) {
    if (Value)
      llvm::append_range(Into, Value.symbols());
  };
  Add(Unseen.Produced, Result.Value);
  Add(Unseen.Produced, Made.Target.Value);
  Add(Unseen.Seen, Made.This.Value);
  const bool MayCheck = !takesBuffer(*Made.Callee);
  // A status or an answer is narrower than a size.
  const QualType Returned = Made.Callee->getReturnType();
  const bool Computes =
      Returned->isArithmeticType() && Run.Layout.sizeOf(Returned) > 4;
  const std::vector<Scalar> Values = passedValues(Run, Made);
  for (const auto [Formal, Value] :
       llvm::zip(Made.Callee->parameters(), Values)) {
    const QualType Pointee = Formal->getType()->getPointeeType();
    if (!Pointee.isNull() && !Pointee.isConstQualified() &&
        !Run.Layout.leaves(Pointee).empty())
      Add(Unseen.Seen, Value.Value);
    if (!MayCheck || Computes)
      continue;
    Add(Unseen.Seen, Value.Value);
    for (const HeldValue &Held : Run.Contents.reachableFrom(Value.Value))
      Add(Unseen.Seen, Held.Content.Value);
  }
  return Unseen;
}

} // namespace cudatidy
