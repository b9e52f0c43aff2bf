// Decides how each stream is addressed, loaded and stored.

#include "analysis/syntax/Builds.h"
#include "fixits/vectorize/Draft.h"
#include "fixits/vectorize/Spelling.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {
namespace {

/// The hints that only steer the cache, so that single elements can do without.
StringRef hintOf(const Expr *Use) {
  static constexpr llvm::StringLiteral Hints[] = {
      "__ldg", "__ldca", "__ldcs", "__ldlu", "__stwb", "__stcg", "__stcs"};
  StringRef Name = libraryCallee(Use);
  return llvm::is_contained(Hints, Name) ? Name : StringRef();
}

const ValueDecl *rootOf(const Expr *Pointer) {
  const ValueDecl *Root = nullptr;
  findNode(Pointer, [&](const Stmt *Node) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(Node))
      Root = Name->getDecl();
    else if (const auto *Member = dyn_cast<MemberExpr>(Node))
      Root = Member->getMemberDecl();
    return Root &&
           (Root->getType()->isPointerType() || Root->getType()->isArrayType());
  });
  return Root && Root->getIdentifier() ? Root : nullptr;
}

/// Why \p Use, which is no subscript, cannot become a lane.
StringRef describeOtherUse(const Expr *Use) {
  if (!libraryCallee(Use).empty())
    return "this access may be meant to reach other threads, which a pack "
           "would not";
  if (isa<CXXOperatorCallExpr>(Use))
    return "the element is reached through an overloaded operator; subscript a "
           "plain pointer instead";
  return "the element is reached through a member, a call or a reference; "
         "subscript a plain pointer instead";
}

/// What \p Node assigns to, if it is an assignment of a number; else null.
const Expr *targetOf(const Stmt *Node) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
    return Binary->isAssignmentOp() ? Binary->getLHS()->IgnoreParens()
                                    : nullptr;
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Node);
  const FunctionDecl *Callee = Operator ? Operator->getDirectCallee() : nullptr;
  return Callee && Operator->isAssignmentOp() &&
                 (isLibrary(*Callee) || Callee->isTrivial())
             ? Operator->getArg(0)->IgnoreParenImpCasts()
             : nullptr;
}

class StreamPlanner {
public:
  explicit StreamPlanner(Draft &Rewrite)
      : Rewrite(Rewrite), Work(*Rewrite.Work), Shape(Rewrite.Shape),
        Syntax(Rewrite.Syntax), Source(Rewrite.Source) {}

  Error run() {
    collectOperands();
    for (const Stream &Array : Work.Streams) {
      StreamPlan &Planned = Rewrite.Streams.emplace_back();
      Planned.Facts = &Array;
      Planned.Wraps = Array.Wraps;
      for (auto Step :
           {&StreamPlanner::collectUses, &StreamPlanner::decidePacking,
            &StreamPlanner::findAddress, &StreamPlanner::checkUsesAgree})
        if (Error Failure = (this->*Step)(Planned))
          return Failure;
      if (!Planned.Packed)
        llvm::append_range(Rewrite.Operands, Array.Accesses);
    }
    // Stores to scattered lanes alone would only be slower.
    if (llvm::all_of(Rewrite.Streams, [](const StreamPlan &Array) {
          return !Array.Packed || Array.Accessed == Presence::Some;
        }))
      return refuse(Rewrite.Streams.front().Uses.front(),
                    "some elements are not accessed");
    return Error::success();
  }

private:
  /// A run has no extent but its outline.
  void collectOperands() {
    Rewrite.Operands = Work.Operands;
    if (Rewrite.isRun())
      for (const Access &Place : Work.Kernel->Accesses)
        if (!Work.contains(Place) &&
            sharedDepth(Place.Calls, Work.Calls) == Work.Calls.size() &&
            isInside(Shape.Body, Work.siteOf(Place), Syntax))
          Rewrite.Operands.push_back(&Place);
  }

  /// What \p Place accesses, followed back through references and `this`.
  const Expr *lvalueOf(const Access &Place) const {
    const Expr *Use = Place.Expression->IgnoreParenImpCasts();
    size_t Depth = Place.Calls.size();
    for (Statements Seen; !llvm::is_contained(Seen, Use);) {
      Seen.push_back(Use);
      const VarDecl *Name = variableOf(Use);
      if (!Name || !Name->getType()->isReferenceType())
        break;
      const auto *Formal = dyn_cast<ParmVarDecl>(Name);
      const Expr *Bound = !Formal ? Name->getInit()
                          : Depth > Work.Calls.size()
                              ? argumentFor(Place.Calls[--Depth], *Formal)
                              : nullptr;
      Use = Bound ? Bound->IgnoreParenImpCasts() : Use;
    }
    return Use;
  }

  /// Whether \p Place happens whenever the body gets to its call.
  bool isCertainInCallees(const Access &Place) const {
    for (size_t Depth = Work.Calls.size(); Depth < Place.Calls.size();
         ++Depth) {
      const FunctionDecl *Callee = calleeOf(Place.Calls[Depth]);
      if (!Callee || !alwaysEvaluates(Callee->getBody(), [&](const Stmt *Node) {
            return Node == siteAt(Place, Depth + 1);
          }))
        return false;
    }
    return true;
  }

  Error collectUses(StreamPlan &Array) {
    for (const Access *Place : Array.Facts->Accesses) {
      const Expr *Use = lvalueOf(*Place);
      // In `a = x[i] = b`, the store has all that there is to say of `x[i]`.
      if (Place->Kind == AccessKind::Load && targetOf(Use) &&
          llvm::is_contained(Array.Uses, targetOf(Use)))
        continue;
      if (!isInside(Shape.Body, Use, Syntax))
        return refuse(Work.siteOf(*Place),
                      Place->Calls == Work.Calls
                          ? "this access is outside the test of the index"
                          : "the array is accessed inside this call");
      StringRef Hint = hintOf(Use);
      if (!Place->Address.Casts.empty() &&
          !Place->Address.Casts.back()->GivesType)
        return refuse(Use, "the array is already accessed through a cast; cast "
                           "to a 16-byte type instead");
      const auto *Unary = dyn_cast<UnaryOperator>(Use);
      if (Hint.empty() && !isa<ArraySubscriptExpr>(Use) &&
          !(Unary && Unary->getOpcode() == UO_Deref))
        return refuse(Use, describeOtherUse(Use));
      if (!ASTContext::hasSameUnqualifiedType(
              Place->Type, Array.Facts->Accesses.front()->Type))
        return refuse(Place->Expression, "the array is accessed as two types");
      bool IsStore = Place->Kind == AccessKind::Store;
      bool &Seen = IsStore ? Array.Stores : Array.Loads;
      StringRef &Kept = IsStore ? Array.StoreHint : Array.LoadHint;
      if (Seen && Kept != Hint)
        return refuse(Use, "the array is accessed with different cache hints");
      Seen = true;
      Kept = Hint;
      Array.Mutable |=
          IsStore || (Hint.empty() && Syntax.useOf(Use) != cudatidy::Use::Read);
      Array.IsLent |= Use != Place->Expression->IgnoreParenImpCasts();
      const size_t Number = llvm::find(Array.Uses, Use) - Array.Uses.begin();
      if (Number == Array.Uses.size()) {
        Array.Uses.push_back(Use);
        Array.Touches.emplace_back();
        if (Rewrite.isRun())
          Array.Lanes.push_back(
              (Place->Address.Value - Array.Facts->Start).constantPart() /
              Place->Bytes);
      }
      // Binding a reference does not show that its element exists.
      if (!isCertainInCallees(*Place))
        continue;
      Array.Touches[Number].push_back(Work.siteOf(*Place));
      if (IsStore && Place->Calls == Work.Calls &&
          targetOf(Syntax.parent(Use)) == Use)
        Array.Assignments.push_back(Syntax.parent(Use));
    }
    return Error::success();
  }

  /// Packs are used only where the outline's InnerTest holds for all elements.
  bool alwaysTouches(ArrayRef<const Stmt *> Code,
                     const Statements &Touches) const {
    const Term Holds = valueOf(*Work.Kernel, Shape.InnerTest);
    return alwaysEvaluates(Code, [&](const Stmt *Node) {
      auto [Test, Then] = branchesOf(Node);
      return llvm::is_contained(Touches, Node) ||
             (Holds && valueOf(*Work.Kernel, Test) == Holds &&
              Source.isSpelledAlike(Test, Shape.InnerTest) &&
              alwaysTouches(Then, Touches));
    });
  }

  /// A pack is stored whole. If a launch can switch all stores off, other teams
  /// may be reading the same elements.
  bool mayOnlyBeRead(const StreamPlan &Array) const {
    const Access &First = *Array.Facts->Accesses.front();
    auto IsSwitch = [&](Term Holds) {
      return !llvm::is_contained(First.Guard, Holds) &&
             llvm::all_of(Holds.symbols(), [](Term Symbol) {
               return isKind(Symbol, SymbolKind::Input) ||
                      isKind(Symbol, SymbolKind::Base);
             });
    };
    Conditions Switches;
    for (const Access *Place : Array.Facts->Accesses) {
      if (Place->Kind != AccessKind::Store)
        continue;
      const auto Switch = llvm::find_if(Place->Guard, IsSwitch);
      if (Switch == Place->Guard.end() ||
          llvm::is_contained(Switches, logicalNot(*Switch)))
        return false;
      Switches.push_back(*Switch);
    }
    return !Rewrite.isRun();
  }

  /// The invariant test of the one branch that holds all uses of \p Array and
  /// always makes one, if every element comes to that test.
  Addend findSwitch(const StreamPlan &Array, const Statements &Touches) const {
    const Stmt *Branch = Array.Uses.front();
    for (; isInside(Shape.Body, Syntax.parent(Branch), Syntax);
         Branch = Syntax.parent(Branch)) {
      const Stmt *Choice = Syntax.parent(Branch);
      const auto [Test, Then] = branchesOf(Choice);
      const auto *If = dyn_cast<IfStmt>(Choice);
      if (Test && Test != Branch &&
          !(If && (If->getInit() || If->getConditionVariable())) &&
          isInvariant(Test, Shape, Syntax) && Source.hasText(Test) &&
          alwaysTouches(Branch, Touches) && alwaysTouches(Shape.Body, {Test}) &&
          llvm::all_of(
              Array.Uses,
              [&](const Expr *Use) { return Syntax.encloses(Branch, Use); }) &&
          (!Array.Stores ||
           llvm::all_of(Array.Facts->Accesses, [&](const Access *Place) {
             return Place->Guard == Array.Facts->Accesses.front()->Guard;
           })))
        return {Test, Branch != Then};
    }
    return {nullptr};
  }

  /// Whether each use is the left side of a plain `=`, with a value on its
  /// right.
  bool isOnlyAssigned(const StreamPlan &Array) const {
    return !Array.Loads && llvm::all_of(Array.Uses, [&](const Expr *Use) {
      const Stmt *Set = Syntax.parent(Use);
      while (isa<ParenExpr, ImplicitCastExpr>(Set))
        Set = Syntax.parent(Set);
      const auto *Plain = dyn_cast<BinaryOperator>(Set);
      const auto *Call = dyn_cast<CXXOperatorCallExpr>(Set);
      const Expr *Value = targetOf(Set) != Use ? nullptr
                          : Plain              ? Plain->getRHS()
                                               : Call->getArg(1);
      if (!Value || Value->IgnoreParenImpCasts()->refersToBitField() ||
          !Source.hasText(Value))
        return false;
      return !StringRef(Source.text(Value)).starts_with("{");
    });
  }

  /// A pack may hold only elements that were accessed before: the others need
  /// not exist.
  Error decidePacking(StreamPlan &Array) {
    Statements Touches;
    for (const Statements &OfUse : Array.Touches)
      llvm::append_range(Touches, OfUse);
    Array.Packed = Rewrite.isRun() || alwaysTouches(Shape.Body, Touches);
    if (Array.Packed &&
        (!Array.Stores || alwaysTouches(Shape.Body, Array.Assignments) ||
         !mayOnlyBeRead(Array)))
      return Error::success();
    if (!Rewrite.isRun() && !Array.IsLent && Array.LoadHint.empty() &&
        Array.StoreHint.empty()) {
      Array.Given = findSwitch(Array, Touches);
      Array.Accessed = Array.Given.Value       ? Presence::Optional
                       : isOnlyAssigned(Array) ? Presence::Some
                                               : Presence::All;
      Array.Packed = Array.Accessed != Presence::All;
      if (Array.Packed)
        return Error::success();
    }
    if (!Array.Stores)
      return Error::success();
    return refuse(Array.Uses.front(),
                  "only some elements of '" +
                      baseOf(Array.Facts->Start).symbol()->Name +
                      "' are written");
  }

  /// The address of \p Use, if it starts from a pointer and all parts have
  /// text.
  std::optional<IndexSum> splitAddress(const Expr *Use,
                                       const StreamPlan &Array) const {
    std::optional<IndexSum> Sum =
        splitOffIndex(placeOf(Use), Shape, Syntax, Array.Facts->Increment);
    auto HasText = [&](Addend Part) { return Source.hasText(Part.Value); };
    if (!Sum || Sum->Exact.empty() ||
        Sum->Exact.front().Value->getType()->isIntegralOrEnumerationType() ||
        !llvm::all_of(llvm::concat<Addend>(Sum->Exact, Sum->Wrapped), HasText))
      return std::nullopt;
    // The helper adds no offset to an increment's product.
    if (Sum->Spaced && (!Source.hasText(Sum->Increment) ||
                        (Sum->Exact.size() > 1 && !startsAtZero(Rewrite))))
      return std::nullopt;
    return Sum;
  }

  /// An array that is updated may also be read through a pointer to const.
  static bool serves(const StreamPlan &Array, const IndexSum &Sum) {
    QualType Pointer = Sum.Exact.front().Value->getType();
    return !Array.Mutable || !Pointer->isPointerType() ||
           !Pointer->getPointeeType().isConstQualified();
  }

  std::optional<ElementType> takeAddress(StreamPlan &Array,
                                         const IndexSum &Sum) {
    Array.Root = rootOf(Sum.Exact.front().Value);
    Array.Address = Sum;
    return spellPointee(*Sum.Exact.front().Value, Source);
  }

  /// The uses of a run may differ only in numbers, which no build can change.
  std::optional<ElementType> takeRunAddress(StreamPlan &Array) {
    auto IsNumber = [](Addend Part) {
      return isa<IntegerLiteral>(Part.Value) &&
             Part.Value->getBeginLoc().isFileID();
    };
    std::optional<IndexSum> First;
    std::string Shared;
    for (auto [Use, Lane] : llvm::zip_equal(Array.Uses, Array.Lanes)) {
      std::optional<IndexSum> Sum = splitAddress(Use, Array);
      if (!Sum)
        return std::nullopt;
      const auto *Element = dyn_cast<ArraySubscriptExpr>(Use);
      const bool IsNamed = Element && Source.hasText(Element) &&
                           isInvariant(Element->getBase(), Shape, Syntax) &&
                           isInvariant(Element->getIdx(), Shape, Syntax);
      if (Lane == 0 && serves(Array, *Sum) && (IsNamed || !Sum->Wraps)) {
        First = Sum;
        Array.FirstElement = IsNamed ? Element : nullptr;
      }
      llvm::append_range(Sum->Exact, Sum->Wrapped);
      llvm::erase_if(Sum->Exact, IsNumber);
      const std::string Text = spellSum(Sum->Exact, Source);
      if (!Shared.empty() && Shared != Text)
        return std::nullopt;
      Shared = Text;
    }
    return First ? takeAddress(Array, *First) : std::nullopt;
  }

  std::optional<ElementType> takeWrappingAddress(StreamPlan &Array) {
    const Expr *Pointer = planWrapping(Array, Rewrite);
    if (!Pointer)
      return std::nullopt;
    Array.Root = rootOf(Pointer);
    Array.Wraps = true;
    return spellElement(*Array.Uses.front(), Source);
  }

  /// For an index that is split by `/` and `%` and put together again.
  std::optional<ElementType> takeParameter(StreamPlan &Array) {
    for (const Parameter &Formal : Work.Kernel->Parameters) {
      const ParmVarDecl *Pointer = Formal.Declaration;
      if (Formal.Symbol != Array.Facts->Start || !Shape.Origin.empty() ||
          Work.Kind == SweepKind::Serial || !Work.Calls.empty() ||
          !Pointer->getType()->isPointerType() ||
          Syntax.findChange(Syntax.body(), Pointer) ||
          llvm::none_of(
              Array.Uses,
              [&](const Expr *Use) { return rootOf(Use) == Pointer; }) ||
          !ASTContext::hasSameUnqualifiedType(
              Pointer->getType()->getPointeeType(),
              Array.Facts->Accesses.front()->Type))
        continue;
      Array.Root = Pointer;
      return spellPointee(*Pointer, Source);
    }
    return std::nullopt;
  }

  std::optional<ElementType> takeAnyAddress(StreamPlan &Array) {
    if (Rewrite.isRun())
      return takeRunAddress(Array);
    if (!Array.Wraps) {
      for (const Expr *Use : Array.Uses)
        if (std::optional<IndexSum> Sum = splitAddress(Use, Array);
            Sum && serves(Array, *Sum))
          return takeAddress(Array, *Sum);
      if (Array.Facts->Increment)
        return std::nullopt;
      if (std::optional<ElementType> Type = takeParameter(Array))
        return Type;
    }
    return takeWrappingAddress(Array);
  }

  Error findAddress(StreamPlan &Array) {
    if (!Array.Packed)
      return Error::success();
    std::optional<ElementType> Type = takeAnyAddress(Array);
    if (!Type && !Array.Stores &&
        (Array.Facts->Wraps || Array.Facts->Increment ||
         Array.Accessed == Presence::Optional)) {
      // It is gathered instead.
      Array.Packed = false;
      return Error::success();
    }
    if (!Type || !Array.Root)
      return refuse(Array.Uses.front(),
                    Array.Root ? "the type of this element is not spelled out"
                               : "this address is not written as a pointer "
                                 "plus the index");
    Array.Type = *Type;
    Array.Type.Bytes = Array.Facts->ElementBytes;
    return Error::success();
  }

  /// A sum that wraps around does so between runs, if it starts at a multiple
  /// of their length.
  bool wrapsInsideRun(const IndexSum &Sum, unsigned Lane) const {
    const Term Value = valueOf(*Work.Kernel, Sum.Wraps);
    const auto Length =
        static_cast<int64_t>(llvm::PowerOf2Ceil(lanesOf(Rewrite)));
    return Sum.Wraps &&
           (!Value ||
            !floorMod(Value - Lane, Value.pool().constant(Length)).is(0));
  }

  bool wrapsAlike(const IndexSum &Left, const IndexSum &Right) const {
    if (Left.Spaced || Right.Spaced)
      return Left.Spaced && Right.Spaced &&
             ASTContext::hasSameUnqualifiedType(Left.Spaced->getType(),
                                                Right.Spaced->getType());
    if (!Left.Wraps || !Right.Wraps)
      return Left.Wraps == Right.Wraps;
    return ASTContext::hasSameUnqualifiedType(Left.Wraps->getType(),
                                              Right.Wraps->getType()) &&
           valueOf(*Work.Kernel, Left.Wraps) ==
               valueOf(*Work.Kernel, Right.Wraps);
  }

  /// Whether finding \p Place, an element or its address, has no effect.
  bool onlyComputes(const Expr *Place) const {
    Place = Place->IgnoreParens();
    const auto *Unary = dyn_cast<UnaryOperator>(Place);
    if (Unary ? Unary->isIncrementDecrementOp()
              : !isa<ArraySubscriptExpr>(Place))
      return isPure(Place, Shape, Syntax);
    return llvm::all_of(Place->children(), [&](const Stmt *Part) {
      const auto *Operand = cast<Expr>(Part);
      return Operand->isLValue() ? onlyComputes(Operand)
                                 : isPure(Operand, Shape, Syntax);
    });
  }

  /// Whether the model's value of \p Place is the machine's in every build: it
  /// names nothing that may switch, and drops no bits of what may have wrapped.
  bool isAsModelled(const Expr *Place) const {
    auto IsExact = [&](const Expr *Dividend) {
      const Term Value = valueOf(*Work.Kernel, Dividend);
      return isInvariant(Dividend, Shape, Syntax) ||
             (Value && llvm::all_of(Value.summands(), [&](const Summand &Part) {
                return Part.Coefficient < 0 || Part.Coefficient == 1 ||
                       !mentionsIndex(Part.Monomial);
              }));
    };
    return !Builds(Rewrite.Unit.context(), Place->getExprLoc())
                .findSwitched(Place) &&
           !findNode(Place, [&](const Stmt *Node) {
             if (const auto *Name = dyn_cast<DeclRefExpr>(Node)) {
               const Expr *Definition = definitionOf(Name, Shape, Syntax);
               return Definition != Name && !isAsModelled(Definition);
             }
             const auto *Binary = dyn_cast<BinaryOperator>(Node);
             return Binary &&
                    llvm::is_contained({BO_Div, BO_Rem, BO_Shr},
                                       Binary->getOpcode()) &&
                    !IsExact(Binary->getLHS());
           });
  }

  /// Whether the text that the address is taken from stands for \p Sum too.
  bool isSpelledAsAddress(const IndexSum &Sum, const StreamPlan &Array) const {
    return !Sum.Exact.empty() &&
           (Rewrite.isRun() || (spellSum(Sum.Exact, Source) ==
                                    spellSum(Array.Address.Exact, Source) &&
                                spellSum(Sum.Wrapped, Source) ==
                                    spellSum(Array.Address.Wrapped, Source)));
  }

  /// The model has the uses at one address, but its integers never wrap around,
  /// and it does not show what else they do.
  Error checkUsesAgree(StreamPlan &Array) {
    if (!Array.Packed || Array.Wraps)
      return Error::success();
    for (auto [Number, Use] : llvm::enumerate(Array.Uses)) {
      if (!onlyComputes(placeOf(Use)))
        return refuse(Use, "this subscript does more than compute an index");
      const IndexSum Sum = splitAddress(Use, Array).value_or(IndexSum());
      if (Rewrite.isRun() ? wrapsInsideRun(Sum, Array.Lanes[Number])
                          : !wrapsAlike(Sum, Array.Address))
        return refuse(Use, "this subscript may wrap around where the array's "
                           "others do not; compute them all in a signed type");
      if (!isSpelledAsAddress(Sum, Array) && !isAsModelled(placeOf(Use)))
        return refuse(
            Use, "this subscript may have another value where it wraps around, "
                 "or in another build; write it as the index plus an offset");
      if (!Rewrite.isRun() && Sum.Wraps &&
          !absorbsIndex(Sum.Wraps->getType(), Shape))
        return refuse(Use, "the index is converted to a type that cannot hold "
                           "all its values; give the subscript the index's "
                           "type");
    }
    return Error::success();
  }

  Draft &Rewrite;
  const Sweep &Work;
  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  SourceText &Source;
};

} // namespace

Error planStreams(Draft &Rewrite) { return StreamPlanner(Rewrite).run(); }

} // namespace cudatidy
