#include "fixits/repair/Tail.h"

#include "analysis/judge/BufferAccesses.h"
#include "analysis/judge/Search.h"
#include "fixits/repair/Bound.h"
#include "fixits/repair/Grid.h"

using namespace clang;

namespace cudatidy {

/// Whether in each launch the wide accesses cover just the whole vectors.
static bool coversWholeVectors(const RemainderFault &Fault, Term Length,
                               Analysis &Unit) {
  constexpr int64_t LongestTried = 4100;
  const KernelModel &Kernel = *Fault.Where.Kernel;
  const ArrayRef<const Launch *> Starts = Unit.launchForms(*Kernel.Function);
  return !Starts.empty() && llvm::all_of(Starts, [&](const Launch *Start) {
    LaunchContext Run(Kernel, *Start);
    const Term Size = Run.bind(Length);
    const Term Base = baseOf(Run.bind(Fault.Where.Made->Address.Value));
    std::optional<BufferAccesses> Buffer =
        Base ? BufferAccesses::of(Run, Base,
                                  Fault.Where.Made->Kind != AccessKind::Load)
             : std::nullopt;
    if (!Buffer || !isKind(Size, SymbolKind::Input))
      return false;
    Buffer->Accesses.resize(Buffer->WideCount);
    return llvm::all_of(trialLengths(), [&](int64_t Value) {
      if (Value > LongestTried)
        return true;
      Valuation Values;
      Values.set(Size, Value);
      fillIn(Values, Buffer->terms(), AnySize);
      const std::optional<BufferAccesses::Measure> Measured =
          Buffer->measure(Values);
      const int64_t Whole =
          Value * Fault.ElementBytes / Fault.VectorBytes * Fault.VectorBytes;
      return Measured && Measured->All.bytes() == Whole &&
             Measured->WideEnd == Whole;
    });
  });
}

/// The part of \p Start that all threads share, if the rest is a thread's
/// index.
static const Expr *sharedPart(const Expr *Start, const KernelModel &Kernel) {
  const Term Value = valueIn(Kernel, Start);
  if (!Value || !mentionsIndex(Value))
    return Value ? Start : nullptr;
  const auto *Sum = dyn_cast<BinaryOperator>(Start->IgnoreParenImpCasts());
  if (!Sum || Sum->getOpcode() != BO_Add)
    return nullptr;
  for (const auto &[Shared, Own] : {std::pair(Sum->getLHS(), Sum->getRHS()),
                                    std::pair(Sum->getRHS(), Sum->getLHS())})
    if (const Term Part = valueIn(Kernel, Own);
        Part && Part.constantPart() == 0 && !mentionsIndex(Value - Part) &&
        llvm::all_of(Part.summands(), [](const Summand &Each) {
          return Each.Coefficient == 1 && mentionsIndex(Each.Monomial);
        }))
      return Shared;
  return nullptr;
}

llvm::Expected<Edits> correctTail(const RemainderFault &Fault,
                                  const Access &Scalar, Analysis &Unit) {
  auto Refuse = [&] {
    return refuse(Scalar.Calls.empty() ? Scalar.Expression
                                       : Scalar.Calls.front(),
                  "the kernel also goes by elements here; correct the range of "
                  "that code");
  };
  const KernelModel &Kernel = *Fault.Where.Kernel;
  const FunctionSyntax Syntax(*Kernel.Function);
  const auto *Loop =
      Scalar.Loops.size() == 1 && Scalar.Calls.empty()
          ? dyn_cast<ForStmt>(Kernel.Loops[Scalar.Loops[0]].Statement)
          : nullptr;
  const auto *Declares =
      Loop ? dyn_cast_if_present<DeclStmt>(Loop->getInit()) : nullptr;
  if (Fault.Kind != RemainderKind::Dropped || !Declares ||
      !Declares->isSingleDecl())
    return Refuse();
  const auto *Counter = dyn_cast<VarDecl>(Declares->getSingleDecl());
  const SmallVector<Bound, 2> Ends = Bound::in(Loop->getCond(), false, Kernel);
  if (!Counter || !Counter->hasInit() || Ends.size() != 1 ||
      variableOf(Ends[0].Index) != Counter)
    return Refuse();
  const Bound &End = Ends[0];
  const ParmVarDecl *Length = parameterFor(End.LimitValue, Kernel, Syntax);
  const Expr *Start = sharedPart(Counter->getInit(), Kernel);
  const Term Base = baseOf(Scalar.Address.Value);
  if (!Length || !Start ||
      Scalar.Address.Value != Base + End.IndexValue * Fault.ElementBytes ||
      !coversWholeVectors(Fault, End.LimitValue, Unit))
    return Refuse();

  SourceText Source(Unit.context());
  const int64_t Lanes = Fault.VectorBytes / Fault.ElementBytes;
  const std::string Name = Length->getName().str();
  Edits Changes;
  auto Replace = [&](const Expr *Old, const Twine &New) {
    Changes.push_back(
        {Source.span(Old).Begin, Source.span(Old).End, New.str()});
  };
  if (valueIn(Kernel, Start) !=
      floorDiv(End.LimitValue, Unit.terms().constant(Lanes)) * Lanes)
    Replace(Start, Name + " / " + Twine(Lanes) + " * " + Twine(Lanes));
  if (End.Slack != 0)
    Replace(End.Comparison, Counter->getName() + " < " + Name);
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  if (Changes.empty())
    return Refuse();
  return Changes;
}

} // namespace cudatidy
