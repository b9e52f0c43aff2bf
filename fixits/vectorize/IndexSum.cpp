// Reads a subscript or a test as the index plus invariant parts. The model's
// terms cannot serve: they have no text, and their integers never wrap around.
// Signed sums do not overflow in a valid program, and those of 64 bits wrap as
// addresses do, so only unsigned sums of 32 bits and conversions need care.

#include "fixits/vectorize/SweepSyntax.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {

/// Narrower integers wrap around within the length of an array.
static constexpr unsigned NarrowestIndexBits = 32;
static constexpr unsigned AddressBits = 64;

namespace {

class IndexSplitter {
public:
  IndexSplitter(const SweepSyntax &Shape, const FunctionSyntax &Syntax,
                Term Increment)
      : Shape(Shape), Syntax(Syntax), Increment(Increment),
        Context(Syntax.function().getASTContext()) {}

  IndexSum Sum;
  unsigned IndexCount = 0;

  bool add(const Expr *Value, bool Negated) {
    Value = Value->IgnoreParens();
    if (!mayWrap(Value) || IsWrapping || isWhole(Value))
      return open(Value, Negated);
    if (Sum.Wraps)
      return false;
    Sum.Wraps = Value;
    const unsigned Before = IndexCount;
    IsWrapping = true;
    const bool Opened = open(Value, Negated);
    IsWrapping = false;
    return Opened && (!Shape.Index || IndexCount != Before);
  }

  bool addAddressOf(const Expr *LValue, bool Negated) {
    LValue = LValue->IgnoreParenImpCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue))
      return add(Element->getBase(), Negated) &&
             add(Element->getIdx(), Negated);
    const auto *Target = dyn_cast<UnaryOperator>(LValue);
    return Target && Target->getOpcode() == UO_Deref &&
           add(Target->getSubExpr(), Negated);
  }

private:
  bool mayWrap(const Expr *Value) const {
    const QualType To = Value->getType();
    if (!To->isIntegerType() || Context.getIntWidth(To) >= AddressBits)
      return false;
    if (const auto *Cast = dyn_cast<CastExpr>(Value)) {
      const QualType From = Cast->getSubExpr()->getType();
      return Cast->getCastKind() == CK_IntegralCast &&
             (Context.getIntWidth(From) >= Context.getIntWidth(To) ||
              (From->isSignedIntegerType() && To->isUnsignedIntegerType()));
    }
    return isa<BinaryOperator>(Value) && To->isUnsignedIntegerType();
  }

  /// Whether \p Value is one of the parts, as it is written. In a run all is
  /// invariant, and the numbers in the sums tell the elements apart.
  bool isWhole(const Expr *Value) const {
    const Expr *Written = Value->IgnoreParenImpCasts();
    const auto *Binary = dyn_cast<BinaryOperator>(Written);
    const bool Opens = !Shape.Index && Binary && Binary->isAdditiveOp() &&
                       Binary->getOperatorLoc().isFileID();
    return !Opens && (IsWrapping || Written == Value || !mayWrap(Value)) &&
           isInvariant(Written, Shape, Syntax);
  }

  /// Reads `i * inc`, where either may be converted to the product's type.
  bool addSpaced(const BinaryOperator &Product) {
    auto Converted = [&](const Expr *Factor) {
      const auto *Cast =
          dyn_cast<ExplicitCastExpr>(Factor->IgnoreParenImpCasts());
      return (Cast && ASTContext::hasSameUnqualifiedType(Cast->getType(),
                                                         Product.getType())
                  ? Cast->getSubExpr()
                  : Factor)
          ->IgnoreParenImpCasts();
    };
    const Expr *Index = Converted(Product.getLHS());
    const Expr *Other = Converted(Product.getRHS());
    const bool IsFirst = isIndexAt(Index, Shape, Syntax);
    if (!IsFirst)
      std::swap(Index, Other);
    ++IndexCount;
    Sum.Spaced = &Product;
    Sum.Increment = Other;
    return isIndexAt(Index, Shape, Syntax) &&
           isInvariant(Other, Shape, Syntax) &&
           absorbsIndex(Product.getType(), Shape) &&
           (!IsWrapping || Sum.Wraps == &Product) &&
           valueOf(*Shape.Kernel,
                   IsFirst ? Product.getRHS() : Product.getLHS()) == Increment;
  }

  bool open(const Expr *Value, bool Negated) {
    const QualType Type = Value->getType();
    if (isWhole(Value)) {
      Value = Value->IgnoreParenImpCasts();
      (IsWrapping ? Sum.Wrapped : Sum.Exact).push_back({Value, Negated});
      return !Value->getType()->isFloatingType();
    }
    if (!Type->isPointerType() &&
        (!Type->isIntegerType() ||
         Context.getIntWidth(Type) < NarrowestIndexBits ||
         Context.getIntWidth(Type) > AddressBits))
      return false;
    if (const auto *Cast = dyn_cast<CastExpr>(Value))
      return llvm::is_contained({CK_IntegralCast, CK_LValueToRValue, CK_NoOp},
                                Cast->getCastKind()) &&
             add(Cast->getSubExpr(), Negated);
    if (const VarDecl *Variable = variableOf(Value)) {
      IndexCount += Variable == Shape.Index;
      if (Variable == Shape.Index)
        return !Negated && !Increment &&
               (Shape.CountsTiles || isIndexAt(Value, Shape, Syntax));
      const Expr *Definition = definitionOf(Value, Shape, Syntax);
      return Definition != Value && add(Definition, Negated);
    }
    if (const auto *Product = dyn_cast<BinaryOperator>(Value);
        Product && Product->getOpcode() == BO_Mul)
      return Increment && !Negated && addSpaced(*Product);
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
      return Binary->isAdditiveOp() &&
             (Type->isPointerType() ||
              !Binary->getLHS()->getType()->isPointerType()) &&
             add(Binary->getLHS(), Negated) &&
             add(Binary->getRHS(), Negated != (Binary->getOpcode() == BO_Sub));
    const auto *Address = dyn_cast<UnaryOperator>(Value);
    return Address && Address->getOpcode() == UO_AddrOf &&
           addAddressOf(Address->getSubExpr(), Negated);
  }

  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  const Term Increment;
  const ASTContext &Context;
  /// The value at hand is below Sum.Wraps, so only its low 32 bits count.
  bool IsWrapping = false;
};

} // namespace

/// Takes the thread's rank from the parts of \p Sum, since it belongs to the
/// index.
static bool takeRank(IndexSum &Sum, const SweepSyntax &Shape,
                     const FunctionSyntax &Syntax) {
  Addends &Parts = Sum.Wraps ? Sum.Wrapped : Sum.Exact;
  const auto *Rank = llvm::find_if(Parts, [&](Addend Part) {
    return !Part.Negated && isRank(Part.Value, Shape, Syntax);
  });
  if (Rank == Parts.end())
    return false;
  Sum.Rank = Rank->Value;
  Parts.erase(Rank);
  if (Sum.Wraps && Sum.Wrapped.empty() &&
      absorbsIndex(Sum.Wraps->getType(), Shape))
    Sum.Wraps = nullptr;
  return !Sum.Wraps || !Sum.Wrapped.empty();
}

std::optional<IndexSum> splitOffIndex(const Expr *Value,
                                      const SweepSyntax &Shape,
                                      const FunctionSyntax &Syntax,
                                      Term Increment) {
  IndexSplitter Splitter(Shape, Syntax, Increment);
  const bool Split = Value->isLValue() && !variableOf(Value)
                         ? Splitter.addAddressOf(Value, false)
                         : Splitter.add(Value->IgnoreParenImpCasts(), false);
  if (!Split || Splitter.IndexCount != (Shape.Index ? 1 : 0) ||
      (Shape.CountsTiles && !takeRank(Splitter.Sum, Shape, Syntax)))
    return std::nullopt;
  // The helper makes the product in its own type, so it wraps around alike.
  if (Splitter.Sum.Spaced && Splitter.Sum.Wraps != Splitter.Sum.Spaced &&
      Splitter.Sum.Wraps)
    return std::nullopt;
  if (Splitter.Sum.Spaced)
    Splitter.Sum.Wraps = nullptr;
  // The pointer comes first.
  Addends &Parts = Splitter.Sum.Exact;
  auto *Pointer = llvm::find_if(Parts, [](Addend Part) {
    return !Part.Value->getType()->isIntegralOrEnumerationType();
  });
  if (Pointer != Parts.end())
    std::rotate(Parts.begin(), Pointer, std::next(Pointer));
  return std::move(Splitter.Sum);
}

bool absorbsIndex(QualType Sum, const SweepSyntax &Shape) {
  const ASTContext &Context = Shape.Index->getASTContext();
  const QualType Index = Shape.Index->getType();
  return Context.getIntWidth(Sum) > Context.getIntWidth(Index) ||
         (Context.getIntWidth(Sum) == Context.getIntWidth(Index) &&
          (Sum->isUnsignedIntegerType() || Index->isSignedIntegerType()));
}

} // namespace cudatidy
