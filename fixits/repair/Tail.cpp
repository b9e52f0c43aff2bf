// A *tail* takes by elements what the vectors of a row leave. It is right if it
// runs from the last whole vector to the length, and if the threads that share
// the vectors share it in the same way: a tail that each block runs would do an
// element once for each block.

#include "fixits/repair/Tail.h"

#include "analysis/idiom/Effects.h"
#include "fixits/plan/Obligation.h"
#include "fixits/plan/OtherBuilds.h"
#include "fixits/repair/Flaws.h"
#include "fixits/repair/WideAccess.h"

using namespace clang;

namespace cudatidy {

static Conditions without(Conditions Guard, Term Condition) {
  llvm::erase(Guard, Condition);
  llvm::sort(Guard,
             [](Term Left, Term Right) { return Left.id() < Right.id(); });
  return Guard;
}

static bool isBeside(const Access &One, const Access &Other) {
  return One.Kind == Other.Kind &&
         baseOf(One.Address.Value) == baseOf(Other.Address.Value);
}

/// Whether \p Made moves whole vectors that follow one another up to the last
/// that fits.
static bool takesWholeVectors(const Access &Made, const Extent &Bound) {
  return Bound.Slack == Bound.Step - 1 &&
         Made.Bytes == Bound.Step * Bound.ElementBytes;
}

static Term counterIn(Term Index) {
  return findPart(Index,
                  [](Term Part) { return isKind(Part, SymbolKind::Counter); });
}

/// Whether the loop of \p Index, if any, ends only when \p Bound fails.
static bool runsToEnd(Term Index, Term Bound, const KernelModel &Kernel) {
  return llvm::all_of(Kernel.Loops, [&](const Loop &Each) {
    return !Index.mentions(Each.Counter) || Each.Continues == Bound;
  });
}

/// Whether \p Index, over the elements of a tail, is shared out among threads
/// as the vectors of \p Bound are.
static bool isSharedAlike(Term Index, const Extent &Bound,
                          const KernelModel &Kernel, Analysis &Unit) {
  TermPool &Pool = Index.pool();
  const Term Vector = floorDiv(Bound.First, Pool.constant(Bound.Step));
  auto ThreadOf = [&](Term Value) {
    const Term Counter = counterIn(Value);
    return Counter ? Substitution(Counter, Pool.constant(0))(Value) : Value;
  };
  if (ThreadOf(Index) != ThreadOf(Vector) ||
      !runsToEnd(Vector, Bound.Condition, Kernel))
    return false;
  const bool TakesAllVectors =
      countsUp(Vector) ||
      (Vector == threadInGrid(Pool) &&
       startsThreadForEach(floorDiv(Bound.Length, Pool.constant(Bound.Step)), 1,
                           Kernel, Unit));
  // Without a loop, the first block needs a thread for each element.
  const ArrayRef<const Launch *> Forms = Unit.launchForms(*Kernel.Function);
  auto IsWideEnough = [&](const Launch *Start) {
    return Start->Block[0].lowest() >= Bound.Step - 1;
  };
  return TakesAllVectors &&
         (countsUp(Index) ||
          (mentionsIndex(Index) && !counterIn(Index) && !Forms.empty() &&
           llvm::all_of(Forms, IsWideEnough)));
}

static Term endOfVectors(const Extent &Bound) {
  return floorDiv(Bound.Length, Bound.Length.pool().constant(Bound.Step)) *
         Bound.Step;
}

/// The element of its row that \p Scalar takes, if it is in the row of \p
/// Bound.
static Term elementOf(const Access &Scalar, const Extent &Bound) {
  const Term Bytes = Scalar.Address.Value - Bound.Row;
  const Term Element =
      floorDiv(Bytes, Bytes.pool().constant(Bound.ElementBytes));
  const bool IsInRow = Scalar.Bytes == Bound.ElementBytes &&
                       Element * Bound.ElementBytes == Bytes &&
                       !mentionsKind(Element, SymbolKind::Base);
  return IsInRow ? Element : Term();
}

static Term indexPartOf(Term Value) {
  Term Index = Value.pool().constant(0);
  for (const Summand &Part : Value.summands())
    if (mentionsIndex(Part.Monomial))
      Index = Index + Part.Monomial * Part.Coefficient;
  return Index;
}

/// Whether \p Left and \p Right are equal, with `n % 4` as `n - n / 4 * 4`.
static bool isSameNumber(Term Left, Term Right, const Extent &Bound) {
  const Term Rest = floorMod(Bound.Length, Left.pool().constant(Bound.Step));
  return Substitution(Rest, Bound.Length - endOfVectors(Bound))(Left - Right)
      .is(0);
}

bool hasWholeTail(const Access &Wide, const Extent &Bound,
                  const KernelModel &Kernel, Analysis &Unit) {
  const Conditions Shared = without(Wide.Guard, Bound.Condition);
  auto IsTail = [&](const Access &Scalar) {
    const Term Element =
        isBeside(Scalar, Wide) ? elementOf(Scalar, Bound) : Term();
    if (!Element)
      return false;
    const auto End = llvm::find_if(Scalar.Guard, [&](Term Condition) {
      return Condition.kind() == TermKind::IsNegative &&
             isSameNumber(Condition.operands()[0], Element - Bound.Length,
                          Bound);
    });
    if (End == Scalar.Guard.end())
      return false;
    const Conditions Others = without(Scalar.Guard, *End);
    // `if (i + 3 < n) ... else for (j = i; j < n; ++j) ...`
    if (const Term Lane = Element - Bound.First;
        isKind(Lane, SymbolKind::Counter))
      return without(Others, logicalNot(Bound.Condition)) == Shared &&
             Others != Shared && runsToEnd(Lane, *End, Kernel) &&
             (counterIn(Bound.First) ||
              startsThreadForEach(Bound.Length, Bound.Step, Kernel, Unit));
    const Term Index = indexPartOf(Element);
    return Others == Shared && runsToEnd(Index, *End, Kernel) &&
           isSameNumber(Element - Index, endOfVectors(Bound), Bound) &&
           isSharedAlike(Index, Bound, Kernel, Unit);
  };
  return takesWholeVectors(Wide, Bound) &&
         llvm::any_of(Kernel.Accesses, IsTail);
}

namespace {

struct TailPlan {
  const RepairTask &Task;
  const Flaws &Found;
  const KernelModel &Kernel;
  /// The access of the tail that stands beside the vectors at fault.
  const Access &Scalar;
  /// `for (Counter = Start + thread; End; ...)`
  const Loop *Around = nullptr;
  const VarDecl *Counter = nullptr;
  const Expr *Start = nullptr;
  const BinaryOperator *End = nullptr;
  const ParmVarDecl *Length = nullptr;
  Extent Bound;
};

} // namespace

static llvm::Error refuseTail(const TailPlan &Plan, const Twine &Reason) {
  return refuse(siteAt(Plan.Scalar, 0),
                "this tail " + Reason + "; correct its range by hand");
}

/// The part of \p Start that all threads share, if the rest is a thread's
/// index.
static const Expr *sharedPart(const Expr *Start, const KernelModel &Kernel) {
  const Term Value = valueOf(Kernel, Start);
  if (!Value || !mentionsIndex(Value))
    return Value ? Start : nullptr;
  const auto *Sum = dyn_cast<BinaryOperator>(Start->IgnoreParenImpCasts());
  if (!Sum || Sum->getOpcode() != BO_Add)
    return nullptr;
  for (const auto &[Shared, Own] : {std::pair(Sum->getLHS(), Sum->getRHS()),
                                    std::pair(Sum->getRHS(), Sum->getLHS())})
    if (const Term Part = valueOf(Kernel, Own);
        Part && (Part == indexPartOf(Value) || Part == indexPartOf(Part)))
      return sharedPart(Shared, Kernel);
  return nullptr;
}

static llvm::Error tailIsCountedLoop(TailPlan &Plan) {
  const Access &Scalar = Plan.Scalar;
  if (!Scalar.Loops.empty() && Plan.Kernel.Incomplete.empty())
    Plan.Around = &Plan.Kernel.Loops[Scalar.Loops.back()];
  const auto *For = Plan.Around && Plan.Around->Calls.empty()
                        ? dyn_cast<ForStmt>(Plan.Around->Statement)
                        : nullptr;
  const auto *Declares =
      For ? dyn_cast_if_present<DeclStmt>(For->getInit()) : nullptr;
  if (Declares && Declares->isSingleDecl() && For->getCond()) {
    Plan.Counter = dyn_cast<VarDecl>(Declares->getSingleDecl());
    Plan.End = dyn_cast<BinaryOperator>(For->getCond()->IgnoreParenImpCasts());
  }
  if (Plan.Counter && Plan.Counter->hasInit())
    Plan.Start = sharedPart(Plan.Counter->getInit(), Plan.Kernel);
  const ASTContext &Context = Plan.Kernel.Function->getASTContext();
  if (!Plan.Start || !Plan.End || !Plan.End->isRelationalOp() ||
      variableOf(Plan.End->getLHS()) != Plan.Counter ||
      Plan.End->HasSideEffects(Context) ||
      Plan.Start->HasSideEffects(Context) ||
      Plan.Around->Continues != valueOf(Plan.Kernel, Plan.End))
    return refuseTail(Plan, "is not a plain 'for' loop in the kernel");
  // More iterations must not mean more barriers for some threads.
  const Effects Does(Plan.Kernel, For);
  if (Does.where(EffectKind::Barrier) ||
      Does.where(EffectKind::WarpOperation) ||
      Does.where(EffectKind::Assembly) || Does.where(EffectKind::OpaqueCall))
    return refuseTail(Plan, "does more than compute elements");
  return llvm::Error::success();
}

/// Each access of the tail to global memory continues exactly one of vectors,
/// and the other way round.
static llvm::Error tailContinuesVectors(TailPlan &Plan) {
  const KernelModel &Kernel = Plan.Kernel;
  const Access &Culprit = *Plan.Found.Remainders.front().Where.Made;
  const auto Bounds = Extent::in(Culprit.Guard, Culprit.Address.Value);
  const Term Element = valueOf(Kernel, Plan.End->getLHS());
  if (Bounds.size() != 1 || !Element ||
      !isSharedAlike(indexPartOf(Element), Bounds[0], Kernel, Plan.Task.Unit))
    return refuseTail(Plan, "is not shared among the threads as the vectors "
                            "are, and might do an element twice");
  Plan.Bound = Bounds[0];
  auto Continues = [&](const Access &Scalar, const Access &Wide) {
    const std::optional<Extent> Own =
        Extent::of(Plan.Bound.Condition, Wide.Address.Value);
    return Own && isBeside(Scalar, Wide) && takesWholeVectors(Wide, *Own) &&
           llvm::is_contained(Wide.Guard, Own->Condition) &&
           elementOf(Scalar, *Own) == Element &&
           without(Scalar.Guard, Plan.Around->Continues) ==
               without(Wide.Guard, Own->Condition);
  };
  for (const Access &Made : Kernel.Accesses) {
    const bool IsInTail = Made.Address.Value.mentions(Plan.Around->Counter);
    if (!IsInTail &&
        llvm::none_of(Plan.Found.Remainders, [&](const RemainderFault &Fault) {
          return isBeside(Made, *Fault.Where.Made);
        }))
      continue;
    if (llvm::none_of(Kernel.Accesses, [&](const Access &Other) {
          return IsInTail ? Continues(Made, Other) : Continues(Other, Made);
        }))
      return refuse(siteAt(Made, 0), "this access has no counterpart among the "
                                     "vectors and their tail");
  }
  return llvm::Error::success();
}

static llvm::Error lengthCanBeNamed(TailPlan &Plan) {
  const FunctionSyntax Syntax(*Plan.Kernel.Function);
  Plan.Length = lengthParameter(Plan.Bound, Plan.Kernel, Syntax);
  const ASTContext &Context = Plan.Kernel.Function->getASTContext();
  // A narrower counter would not reach the end.
  if (!Plan.Length || Context.getTypeSize(Plan.Counter->getType()) <
                          Context.getTypeSize(Plan.Length->getType()))
    return refuseTail(Plan, "does not count up to a parameter, in its type");
  return llvm::Error::success();
}

static llvm::Error tailIsOnlyOne(TailPlan &Plan) {
  for (const RemainderFault &Fault : Plan.Found.Remainders)
    if (llvm::Error Refused = restIsLeftAlone(Fault, Plan.Task.Unit))
      return Refused;
  return llvm::Error::success();
}

static llvm::Error tailSuitsEveryBuild(TailPlan &Plan) {
  const FunctionDecl &Kernel = *Plan.Kernel.Function;
  return checkBuildsAgree(Kernel, Kernel.getLocation());
}

static llvm::Expected<Edits> printTail(TailPlan &Plan) {
  SourceText Source(Plan.Task.Unit.context());
  const StringRef Length = Plan.Length->getName();
  const int64_t Lanes = Plan.Bound.Step;
  Edits Changes;
  auto Replace = [&](const Expr *Old, const Twine &New) {
    Changes.push_back(
        {Source.span(Old).Begin, Source.span(Old).End, New.str()});
  };
  if (!isSameNumber(valueOf(Plan.Kernel, Plan.Start), endOfVectors(Plan.Bound),
                    Plan.Bound))
    Replace(Plan.Start, Length + " / " + Twine(Lanes) + " * " + Twine(Lanes));
  if (Plan.Around->Continues !=
      less(valueOf(Plan.Kernel, Plan.End->getLHS()), Plan.Bound.Length))
    Replace(Plan.End, Plan.Counter->getName() + " < " + Length);
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  return Changes;
}

llvm::Expected<Edits> correctTail(const RepairTask &Task) {
  static constexpr Obligation<TailPlan> Obligations[] = {
      {tailIsCountedLoop}, {tailContinuesVectors}, {lengthCanBeNamed},
      {tailIsOnlyOne},     {tailSuitsEveryBuild},
  };
  return commonEdits(
      Task.Instances, [&](const Flaws &Found) -> llvm::Expected<Edits> {
        const Access &Wide = *Found.Remainders.front().Where.Made;
        const auto Scalar =
            llvm::find_if(Found.Kernel->Accesses, [&](const Access &Made) {
              return isBeside(Made, Wide) && Made.Bytes < Wide.Bytes &&
                     !packingOf(Made);
            });
        if (Scalar == Found.Kernel->Accesses.end())
          return Edits();
        TailPlan Plan{Task, Found, *Found.Kernel, *Scalar};
        return rewrite(Plan, Obligations, printTail, /*IsUnsafe=*/false);
      });
}

} // namespace cudatidy
