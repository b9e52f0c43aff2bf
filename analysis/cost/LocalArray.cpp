#include "analysis/cost/LocalArray.h"

#include "analysis/cost/Instructions.h"
#include "analysis/domain/Substitution.h"
#include "analysis/idiom/Sweep.h"
#include "analysis/syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cudatidy {
namespace {

/// Sizes are estimates, so a loop must exceed nvcc's limit by this factor.
constexpr double Doubt = 1.3;
/// Each iteration of a loop with a bound added keeps a test of its own.
constexpr int64_t MostBoundedTrips = 32;

enum class Pragma : uint8_t { None, Full, Other };

Pragma pragmaOf(const Loop &Iteration, const KernelModel &Kernel) {
  const FunctionDecl *Holder = holderOf(Iteration, Kernel);
  if (!Holder || isLibrary(*Holder))
    return Pragma::Other;
  const LoopHintAttr *Hint = unrollPragmaOf(Iteration, Kernel);
  if (!Hint)
    return Pragma::None;
  if (Hint->getOption() == LoopHintAttr::Unroll)
    return Hint->getState() == LoopHintAttr::Disable ? Pragma::Other
                                                     : Pragma::Full;
  std::optional<int64_t> Trips = constantTrips(Iteration);
  std::optional<llvm::APSInt> Factor =
      Hint->getValue()
          ? Hint->getValue()->getIntegerConstantExpr(Holder->getASTContext())
          : std::nullopt;
  return Trips && Factor && *Factor >= *Trips ? Pragma::Full : Pragma::Other;
}

struct LocalArray {
  Term Base;
  const VarDecl *Variable = nullptr;
  int64_t Bytes = 0;
  int64_t Elements = 0;
  SmallVector<const Access *, 4> Accesses;

  bool isIndexedBy(const Loop &Iteration) const {
    return llvm::any_of(Accesses, [&](const Access *Place) {
      return Place->Address.Value.mentions(Iteration.Counter);
    });
  }
};

class ArrayScan {
public:
  explicit ArrayScan(const KernelModel &Kernel)
      : Kernel(Kernel), Costs(Kernel.Arch->Costs) {
    for (const Access &Place : Kernel.Accesses)
      if (storageOf(Place) == Storage::Local)
        add(Place);
  }

  std::vector<SpilledArray> run() {
    std::vector<SpilledArray> Found;
    int64_t Total = 0;
    for (const LocalArray &Array : llvm::make_second_range(Arrays)) {
      Total += Array.Bytes;
      if (std::optional<SpilledArray> Spilled = examine(Array))
        Found.push_back(std::move(*Spilled));
    }
    return Total <= Costs.MostArrayBytes ? Found : std::vector<SpilledArray>();
  }

private:
  void add(const Access &Place) {
    Term Base = baseOf(Place.Address.Value);
    const auto *Variable =
        dyn_cast_or_null<VarDecl>(Base.symbol()->Declaration);
    if (!Variable || !Variable->getType()->isConstantArrayType())
      return;
    // Each call of a helper has an array of its own, in the same registers.
    const ASTContext &Context = Variable->getASTContext();
    LocalArray &Array = Arrays[Variable];
    Array.Base = Base;
    Array.Variable = Variable;
    Array.Bytes = Context.getTypeSizeInChars(Variable->getType()).getQuantity();
    Array.Elements = Context.getConstantArrayElementCount(
        Context.getAsConstantArrayType(Variable->getType()));
    Array.Accesses.push_back(&Place);
  }

  int64_t unaskedLimit(const Loop &Iteration) const {
    int64_t Elements = 0;
    for (const LocalArray &Array : llvm::make_second_range(Arrays))
      Elements += Array.isIndexedBy(Iteration) ? Array.Elements : 0;
    return Costs.UnaskedPerElement *
           std::clamp<int64_t>(Elements, 1, Costs.MostCountedElements);
  }

  /// The size of one iteration, once the loops that index \p Array are
  /// unrolled.
  int64_t bodySize(const Loop &Outer, const LocalArray &Array) {
    if (auto Known = Sizes.find({Outer.Statement, Array.Variable});
        Known != Sizes.end())
      return Known->second;
    Sizes[{Outer.Statement, Array.Variable}] = 0; // Ends recursion.
    int64_t Size = estimateInstructions(
        loopBody(Outer.Statement), [&](const Stmt *Statement) {
          auto Inner = llvm::find_if(Kernel.Loops, [&](const Loop &Candidate) {
            return Candidate.Statement == Statement;
          });
          return Inner == Kernel.Loops.end() ? 1 : copiesOf(*Inner, Array);
        });
    return Sizes[{Outer.Statement, Array.Variable}] = Size;
  }

  int64_t copiesOf(const Loop &Inner, const LocalArray &Array) {
    std::optional<int64_t> Trips = constantTrips(Inner);
    if (Array.isIndexedBy(Inner))
      return Trips.value_or(Array.Elements);
    Pragma Asked = pragmaOf(Inner, Kernel);
    bool Unrolls = Trips && Asked != Pragma::Other &&
                   (Asked == Pragma::Full ||
                    bodySize(Inner, Array) <=
                        unaskedLimit(Inner) / std::max<int64_t>(*Trips, 1));
    return Unrolls ? *Trips : 1;
  }

  /// Whether each iteration accesses the element of its own number, so that the
  /// loop cannot outrun the array.
  static bool staysWithin(const Loop &Iteration, const LocalArray &Array) {
    return llvm::any_of(Array.Accesses, [&](const Access *Place) {
      Term Address = Place->Address.Value;
      return Address == baseOf(Address) + Iteration.Counter *
                                              (Array.Bytes / Array.Elements) &&
             Place->Calls == Iteration.Calls &&
             alwaysEvaluates(
                 loopBody(Iteration.Statement),
                 [&](const Stmt *Node) { return Node == Place->Expression; });
    });
  }

  static bool isBounded(const Loop &Iteration, const LocalArray &Array) {
    Term Extent = Iteration.Counter.pool().constant(Array.Elements);
    return Substitution(Iteration.Counter, Extent)(Iteration.Continues).is(0);
  }

  bool hasOnlyCountedIndices(const LocalArray &Array) const {
    auto IsCounted = [](const Access *Place) {
      return llvm::all_of(Place->Address.Value.symbols(), [](Term Symbol) {
        return Symbol.symbol()->Kind == SymbolKind::Counter ||
               Symbol.symbol()->Kind == SymbolKind::Base;
      });
    };
    const ASTContext &Context = Array.Variable->getASTContext();
    return Context.getBaseElementType(Array.Variable->getType())
                   .getCVRQualifiers() == 0 &&
           llvm::all_of(Array.Accesses, IsCounted) &&
           llvm::none_of(Kernel.Escapes, [&](Term Address) {
             return Address.mentions(Array.Base);
           });
  }

  /// \p Iteration as it would be unrolled, or nothing if it cannot be.
  std::optional<RolledLoop> describe(const Loop &Iteration,
                                     const LocalArray &Array) {
    Pragma Asked = pragmaOf(Iteration, Kernel);
    std::optional<int64_t> Trips = constantTrips(Iteration);
    const auto *For = dyn_cast<ForStmt>(Iteration.Statement);
    if (Asked == Pragma::Other || !For ||
        (!Trips &&
         (Array.Elements > MostBoundedTrips || !staysWithin(Iteration, Array) ||
          isBounded(Iteration, Array))))
      return std::nullopt;
    RolledLoop Rolled{For, holderOf(Iteration, Kernel),
                      Trips.value_or(Array.Elements), !Trips,
                      Asked == Pragma::Full};
    Rolled.Writes = llvm::any_of(Array.Accesses, [&](const Access *Place) {
      return Place->Kind == AccessKind::Store &&
             llvm::is_contained(Place->Loops, &Iteration - Kernel.Loops.data());
    });
    Rolled.Instructions = std::min(Rolled.Trips, Costs.MostInstructions + 1) *
                          bodySize(Iteration, Array);
    return Rolled;
  }

  std::optional<SpilledArray> examine(const LocalArray &Array) {
    if (!Kernel.Incomplete.empty() || !hasOnlyCountedIndices(Array))
      return std::nullopt;
    SpilledArray Spilled{Array.Variable, Array.Bytes};
    size_t Certain = 0;
    for (const Loop &Iteration : Kernel.Loops) {
      if (!Array.isIndexedBy(Iteration))
        continue;
      std::optional<RolledLoop> Rolled = describe(Iteration, Array);
      if (!Rolled || Rolled->Instructions > Costs.MostInstructions)
        return std::nullopt;
      int64_t Limit = unaskedLimit(Iteration);
      if (!Rolled->NeedsBound &&
          (Rolled->HasPragma || Rolled->Instructions * 2 < Limit))
        continue;
      bool IsCertain =
          Rolled->NeedsBound || Rolled->Instructions > Doubt * Limit;
      Spilled.Loops.insert(IsCertain ? Spilled.Loops.begin() + Certain++
                                     : Spilled.Loops.end(),
                           *Rolled);
    }
    return Certain ? std::optional(std::move(Spilled)) : std::nullopt;
  }

  const KernelModel &Kernel;
  const CostTable &Costs;
  llvm::MapVector<const VarDecl *, LocalArray> Arrays;
  llvm::DenseMap<std::pair<const Stmt *, const VarDecl *>, int64_t> Sizes;
};

} // namespace

std::vector<SpilledArray> findSpilledArrays(const KernelModel &Kernel) {
  return ArrayScan(Kernel).run();
}

} // namespace cudatidy
