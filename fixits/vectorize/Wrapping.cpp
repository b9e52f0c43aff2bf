// Streams that are contiguous only within rows, as `x[i / cols * ld + i %
// cols]`.
//
// A pack's first index is a multiple of the width. If `cols` and `ld` are too,
// no pack straddles two rows, and each is as aligned as `x`. This follows the
// body's arithmetic to find which values must be such multiples. Wrapping
// around does no harm, since it too happens at a multiple of the width.

#include "fixits/vectorize/Draft.h"
#include "clang/AST/ASTContext.h"

using namespace clang;

namespace cudatidy {
namespace {

using Products = SmallVector<Multiple, 2>;

Products operator+(Products Left, const Products &Right) {
  llvm::append_range(Left, Right);
  return Left;
}

/// How an integer or a pointer differs between the lanes of a pack.
struct Course {
  enum Kind : uint8_t {
    Unknown,
    Steady, ///< Not at all.
    Rising, ///< By one element, from a multiple of the width.
  };
  Kind Shape = Unknown;
  /// What that takes.
  Products Given;
  /// What else it takes for a steady value to be a multiple of the width.
  std::optional<Products> Round;
  /// The invariant pointer that it starts from.
  const Expr *Pointer = nullptr;
  /// It rises, and something has been added to it.
  bool IsShifted = false;
};

/// Whether \p Value is `a - a / b * b`, for an `a` that is not negative or is
/// such a remainder itself.
bool isRemainder(Term Value) {
  return static_cast<bool>(findPart(Value, [&](Term Part) {
    if (Part.kind() != TermKind::Div)
      return false;
    Term Dividend = Part.operands().front();
    return Value == Dividend - Part * Part.operands().back() &&
           (Dividend.lowest() >= 0 || isRemainder(Dividend));
  }));
}

class CourseFinder {
public:
  CourseFinder(const SweepSyntax &Shape, const FunctionSyntax &Syntax,
               unsigned ElementBytes)
      : Shape(Shape), Syntax(Syntax), ElementBytes(ElementBytes) {
    Held[Shape.Index] = {Course::Rising};
  }

  /// Runs a statement of the body. True if it only sets variables to values
  /// whose course is known.
  bool run(const Stmt *Statement) {
    if (const auto *Declaration = dyn_cast<DeclStmt>(Statement)) {
      bool Known = true;
      for (const Decl *Declared : Declaration->decls()) {
        const auto *Variable = dyn_cast<VarDecl>(Declared);
        Known &= Variable && (!Variable->hasInit() ||
                              set(Variable, follow(Variable->getInit())));
      }
      if (Known)
        return true;
    } else if (const auto *Set = dyn_cast<BinaryOperator>(Statement);
               Set && Set->isAssignmentOp() && variableOf(Set->getLHS())) {
      if (set(variableOf(Set->getLHS()),
              Set->getOpcode() == BO_Assign
                  ? follow(Set->getRHS())
                  : apply(BinaryOperator::getOpForCompoundAssignment(
                              Set->getOpcode()),
                          Set->getLHS(), Set->getRHS())))
        return true;
    }
    forEachNode<DeclRefExpr>(Statement, [&](const DeclRefExpr *Name) {
      if (Syntax.useOf(Name) != Use::Read)
        Held.erase(variableOf(Name));
    });
    return false;
  }

  Course addressOf(const Expr *LValue) const {
    LValue = LValue->IgnoreParenImpCasts();
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(LValue))
      return apply(BO_Add, Element->getBase(), Element->getIdx());
    const auto *Target = dyn_cast<UnaryOperator>(LValue);
    return Target && Target->getOpcode() == UO_Deref
               ? follow(Target->getSubExpr())
               : Course();
  }

  Course follow(const Expr *Value) const {
    Value = Value->IgnoreParenImpCasts();
    QualType Type = Value->getType();
    if (!Type->isIntegerType() && !Type->isPointerType() &&
        !Type->isArrayType())
      return {};
    if (isInvariant(Value, Shape, Syntax))
      return Type->isIntegerType()
                 ? Course{Course::Steady, {}, Products{{factorsOf(Value)}}}
                 : Course{Course::Steady, {}, Products(), Value};
    if (const VarDecl *Variable = variableOf(Value))
      return Held.lookup(Variable);
    if (const auto *Cast = dyn_cast<ExplicitCastExpr>(Value))
      return Type->isBooleanType() ||
                     Type->isPointerType() !=
                         Cast->getSubExpr()->getType()->isPointerType()
                 ? Course()
                 : follow(Cast->getSubExpr());
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value))
      return Binary->isAssignmentOp()
                 ? Course()
                 : apply(Binary->getOpcode(), Binary->getLHS(),
                         Binary->getRHS());
    if (const auto *Unary = dyn_cast<UnaryOperator>(Value);
        Unary && Unary->getOpcode() == UO_AddrOf)
      return addressOf(Unary->getSubExpr());
    Course Place = addressOf(Value);
    return Place.Shape == Course::Steady && Type->isIntegerType()
               ? Course{Course::Steady, Place.Given}
               : Course();
  }

private:
  bool set(const VarDecl *Variable, const Course &Value) {
    bool Known = Value.Shape != Course::Unknown &&
                 (Variable == Shape.Index ||
                  isInside(Shape.Body, Syntax.declaration(Variable), Syntax)) &&
                 !Variable->getType()->isBooleanType() &&
                 (Variable->getType()->isIntegerType() ||
                  Variable->getType()->isPointerType());
    Held[Variable] = Known ? Value : Course();
    return Known;
  }

  /// The invariant ones among the factors of \p Product.
  SmallVector<const Expr *, 2> factorsOf(const Expr *Product) const {
    const auto *Binary =
        dyn_cast<BinaryOperator>(Product->IgnoreParenImpCasts());
    if (Binary && Binary->getOpcode() == BO_Mul) {
      SmallVector<const Expr *, 2> Factors = factorsOf(Binary->getLHS());
      llvm::append_range(Factors, factorsOf(Binary->getRHS()));
      return Factors;
    }
    if (isInvariant(Product, Shape, Syntax))
      return {Product->IgnoreParenImpCasts()};
    return {};
  }

  /// On a pointer to less than an element, an offset may count bytes.
  Course offset(const Expr *Value, const Expr *Base) const {
    Course Offset = follow(Value);
    QualType Type = Base->getType();
    if (Offset.Round && Type->isPointerType() &&
        Syntax.function()
                .getASTContext()
                .getTypeSizeInCharsIfKnown(Type->getPointeeType())
                .value_or(CharUnits::One())
                .getQuantity() < std::max(ElementBytes, 2U))
      for (Multiple &Needed : *Offset.Round)
        Needed.OfBytes = true;
    return Offset;
  }

  static Course add(const Course &Left, const Course &Right, bool Subtracts) {
    Course Sum{Course::Steady, Left.Given + Right.Given, std::nullopt,
               Left.Pointer ? Left.Pointer : Right.Pointer};
    if (Left.Pointer && Right.Pointer)
      return {};
    if (Left.Shape == Right.Shape) {
      if (Left.Round && Right.Round)
        Sum.Round = *Left.Round + *Right.Round;
      return Left.Shape == Course::Steady ? Sum : Course();
    }
    const Course &Steady = Left.Shape == Course::Steady ? Left : Right;
    if (!Steady.Round || (Subtracts && &Steady == &Left))
      return {};
    return {Course::Rising, Sum.Given + *Steady.Round, std::nullopt,
            Sum.Pointer, /*IsShifted=*/true};
  }

  /// Division rounds towards zero, which splits a pack of negative numbers.
  bool mayBeNegative(const Expr *Dividend, const Course &Known) const {
    if (!Known.IsShifted || Dividend->getType()->isUnsignedIntegerType())
      return false;
    Term Value = valueOf(*Shape.Kernel, Dividend);
    return !Value || (Value.lowest() < 0 && !isRemainder(Value));
  }

  Course apply(BinaryOperatorKind Operator, const Expr *LeftValue,
               const Expr *RightValue) const {
    Course Left = offset(LeftValue, RightValue);
    Course Right = offset(RightValue, LeftValue);
    if (Left.Shape == Course::Unknown || Right.Shape == Course::Unknown)
      return {};
    if (BinaryOperator::isAdditiveOp(Operator))
      return add(Left, Right, Operator == BO_Sub);
    if (Right.Shape == Course::Rising)
      return {};
    Course Result{Course::Steady, Left.Given + Right.Given};
    if (Left.Shape == Course::Rising) {
      if (!Right.Round || (Operator != BO_Div && Operator != BO_Rem) ||
          mayBeNegative(LeftValue, Left))
        return {};
      return {Operator == BO_Div ? Course::Steady : Course::Rising,
              Result.Given + *Right.Round};
    }
    if (Operator != BO_Mul)
      return Result;
    Multiple Whole{factorsOf(LeftValue)};
    llvm::append_range(Whole.Factors, factorsOf(RightValue));
    Result.Round = !Whole.Factors.empty() ? Products{Whole}
                   : Left.Round           ? Left.Round
                                          : Right.Round;
    return Result;
  }

  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  const unsigned ElementBytes;
  llvm::DenseMap<const VarDecl *, Course> Held;
};

/// Adds those of \p Needed that \p Tests do not cover yet. False if a constant
/// rules out every pack.
bool addMultiples(Products Needed, std::vector<Multiple> &Tests,
                  const Sweep &Work, SourceText &Source) {
  const unsigned VectorBytes = Work.vectorBytes();
  const unsigned Lanes = VectorBytes / Work.largestElement();
  // A product needs no test once one of its factors has one.
  llvm::sort(Needed, [](const Multiple &A, const Multiple &B) {
    return std::pair(A.Factors.size(), A.Factors.front()->getBeginLoc()) <
           std::pair(B.Factors.size(), B.Factors.front()->getBeginLoc());
  });
  for (const Multiple &Next : Needed) {
    auto HasFactor = [&](const Expr *Tested) {
      return llvm::any_of(Next.Factors, [&](const Expr *Factor) {
        return Source.text(Factor) == Source.text(Tested);
      });
    };
    bool IsMet = llvm::any_of(Tests, [&](const Multiple &Test) {
      return Test.OfBytes == Next.OfBytes &&
             Test.Factors.size() <= Next.Factors.size() &&
             llvm::all_of(Test.Factors, HasFactor);
    });
    bool IsConstant = true;
    int64_t Product = 1;
    for (const Expr *Factor : Next.Factors) {
      std::optional<llvm::APSInt> Number =
          Factor->getIntegerConstantExpr(Work.holder()->getASTContext());
      int64_t Rest =
          Number ? Number->extOrTrunc(16).getExtValue() % VectorBytes : 1;
      IsConstant &= Number.has_value();
      Product = Product * Rest % VectorBytes;
      IsMet |= isa<IntegerLiteral>(Factor) &&
               Factor->getBeginLoc().isFileID() && Rest == 0;
    }
    if (IsConstant && Product % Lanes != 0)
      return false;
    if (!IsMet)
      Tests.push_back(Next);
  }
  return true;
}

} // namespace

/// Those of \p Earlier that \p User needs the variables of, in order.
static Statements statementsSetting(const Stmt *User,
                                    ArrayRef<const Stmt *> Earlier,
                                    const FunctionSyntax &Syntax) {
  Statements Needed{User};
  for (const Stmt *Statement : llvm::reverse(Earlier))
    if (llvm::any_of(Needed, [&](const Stmt *Later) {
          return findNode(Later, [&](const Stmt *Node) {
            const VarDecl *Variable = variableOf(Node);
            return Variable && (Syntax.declaration(Variable) == Statement ||
                                Syntax.findChange(Statement, Variable));
          });
        }))
      Needed.push_back(Statement);
  return Statements(Needed.rbegin(), std::prev(Needed.rend()));
}

const Expr *planWrapping(StreamPlan &Array, Draft &Rewrite) {
  const SweepSyntax &Shape = Rewrite.Shape;
  const FunctionSyntax &Syntax = Rewrite.Syntax;
  const Expr *Use = Array.Uses.front();
  ArrayRef<const Stmt *> Body = Shape.Body;
  ArrayRef<const Stmt *> Earlier = Body.take_until(
      [&](const Stmt *Statement) { return Syntax.encloses(Statement, Use); });
  CourseFinder Finder(Shape, Syntax, Array.Facts->ElementBytes);
  Statements Followed;
  for (const Stmt *Statement : Earlier)
    if (Finder.run(Statement))
      Followed.push_back(Statement);
  const Expr *Place = placeOf(Use);
  Course Address =
      Place == Use ? Finder.addressOf(Place) : Finder.follow(Place);
  if (Address.Shape != Course::Rising || !Address.Pointer ||
      !Shape.Origin.empty() || Shape.CountsTiles ||
      (Shape.Loop && !Shape.First) || !Rewrite.Source.hasText(Place))
    return nullptr;

  // The first use stands for all, so they must be written and mean the same.
  for (const Expr *Other : Array.Uses)
    if (!Rewrite.Source.isSpelledAlike(placeOf(Other), Place))
      return nullptr;
  for (const Stmt *Later : Body.drop_front(Earlier.size()))
    if (findNode(Place, [&](const Stmt *Node) {
          return variableOf(Node) && Syntax.findChange(Later, variableOf(Node));
        }))
      return nullptr;
  Statements Needed = statementsSetting(Place, Earlier, Syntax);
  std::vector<Multiple> Tests = Rewrite.Multiples;
  if (llvm::any_of(Needed,
                   [&](const Stmt *Statement) {
                     return !llvm::is_contained(Followed, Statement);
                   }) ||
      !addMultiples(Address.Given, Tests, *Rewrite.Work, Rewrite.Source))
    return nullptr;
  Rewrite.Multiples = Tests;
  Array.Addressing = Needed;
  return Address.Pointer;
}

} // namespace cudatidy
