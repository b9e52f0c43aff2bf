// The repair that makes the failing inputs work: each vector is moved by a
// helper that goes by elements where it is misaligned or only partly there.

#include "analysis/domain/Congruence.h"
#include "fixits/edit/Helper.h"
#include "fixits/plan/Obligation.h"
#include "fixits/plan/OtherBuilds.h"
#include "fixits/repair/Flaws.h"
#include "fixits/repair/Lanes.h"
#include "fixits/repair/Tail.h"
#include "fixits/repair/WideAccess.h"

using namespace clang;

namespace cudatidy {

constexpr HelperPart PartialVectors{
    "PARTIAL",
    R"(// Reads a vector: at once if it is aligned and all its elements are among the
// `count` that are left, else one by one. The first stands in for missing ones.
template <typename Element, typename Vector>
__device__ Vector load_vector(const Vector *from, size_t count = size_t(-1)) {
  Element parts[sizeof(Vector) / sizeof(Element)];
  static_assert(sizeof parts == sizeof(Vector), "not a vector of Element");
  const size_t lanes = sizeof parts / sizeof *parts;
  if (count >= lanes && size_t(from) % alignof(Vector) == 0)
    return *from;
  for (size_t i = 0; i < lanes; ++i)
    parts[i] = reinterpret_cast<const Element *>(from)[i < count ? i : 0];
  Vector value;
  memcpy(static_cast<void *>(&value), parts, sizeof value);
  return value;
}

// Writes a vector in the same way, and no more than `count` elements of it.
template <typename Element, typename Vector>
__device__ void store_vector(Vector *to, Vector value,
                             size_t count = size_t(-1)) {
  Element parts[sizeof(Vector) / sizeof(Element)];
  static_assert(sizeof parts == sizeof(Vector), "not a vector of Element");
  const size_t lanes = sizeof parts / sizeof *parts;
  if (count >= lanes && size_t(to) % alignof(Vector) == 0) {
    *to = value;
    return;
  }
  memcpy(static_cast<void *>(parts), &value, sizeof value);
  for (size_t i = 0; i < lanes; ++i)
    if (i < count)
      reinterpret_cast<Element *>(to)[i] = parts[i];
}
)"};

namespace {

struct ScalarPlan {
  const RepairTask &Task;
  const Flaws &Found;
  const KernelModel &Kernel;
  const FunctionSyntax Syntax;
  std::vector<WideAccess> Accesses;

  /// With a remainder, the last vector becomes a partial one. Then Test is the
  /// comparison that guards all vectors, and `Scale * Index` the first element.
  std::optional<Extent> Bound;
  const BinaryOperator *Test = nullptr;
  const VarDecl *Index = nullptr;
  int64_t Scale = 1;
  const ParmVarDecl *Length = nullptr;
};

} // namespace

/// A host that carves its buffer out of bytes may misalign even the elements.
static bool splitsElements(const Access &Made, unsigned ElementBytes,
                           const ScalarPlan &Plan) {
  return llvm::any_of(
      Plan.Task.Unit.launches(*Plan.Kernel.Function), [&](const Launch *Start) {
        LaunchContext Run(Plan.Kernel, *Start);
        const Term Address = Run.bind(Made.Address.Value);
        return !Run.hostCasts(Made).empty() && baseOf(Address) &&
               !provablyMultiple(Address - baseOf(Address), ElementBytes,
                                 Run.guaranteed());
      });
}

static llvm::Error accessesHaveScalarForm(ScalarPlan &Plan) {
  llvm::SetVector<const Access *> Chosen;
  for (const Occurrence &Where : Plan.Found.Unaligned)
    Chosen.insert(Where.Made);
  for (const RemainderFault &Fault : Plan.Found.Remainders) {
    if (!packingOf(*Fault.Where.Made))
      return refuse(Plan.Kernel.Function->getLocation(),
                    "the kernel is given vectors, not elements; launch a "
                    "second kernel for the rest");
    Chosen.insert(Fault.Where.Made);
  }
  for (const Access *Made : Chosen) {
    llvm::Expected<WideAccess> Wide =
        WideAccess::of(*Made, Plan.Kernel, Plan.Syntax);
    if (!Wide)
      return Wide.takeError();
    // Taking its address would move an array out of registers.
    if (storageOf(*Made) == Storage::Local)
      return refuse(Wide->LValue,
                    "the offset into a local array must be changed by hand");
    if (splitsElements(*Made, Wide->ElementBytes, Plan))
      *Wide = {Made, Wide->LValue, Wide->Assignment, Wide->Stored};
    Plan.Accesses.push_back(std::move(*Wide));
  }
  return llvm::Error::success();
}

/// Finds the comparison of Bound, and a variable in it that holds the index.
static void findTest(ScalarPlan &Plan, const Extent &Bound) {
  unsigned Count = 0;
  forEachNode<BinaryOperator>(
      Plan.Syntax.body(), [&](const BinaryOperator *Test) {
        const Term Holds =
            Test->isRelationalOp() ? valueOf(Plan.Kernel, Test) : Term();
        if (Holds == Bound.Condition || Holds == logicalNot(Bound.Condition))
          Plan.Test = ++Count == 1 ? Test : nullptr;
      });
  if (!Plan.Test ||
      Plan.Test->HasSideEffects(Plan.Kernel.Function->getASTContext()))
    return;
  forEachNode<ImplicitCastExpr>(Plan.Test, [&](const ImplicitCastExpr *Read) {
    const Term Value = valueOf(Plan.Kernel, Read);
    for (const int64_t Scale : {int64_t{1}, Bound.Step})
      if (Value && variableOf(Read) && Value * Scale == Bound.First) {
        Plan.Index = variableOf(Read);
        Plan.Scale = Scale;
      }
  });
}

/// Whether \p Variable has one value from the test to the last vector.
static bool keepsValue(const VarDecl &Variable, const ScalarPlan &Plan) {
  const FunctionSyntax &Syntax = Plan.Syntax;
  const DeclStmt *Declares = Syntax.declaration(&Variable);
  if (!Declares || !hasOwnName(Variable, Syntax) ||
      Variable.getType()->isReferenceType())
    return false;
  const Stmt *Scope = Syntax.parent(Declares);
  const auto *For = dyn_cast<ForStmt>(Scope);
  return !Syntax.findChange(For ? For->getBody() : Scope, &Variable) &&
         llvm::all_of(Plan.Accesses, [&](const WideAccess &Wide) {
           return Syntax.encloses(Scope, Wide.LValue) &&
                  Syntax.childTowards(Scope, Wide.LValue) != Declares;
         });
}

/// Every access that moves with the index is a vector under the same bound, in
/// a buffer that is known to have the last elements.
static llvm::Error vectorsShareBound(ScalarPlan &Plan) {
  if (Plan.Found.Remainders.empty())
    return llvm::Error::success();
  const Access &Culprit = *Plan.Found.Remainders.front().Where.Made;
  const auto Bounds = Extent::in(Culprit.Guard, Culprit.Address.Value);
  if (Bounds.size() == 1 &&
      (Bounds[0].Slack == 0 || Bounds[0].Slack == Bounds[0].Step - 1)) {
    Plan.Length = lengthParameter(Bounds[0], Plan.Kernel, Plan.Syntax);
    findTest(Plan, Bounds[0]);
  }
  if (!Plan.Length || !Plan.Index || !keepsValue(*Plan.Index, Plan))
    return refuse(siteAt(Culprit, 0),
                  "this vector is not under one comparison of its index with a "
                  "length in elements; add a tail for the last elements");
  const Extent &Bound = Plan.Bound.emplace(Bounds[0]);

  for (const Access &Made : Plan.Kernel.Accesses) {
    const bool Moves = llvm::any_of(Bound.First.symbols(), [&](Term Symbol) {
      return isIndex(Symbol) && Made.Address.Value.mentions(Symbol);
    });
    const auto Wide = llvm::find_if(Plan.Accesses, [&](const WideAccess &Each) {
      return Each.Made == &Made;
    });
    if (storageOf(Made) == Storage::Local ||
        (!Moves && !packingOf(Made) && Wide == Plan.Accesses.end()))
      continue;
    const std::optional<Extent> Own =
        Extent::of(Bound.Condition, Made.Address.Value);
    if (!Own || !llvm::is_contained(Made.Guard, Bound.Condition) ||
        llvm::none_of(Plan.Found.Remainders,
                      [&](const RemainderFault &Fault) {
                        return Fault.Where.Made == &Made;
                      }) ||
        Own->ElementBytes != Wide->ElementBytes ||
        Made.Bytes != Own->Step * Own->ElementBytes)
      return refuse(siteAt(Made, 0),
                    "this access is not known to end with the last elements; "
                    "add a tail for them");
  }
  return llvm::Error::success();
}

static llvm::Error lastVectorIsTakenOnce(ScalarPlan &Plan) {
  if (!Plan.Bound)
    return llvm::Error::success();
  Analysis &Unit = Plan.Task.Unit;
  const Extent &Bound = *Plan.Bound;
  const Term Vector = floorDiv(Bound.First, Unit.terms().constant(Bound.Step));
  if (!countsUp(Vector) &&
      !(Vector == threadInGrid(Unit.terms()) &&
        startsThreadForEach(Bound.Length, Bound.Step, Plan.Kernel, Unit)))
    return refuse(Plan.Test, "not every launch is known to start a thread for "
                             "the last, partial vector; round the grid up");
  for (const RemainderFault &Fault : Plan.Found.Remainders)
    if (Fault.Kind == RemainderKind::Dropped)
      if (llvm::Error Refused = restIsLeftAlone(Fault, Unit))
        return Refused;
  return llvm::Error::success();
}

static llvm::Error inventsNoData(ScalarPlan &Plan) {
  if (!Plan.Bound)
    return llvm::Error::success();
  return keepsLanesApart(Plan.Task.Unit.model(*Plan.Kernel.Function, {}),
                         Plan.Bound->Step);
}

static llvm::Error lanesSuitEveryBuild(ScalarPlan &Plan) {
  const FunctionDecl &Kernel = *Plan.Kernel.Function;
  return Plan.Bound ? checkBuildsAgree(Kernel, Kernel.getLocation())
                    : llvm::Error::success();
}

/// Whether \p Made touches just what it is meant to under \p Run, at any size
/// that no longer faults: each bound is whole or has a tail, and a stride that
/// may be odd has no part in where the row ends.
static bool endsWithRow(const Access &Made, LaunchContext &Run,
                        const ScalarPlan &Plan) {
  const Term Address = Run.bind(Made.Address.Value);
  Conditions Limits = Run.bind(Made.Guard);
  for (const Extent &Own : Extent::in(Made.Guard, Made.Address.Value))
    if ((Plan.Bound && Own.Condition == Plan.Bound->Condition) ||
        hasWholeTail(Made, Own, Plan.Kernel, Plan.Task.Unit))
      return true;
  if (Run.launch())
    llvm::append_range(Limits, shapeBounds(Run, Address));

  Conditions Facts = Limits;
  llvm::append_range(Facts, Run.guaranteed());
  const SmallVector<Extent, 2> Bounds = Extent::in(Limits, Address);
  for (const Extent &Bound : Bounds) {
    // A length that may be negative hides its rounding in a choice.
    if (Bound.Length.kind() == TermKind::Select && roundsSize(Bound.Length))
      return false;
    // Rounding a grid up matters only where no guard ends the row.
    const int64_t Granule = Bound.granule(Made.Bytes);
    const int64_t Lanes = std::max<int64_t>(Made.Bytes / Bound.ElementBytes, 1);
    const int64_t Needed = Bound.Slack == 0 && Bounds.size() > 1
                               ? std::min(Granule, Lanes)
                               : Granule;
    if (!Bound.Length.constant() &&
        !(llvm::isPowerOf2_32(Needed) &&
          provablyMultiple(Bound.Length, Needed, Facts)))
      return false;
    llvm::erase(Limits, Bound.Condition);
  }
  findPart(Address, [&](Term Part) {
    if (Part.kind() > TermKind::Product)
      Limits.push_back(Part);
    return false;
  });
  for (const Requirement &Needed : requirementsOf(Address, Made.Alignment)) {
    if (provablyMultiple(Needed.Value, Needed.Modulus, Facts))
      continue;
    SymbolSet Odd = Run.origins(Needed.Value);
    Odd.remove_if([](Term Symbol) {
      return isIndex(Symbol) || isKind(Symbol, SymbolKind::Base);
    });
    // An unseen launch may be what ends the row.
    if ((!Odd.empty() && Bounds.empty() && !Run.launch()) ||
        llvm::any_of(Limits, [&](Term Limit) {
          return llvm::any_of(Run.origins(Limit), [&](Term Symbol) {
            return Odd.contains(Symbol);
          });
        }))
      return false;
  }
  return true;
}

/// An input that faulted must not go on to lose or overrun the end of a row.
static llvm::Error hidesNoFault(ScalarPlan &Plan) {
  const KernelModel &Kernel = Plan.Kernel;
  if (!Kernel.Incomplete.empty())
    return refuse(Kernel.Function->getLocation(),
                  "the kernel is not followed to its end: " +
                      Kernel.Incomplete);
  for (LaunchContext &Run : LaunchContext::ofEvery(Plan.Task.Unit, Kernel))
    for (const Access &Made : Kernel.Accesses)
      if ((packingOf(Made) || !Run.hostCasts(Made).empty()) &&
          storageOf(Made) != Storage::Local && !endsWithRow(Made, Run, Plan))
        return refuse(siteAt(Made, 0),
                      "a scalar path would turn the fault into a wrong result "
                      "where this vector does not end with its row; check the "
                      "size, or add a tail");
  return llvm::Error::success();
}

static llvm::Expected<Edits> printScalarPath(ScalarPlan &Plan) {
  SourceText Source(Plan.Task.Unit.context());
  Helper Shared(*Plan.Kernel.Function, Plan.Task.Options.HelperNamespace,
                Plan.Task.Words);
  llvm::Expected<Edits> Changes =
      Shared.define(PartialVectors, {"load_vector", "store_vector"});
  if (!Changes)
    return Changes;
  std::string Count;
  if (Plan.Bound) {
    // An index of vectors may be too narrow for that of an element.
    const std::string First =
        (Plan.Scale == 1 ? "" : std::to_string(Plan.Scale) + "LL * ") +
        Plan.Index->getNameAsString();
    const std::string Length = Plan.Length->getNameAsString();
    Count = Length + " - " + First;
    const bool Skips = valueOf(Plan.Kernel, Plan.Test) != Plan.Bound->Condition;
    if (const Span Old = Source.span(Plan.Test); Plan.Bound->Slack != 0)
      Changes->push_back(
          {Old.Begin, Old.End, First + (Skips ? " >= " : " < ") + Length});
  }
  llvm::append_range(*Changes,
                     callHelpers(Plan.Accesses, Count, Shared, Source));
  if (llvm::Error InMacro = Source.takeError())
    return InMacro;
  return Changes;
}

llvm::Expected<Edits> addScalarPath(const RepairTask &Task) {
  static constexpr Obligation<ScalarPlan> Obligations[] = {
      {accessesHaveScalarForm}, {vectorsShareBound},   {inventsNoData},
      {lastVectorIsTakenOnce},  {lanesSuitEveryBuild}, {hidesNoFault},
  };
  // The helpers change nothing for an instantiation that is aligned.
  std::vector<Flaws> Instances = Task.Instances;
  if (llvm::all_of(Instances,
                   [](const Flaws &Found) { return Found.Remainders.empty(); }))
    llvm::erase_if(Instances, std::mem_fn(&Flaws::empty));
  return commonEdits(Instances, [&](const Flaws &Found) {
    ScalarPlan Plan{Task, Found, *Found.Kernel,
                    FunctionSyntax(*Found.Kernel->Function)};
    return rewrite(Plan, Obligations, printScalarPath, /*IsUnsafe=*/false);
  });
}

} // namespace cudatidy
