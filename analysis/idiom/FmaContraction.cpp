#include "analysis/idiom/FmaContraction.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

/// A load that a value is computed from.
struct Feed {
  const Access *Load;
  /// The number of operations since, if it is known.
  std::optional<unsigned> Distance = 0;

  bool operator==(const Feed &) const = default;
};

using Feeds = SmallVector<Feed, 2>;

/// Past this many, a value is known well enough to depend on several.
constexpr size_t MostFeeds = 16;

struct RivalProducts {
  const Expr *Sum;
  Feeds Left, Right;
};

struct Operand {
  /// Differs from element to element.
  bool Varies = false;
  /// The product that it may be, if that does not vary.
  const Expr *SharedProduct = nullptr;
  /// It may be a product of floating-point numbers.
  bool IsProduct = false;
  Feeds Loads;

  void merge(const Operand &Other) {
    Varies |= Other.Varies;
    SharedProduct = SharedProduct ? SharedProduct : Other.SharedProduct;
    IsProduct |= Other.IsProduct;
    addLoads(Other);
  }

  void addLoads(const Operand &Other) {
    for (const Feed &Next : Other.Loads)
      if (Loads.size() < MostFeeds && !llvm::is_contained(Loads, Next))
        Loads.push_back(Next);
  }

  /// Takes the loads one operation further, or an unknown number of them.
  void advance(bool ByOne) {
    for (Feed &Next : Loads)
      Next.Distance = ByOne && Next.Distance ? std::optional(*Next.Distance + 1)
                                             : std::nullopt;
  }
};

/// A built-in or overloaded arithmetic operator, or one that also assigns.
struct Operation {
  BinaryOperatorKind Kind;
  const Expr *Left;
  const Expr *Right;
};

std::optional<Operation> operationOf(const Stmt *Node) {
  Operation Found{};
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    Found = {Binary->getOpcode(), Binary->getLHS(), Binary->getRHS()};
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
             Call && Call->isInfixBinaryOp() && Call->getDirectCallee() &&
             isLibrary(*Call->getDirectCallee())) {
    Found = {BinaryOperator::getOverloadedOpcode(Call->getOperator()),
             Call->getArg(0), Call->getArg(1)};
  } else {
    return std::nullopt;
  }
  if (BinaryOperator::isCompoundAssignmentOp(Found.Kind))
    Found.Kind = BinaryOperator::getOpForCompoundAssignment(Found.Kind);
  return Found;
}

/// What each step of some code is, as an operand of a sum.
class Products {
public:
  /// Values from outside \p Scope are taken to be plain ones.
  Products(const Sweep &Work, const VarDecl *Index,
           const llvm::BitVector &Scope)
      : Work(Work), Flow(*Work.Kernel->Flow),
        Context(Work.holder()->getASTContext()), Index(Index),
        Known(Flow.steps().size()) {
    for (const Access &Place : Work.Kernel->Accesses)
      if (Place.Read && storageOf(Place) != Storage::Local)
        Loads[*Place.Read] = &Place;
    for (StepId Id : Scope.set_bits())
      Known[Id] = classify(Flow[Id]);
  }

  const Expr *Shared = nullptr;
  std::vector<RivalProducts> Rivals;

private:
  Operand classify(const Step &Taken) {
    if (const Access *Load = Loads.lookup(Flow.idOf(Taken)))
      return {.Varies = Work.gathers(*Load), .Loads = {{Load}}};
    if (Taken.Kind == StepKind::Compute)
      if (std::optional<Operation> Arithmetic = operationOf(Taken.Node))
        return apply(*Arithmetic, Taken);

    Operand Result;
    for (StepId Input : Taken.Inputs)
      Result.merge(Known[Input]);
    if (Taken.Kind == StepKind::Read)
      Result.Varies |=
          llvm::any_of(localsAt(Taken.Source.Address), [&](Term Base) {
            return Index && Base.symbol()->Declaration == Index;
          });
    if (Taken.Kind != StepKind::Compute)
      return Result;
    // What an address is made of does not feed the value there.
    if (isa<ArraySubscriptExpr>(Taken.Node) ||
        (isa<UnaryOperator>(Taken.Node) &&
         cast<UnaryOperator>(Taken.Node)->getOpcode() == UO_Deref))
      return {Result.Varies};
    const auto *Call = dyn_cast<CallExpr>(Taken.Node);
    if (!Call)
      return Result;
    Result = {.Varies = Result.Varies, .Loads = Result.Loads};
    // Of a library's functions, only the conversions of `__half` and its kin
    // are known to be one operation.
    if (llvm::none_of(Result.Loads, [&](const Feed &Next) {
          return Next.Load->Expression == Call;
        }))
      Result.advance(isa<CXXMemberCallExpr>(Call) ||
                     (Call->getNumArgs() == 1 &&
                      Call->getArg(0)->getType()->isRecordType()));
    return Result;
  }

  Operand operand(const Step &Whole, const Expr *Written) const {
    Operand Result;
    for (const Step *Part : Flow.operandOf(Whole, Written))
      Result.merge(Known[Flow.idOf(*Part)]);
    return Result;
  }

  /// Multiplying by a power of two does not round.
  bool isExactFactor(const Expr *Factor) const {
    llvm::APFloat Value(0.0);
    return Factor->getType()->isRealFloatingType() &&
           !Factor->isValueDependent() &&
           Factor->EvaluateAsFloat(Value, Context) &&
           Value.getExactLog2Abs() != INT_MIN;
  }

  bool mayRound(const Operation &Product, const Expr *Whole) const {
    return (Whole->getType()->isRealFloatingType() ||
            Whole->getType()->isRecordType()) &&
           !Whole->isValueDependent() && !Whole->isEvaluatable(Context) &&
           !isExactFactor(Product.Left) && !isExactFactor(Product.Right);
  }

  Operand apply(const Operation &Arithmetic, const Step &Taken) {
    const auto *Whole = cast<Expr>(Taken.Node);
    const Operand Left = operand(Taken, Arithmetic.Left);
    Operand Right = operand(Taken, Arithmetic.Right);
    if (Arithmetic.Kind == BO_Assign)
      return Right;
    const bool IsReal = Whole->getType()->isRealFloatingType();
    // The operands of a difference never change places.
    if (Arithmetic.Kind == BO_Add && IsReal && Left.IsProduct &&
        Right.IsProduct)
      Rivals.push_back({Whole, Left.Loads, Right.Loads});

    Operand Result{Left.Varies || Right.Varies};
    Result.IsProduct =
        IsReal &&
        (Arithmetic.Kind == BO_Mul ||
         (Arithmetic.Kind == BO_Div && isExactFactor(Arithmetic.Right)));
    Result.addLoads(Left);
    Result.addLoads(Right);
    Result.advance(true);
    if (BinaryOperator::isAdditiveOp(Arithmetic.Kind) && Result.Varies &&
        !Shared)
      Shared = Left.SharedProduct ? Left.SharedProduct : Right.SharedProduct;
    if (Arithmetic.Kind == BO_Mul && !Result.Varies &&
        mayRound(Arithmetic, Whole))
      Result.SharedProduct = Whole;
    return Result;
  }

  const Sweep &Work;
  const ValueFlow &Flow;
  const ASTContext &Context;
  const VarDecl *Index;
  llvm::DenseMap<StepId, const Access *> Loads;
  std::vector<Operand> Known;
};

/// Compares the order of the loads before a rewrite with that after it.
class LoadOrder {
public:
  explicit LoadOrder(ArrayRef<const Stream *> Packed) : Packed(Packed) {}

  bool keepsChoice(const RivalProducts &Sum) const {
    if (Sum.Left.empty() || Sum.Right.empty())
      return true;
    const Feed &First = Sum.Left.front();
    auto All = llvm::concat<const Feed>(Sum.Left, Sum.Right);
    if (llvm::all_of(All, [&](const Feed &Next) {
          return Next.Load->Address.Value == First.Load->Address.Value;
        }))
      return true;
    if (!First.Distance || llvm::any_of(All, [&](const Feed &Next) {
          return Next.Distance != First.Distance ||
                 streamOf(Next.Load) == Packed.end() ||
                 !ASTContext::hasSameUnqualifiedType(Next.Load->Type,
                                                     First.Load->Type);
        }))
      return false;
    auto Compare = [&](auto PlaceOf) {
      return *llvm::max_element(llvm::map_to_vector(Sum.Left, PlaceOf)) <=>
             *llvm::max_element(llvm::map_to_vector(Sum.Right, PlaceOf));
    };
    std::strong_ordering InPacks = Compare([&](const Feed &Next) {
      return std::pair(streamOf(Next.Load),
                       Next.Load->Address.Value.constantPart());
    });
    // A second load of an element may or may not be merged with the first.
    return InPacks == Compare([](const Feed &Next) { return Next.Load; }) &&
           InPacks ==
               Compare([&](const Feed &Next) { return firstLike(Next.Load); });
  }

private:
  const Stream *const *streamOf(const Access *Load) const {
    return llvm::find_if(Packed, [&](const Stream *Array) {
      return llvm::is_contained(Array->Accesses, Load);
    });
  }

  const Access *firstLike(const Access *Load) const {
    return *llvm::find_if((*streamOf(Load))->Accesses,
                          [&](const Access *Place) {
                            return Place->Address.Value == Load->Address.Value;
                          });
  }

  ArrayRef<const Stream *> Packed;
};

} // namespace

const Expr *findSharedProduct(const Sweep &Work, const VarDecl *Index) {
  const llvm::BitVector Everything(Work.Kernel->Flow->steps().size(), true);
  return Products(Work, Index, Everything).Shared;
}

const Expr *findRivalProducts(ArrayRef<const Stmt *> Body, const Sweep &Work,
                              ArrayRef<const Stream *> Packed) {
  const Products Found(Work, nullptr,
                       Work.Kernel->Flow->stepsIn(Body, Work.Calls));
  for (const RivalProducts &Next : Found.Rivals)
    if (!LoadOrder(Packed).keepsChoice(Next))
      return Next.Sum;
  return nullptr;
}

} // namespace cudatidy
