#include "analysis/idiom/FmaContraction.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;

namespace cudatidy {
namespace {

constexpr unsigned MaxCallDepth = 8;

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
  bool Assigns;
  const Expr *Left;
  const Expr *Right;
};

std::optional<Operation> operationOf(const Stmt *Node) {
  Operation Found{};
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node)) {
    Found = {Binary->getOpcode(), false, Binary->getLHS(), Binary->getRHS()};
  } else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
             Call && Call->isInfixBinaryOp() && Call->getDirectCallee() &&
             isLibrary(*Call->getDirectCallee())) {
    Found = {BinaryOperator::getOverloadedOpcode(Call->getOperator()), false,
             Call->getArg(0), Call->getArg(1)};
  } else {
    return std::nullopt;
  }
  Found.Assigns = BinaryOperator::isAssignmentOp(Found.Kind);
  if (BinaryOperator::isCompoundAssignmentOp(Found.Kind))
    Found.Kind = BinaryOperator::getOpForCompoundAssignment(Found.Kind);
  return Found;
}

/// Walks code in order, and keeps what each variable may hold.
class ProductFinder {
public:
  ProductFinder(const ASTContext &Context, const VarDecl *Index,
                ArrayRef<Access> Accesses = {})
      : Context(Context), Index(Index), Accesses(Accesses) {}

  const Expr *Found = nullptr;
  std::vector<RivalProducts> Rivals;

  Operand run(const Stmt *Node) {
    Operand Result = evaluate(Node);
    if (const Access *Load = loadAt(Node)) {
      Result.IsProduct = false;
      Result.Loads = {{Load}};
    }
    return Result;
  }

private:
  const Access *loadAt(const Stmt *Node) const {
    const auto *Load = llvm::find_if(Accesses, [&](const Access &Place) {
      return Place.Kind == AccessKind::Load && Place.Expression &&
             Place.Expression->IgnoreParenImpCasts() == Node &&
             storageOf(Place) != Storage::Local &&
             (Place.Calls.empty() || Sites.empty() ||
              Place.Calls.back() == Sites.back());
    });
    return Load == Accesses.end() ? nullptr : Load;
  }

  Operand evaluate(const Stmt *Node) {
    if (!Node || isa<LambdaExpr>(Node))
      return {};
    if (isa<DeclRefExpr>(Node))
      return variableOf(Node) == Index ? Operand{true}
                                       : Held.lookup(variableOf(Node));
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
      return declare(*Declaration);
    if (std::optional<Operation> Arithmetic = operationOf(Node))
      return apply(*Arithmetic, cast<Expr>(Node));
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      return call(*Call);
    Operand Result;
    for (const Stmt *Part : Node->children())
      Result.merge(run(Part));
    if (isa<ReturnStmt>(Node))
      Returned.merge(Result);
    return Result;
  }

  Operand declare(const DeclStmt &Declaration) {
    for (const Decl *Declared : Declaration.decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Declared)) {
        Operand Initial = run(Variable->getInit());
        Held[Variable] = Initial;
      }
    return {};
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

  Operand apply(const Operation &Step, const Expr *Whole) {
    Operand Left = run(Step.Left);
    Operand Right = run(Step.Right);
    Operand Result{Left.Varies || Right.Varies};
    bool IsReal = Whole->getType()->isRealFloatingType();
    // The operands of a difference never change places.
    if (Step.Kind == BO_Add && IsReal && Left.IsProduct && Right.IsProduct)
      Rivals.push_back({Whole, Left.Loads, Right.Loads});
    if (Step.Kind != BO_Assign) {
      Result.IsProduct =
          IsReal && (Step.Kind == BO_Mul ||
                     (Step.Kind == BO_Div && isExactFactor(Step.Right)));
      Result.addLoads(Left);
      Result.addLoads(Right);
      Result.advance(true);
    }
    if (BinaryOperator::isAdditiveOp(Step.Kind) && Result.Varies && !Found)
      Found = Left.SharedProduct ? Left.SharedProduct : Right.SharedProduct;
    if (Step.Kind == BO_Mul && !Result.Varies && mayRound(Step, Whole))
      Result.SharedProduct = Whole;
    // An assignment may be conditional, so what the variable held stays.
    if (Step.Kind == BO_Assign) {
      Result.merge(Right);
      Result.merge(Left);
    }
    if (const VarDecl *Variable = variableOf(Step.Left);
        Variable && Step.Assigns)
      Held[Variable] = Result;
    return Result;
  }

  Operand call(const CallExpr &Call) {
    Operand Object = run(Call.getCallee());
    Operand Result{Object.Varies};
    SmallVector<Operand, 4> Arguments;
    for (const Expr *Argument : Call.arguments()) {
      Arguments.push_back(run(Argument));
      Result.Varies |= Arguments.back().Varies;
    }
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee || isLibrary(*Callee) || !Callee->getBody(Callee) ||
        Sites.size() == MaxCallDepth) {
      Result.addLoads(Object);
      for (const Operand &Argument : Arguments)
        Result.addLoads(Argument);
      // Of a library's functions, only the conversions of `__half` and its kin
      // are known to be one operation.
      Result.advance(isa<CXXMemberCallExpr>(Call) ||
                     (Call.getNumArgs() == 1 &&
                      Call.getArg(0)->getType()->isRecordType()));
      return Result;
    }
    // A member operator has its object in front of its parameters.
    for (auto [Formal, Actual] : llvm::zip(llvm::reverse(Callee->parameters()),
                                           llvm::reverse(Arguments)))
      Held[Formal] = Actual;
    Operand Outer = std::exchange(Returned, {});
    Sites.push_back(&Call);
    run(Callee->getBody());
    Sites.pop_back();
    Result.merge(std::exchange(Returned, Outer));
    return Result;
  }

  const ASTContext &Context;
  const VarDecl *Index;
  ArrayRef<Access> Accesses;
  llvm::DenseMap<const VarDecl *, Operand> Held;
  Operand Returned;
  CallStack Sites;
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

const Expr *findSharedProduct(const FunctionDecl &Function,
                              const VarDecl *Index) {
  ProductFinder Finder(Function.getASTContext(), Index);
  Finder.run(Function.getBody());
  return Finder.Found;
}

const Expr *findRivalProducts(ArrayRef<const Stmt *> Body, const Sweep &Work,
                              ArrayRef<const Stream *> Packed) {
  ProductFinder Finder(Work.holder()->getASTContext(), nullptr,
                       Work.Kernel->Accesses);
  for (const Stmt *Statement : Body)
    Finder.run(Statement);
  for (const RivalProducts &Next : Finder.Rivals)
    if (!LoadOrder(Packed).keepsChoice(Next))
      return Next.Sum;
  return nullptr;
}

} // namespace cudatidy
