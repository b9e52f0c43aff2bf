// Decides how each stream is loaded, stored and kept apart from the others.

#include "fixits/vectorize/Plan.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {
namespace {

StringRef hintOf(const Expr *Use) {
  static constexpr llvm::StringLiteral Hints[] = {"__ldg",  "__ldca", "__ldcg",
                                                  "__ldcs", "__ldlu", "__stwb",
                                                  "__stcg", "__stcs", "__stwt"};
  StringRef Name = libraryCallee(Use);
  return llvm::is_contained(Hints, Name) ? Name : StringRef();
}

/// The part of \p Use that names the element.
const Expr *placeOf(const Expr *Use) {
  return hintOf(Use).empty() ? Use : cast<CallExpr>(Use)->getArg(0);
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
  return Root;
}

/// An index that may lead anywhere in a table, and so to other threads'
/// elements.
bool isLookUp(Term Part) {
  return Part.kind() == TermKind::Mod ||
         (Part.symbol() && (Part.symbol()->Kind == SymbolKind::Data ||
                            Part.symbol()->Kind == SymbolKind::Opaque));
}

bool areExclusive(const Access &Left, const Access &Right) {
  return Left.Loops == Right.Loops && llvm::any_of(Left.Guard, [&](Term Test) {
           return llvm::is_contained(Right.Guard, logicalNot(Test));
         });
}

class StreamPlanner {
public:
  StreamPlanner(Plan &Rewrite, const FunctionSyntax &Syntax, SourceText &Source)
      : Rewrite(Rewrite), Work(*Rewrite.Work), Shape(Rewrite.Shape),
        Syntax(Syntax), Source(Source) {}

  Error run() {
    collectOperands();
    Rewrite.PassesElements = Shape.InnerTest != nullptr;
    for (const Stream &Array : Work.Streams) {
      StreamPlan &Planned = Rewrite.Streams.emplace_back();
      Planned.Facts = &Array;
      Planned.Wraps = Array.Wraps;
      for (auto Step :
           {&StreamPlanner::collectUses, &StreamPlanner::decidePacking,
            &StreamPlanner::findPointer})
        if (Error Failure = (this->*Step)(Planned))
          return Failure;
      if (Planned.Packed)
        for (const Expr *Use : Planned.Uses)
          Gone.push_back(placeOf(Use));
    }
    if (widestStreams(Rewrite).empty())
      return refuse(Rewrite.Streams.front().Uses.front(),
                    "some elements are not accessed");
    dropUnneeded();
    Rewrite.PassesIndex = Shape.Index && findLiveMention(Shape.Index);
    for (auto Step :
         {&StreamPlanner::checkOtherRoutes, &StreamPlanner::separate,
          &StreamPlanner::excludeOperands, &StreamPlanner::checkLateGathers,
          &StreamPlanner::checkHints})
      if (Error Failure = (this->*Step)())
        return Failure;
    return Rewrite.isRun() ? planWholeRun(Rewrite, Syntax) : Error::success();
  }

private:
  bool isInBody(const Stmt *Node) const {
    return llvm::any_of(Shape.Body, [&](const Stmt *Statement) {
      return Syntax.encloses(Statement, Node);
    });
  }

  /// A run has no extent but its outline.
  void collectOperands() {
    Operands = Work.Operands;
    if (Rewrite.isRun())
      for (const Access &Place : Work.Kernel->Accesses)
        if (!Work.contains(Place) &&
            sharedDepth(Place.Calls, Work.Calls) == Work.Calls.size() &&
            isInBody(Work.siteOf(Place)))
          Operands.push_back(&Place);
  }

  /// What \p Place accesses, followed back through references.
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
    Touches.clear();
    for (const Access *Place : Array.Facts->Accesses) {
      const Expr *Use = lvalueOf(*Place);
      if (!isInBody(Use))
        return refuse(Work.siteOf(*Place),
                      Place->Calls == Work.Calls
                          ? "this access is outside the test of the index"
                          : "the array is accessed inside this call");
      StringRef Hint = hintOf(Use);
      if (!Place->Address.Casts.empty() &&
          !Place->Address.Casts.back()->GivesType)
        return refuse(Use, "the array is already accessed through a cast; cast "
                           "to a 16-byte type instead");
      if (Hint.empty() && !isa<ArraySubscriptExpr, UnaryOperator>(Use))
        return refuse(Use, "the element is not named by a subscript");
      bool IsStore = Place->Kind == AccessKind::Store;
      bool &Seen = IsStore ? Array.Stores : Array.Loads;
      StringRef &Kept = IsStore ? Array.StoreHint : Array.LoadHint;
      if (Seen && Kept != Hint)
        return refuse(Use, "the array is accessed with different cache hints");
      Seen = true;
      Kept = Hint;
      Array.Mutable |=
          IsStore || (Hint.empty() && Syntax.useOf(Use) != cudatidy::Use::Read);
      if (Use != Place->Expression->IgnoreParenImpCasts())
        Lent.push_back(Array.Facts);
      // An element that a reference is bound to exists, but may stay unwritten.
      if (!IsStore || isCertainInCallees(*Place))
        Touches.push_back(IsStore ? Work.siteOf(*Place) : Use);
      if (llvm::is_contained(Array.Uses, Use))
        continue;
      Array.Uses.push_back(Use);
      if (Rewrite.isRun())
        Array.Lanes.push_back(
            (Place->Address.Value - Array.Facts->Start).constantPart() /
            Place->Bytes);
    }
    return Error::success();
  }

  /// Packs are used only where the outline's InnerTest holds for all elements.
  bool alwaysTouches(ArrayRef<const Stmt *> Code) const {
    Term Holds = valueOf(*Work.Kernel, Shape.InnerTest);
    return alwaysEvaluates(Code, [&](const Stmt *Node) {
      auto [Test, Then] = branchesOf(Node);
      return llvm::is_contained(Touches, Node) ||
             (Holds && valueOf(*Work.Kernel, Test) == Holds &&
              alwaysTouches(Then));
    });
  }

  /// A pack may hold only elements that were accessed before: the others need
  /// not exist.
  Error decidePacking(StreamPlan &Array) {
    Array.Packed = Rewrite.isRun() || alwaysTouches(Shape.Body);
    if (Array.Packed || !Array.Stores)
      return Error::success();
    return refuse(Array.Uses.front(),
                  "only some elements of '" +
                      baseOf(Array.Facts->Start).symbol()->Name +
                      "' are written");
  }

  /// The parts of the address of \p Use, the pointer first, but for the index.
  std::optional<Addends> splitAddress(const Expr *Use) const {
    std::optional<Addends> Parts = splitOffIndex(placeOf(Use), Shape, Syntax);
    if (!Parts)
      return std::nullopt;
    auto *Pointer = llvm::find_if(*Parts, [](Addend Part) {
      return !Part.Value->getType()->isIntegralOrEnumerationType();
    });
    if (Pointer == Parts->end() || llvm::any_of(*Parts, [&](Addend Part) {
          return !Source.hasText(Part.Value);
        }))
      return std::nullopt;
    std::rotate(Parts->begin(), Pointer, std::next(Pointer));
    return Parts;
  }

  /// An array that is updated may also be read through a pointer to const.
  static bool serves(const StreamPlan &Array, const Addends &Parts) {
    QualType Pointer = Parts.front().Value->getType();
    return !Array.Mutable || !Pointer->isPointerType() ||
           !Pointer->getPointeeType().isConstQualified();
  }

  std::optional<ElementType> takePointer(StreamPlan &Array,
                                         const Addends &Parts) {
    Array.Root = rootOf(Parts.front().Value);
    Array.Pointer = spellSum(Parts, Source);
    return spellPointee(*Parts.front().Value, Source);
  }

  /// The uses of a run may differ only in numbers, which no build can change.
  std::optional<ElementType> takeRunPointer(StreamPlan &Array) {
    auto IsNumber = [](Addend Part) {
      return isa<IntegerLiteral>(Part.Value) &&
             Part.Value->getBeginLoc().isFileID();
    };
    std::optional<Addends> First;
    std::string Shared;
    for (auto [Use, Lane] : llvm::zip_equal(Array.Uses, Array.Lanes)) {
      std::optional<Addends> Parts = splitAddress(Use);
      if (!Parts)
        return std::nullopt;
      llvm::erase_if(*Parts, [&](Addend Part) {
        return IsNumber(Part) &&
               cast<IntegerLiteral>(Part.Value)->getValue() == 0;
      });
      if (Lane == 0 && serves(Array, *Parts))
        First = Parts;
      llvm::erase_if(*Parts, IsNumber);
      std::string Text = spellSum(*Parts, Source);
      llvm::erase_if(Text, llvm::isSpace);
      if (!Shared.empty() && Shared != Text)
        return std::nullopt;
      Shared = Text;
    }
    return First ? takePointer(Array, *First) : std::nullopt;
  }

  std::optional<ElementType> takeWrappingPointer(StreamPlan &Array) {
    const Expr *Use = Array.Uses.front();
    const Expr *Pointer =
        Array.Packed ? planWrapping(Use, Rewrite, Syntax, Source) : nullptr;
    if (!Pointer)
      return std::nullopt;
    Array.Root = rootOf(Pointer);
    Array.Pointer = Source.text(Pointer);
    return spellElement(*Use, Source);
  }

  /// For an index that is split by `/` and `%` and put together again.
  std::optional<ElementType> takeParameter(StreamPlan &Array) {
    for (const Parameter &Formal : Work.Kernel->Parameters) {
      const ParmVarDecl *Pointer = Formal.Declaration;
      if (Formal.Symbol != Array.Facts->Start || !Shape.Origin.empty() ||
          Work.Kind == SweepKind::Serial || !Work.Calls.empty() ||
          !Pointer->getType()->isPointerType() ||
          Syntax.findChange(Syntax.body(), Pointer) ||
          !ASTContext::hasSameUnqualifiedType(
              Pointer->getType()->getPointeeType(),
              Array.Facts->Accesses.front()->Type))
        continue;
      Array.Root = Pointer;
      Array.Pointer = Pointer->getName();
      return spellPointee(*Pointer, Source);
    }
    return std::nullopt;
  }

  std::optional<ElementType> takeAnyPointer(StreamPlan &Array) {
    if (Rewrite.isRun())
      return takeRunPointer(Array);
    if (!Array.Wraps) {
      for (const Expr *Use : Array.Uses)
        if (std::optional<Addends> Parts = splitAddress(Use);
            Parts && serves(Array, *Parts))
          return takePointer(Array, *Parts);
      if (std::optional<ElementType> Type = takeParameter(Array))
        return Type;
    }
    std::optional<ElementType> Type = takeWrappingPointer(Array);
    Array.Wraps |= Type.has_value();
    return Type;
  }

  Error findPointer(StreamPlan &Array) {
    std::optional<ElementType> Type = takeAnyPointer(Array);
    if (!Type && Array.Wraps && !Array.Stores) {
      // It is gathered instead.
      Operands.insert(Operands.end(), Array.Facts->Accesses.begin(),
                      Array.Facts->Accesses.end());
      Array.Packed = false;
      Array.Root = rootOf(Array.Uses.front());
      Array.Pointer = Array.Root ? Array.Root->getName() : "";
      Type = ElementType{};
    }
    if (!Type || !Array.Root)
      return refuse(Array.Uses.front(),
                    Array.Root ? "the type of this element is not spelled out"
                               : "this address is not written as a pointer "
                                 "plus the index");
    for (const Access *Place : Array.Facts->Accesses)
      if (!ASTContext::hasSameUnqualifiedType(
              Place->Type, Array.Facts->Accesses.front()->Type))
        return refuse(Place->Expression, "the array is accessed as two types");
    Array.Type = *Type;
    Array.Type.Bytes = Array.Facts->ElementBytes;
    return Error::success();
  }

  /// A mention of \p Variable that the rewritten body keeps, or null.
  const Stmt *findLiveMention(const ValueDecl *Variable) const {
    auto IsLive = [&](const Stmt *Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(Node);
      const auto *Member = dyn_cast<MemberExpr>(Node);
      return ((Name && Name->getDecl() == Variable) ||
              (Member && Member->getMemberDecl() == Variable)) &&
             llvm::none_of(llvm::concat<const Stmt *const>(
                               Gone, std::as_const(Rewrite.Unneeded)),
                           [&](const Stmt *Replaced) {
                             return Syntax.encloses(Replaced, Node);
                           });
    };
    for (const Stmt *Statement : Shape.Body)
      if (const Stmt *Found = findNode(Statement, IsLive))
        return Found;
    return nullptr;
  }

  /// The variables that \p Statement only declares or assigns, if it can go
  /// when they do.
  SmallVector<const VarDecl *, 2> variablesSetBy(const Stmt *Statement) const {
    if (!llvm::is_contained(Rewrite.Addressing, Statement) &&
        !isPureDeclaration(Statement, Shape, Syntax))
      return {};
    if (const auto *Set = dyn_cast<BinaryOperator>(Statement))
      return {variableOf(Set->getLHS())};
    SmallVector<const VarDecl *, 2> Variables;
    for (const Decl *Declared : cast<DeclStmt>(Statement)->decls()) {
      const auto *Variable = cast<VarDecl>(Declared);
      if (!Variable->isReferenced() ||
          Variable->isUsableInConstantExpressions(Variable->getASTContext()))
        return {};
      Variables.push_back(Variable);
    }
    return Variables;
  }

  void dropUnneeded() {
    for (const Stmt *Statement : Shape.Body)
      if (!variablesSetBy(Statement).empty())
        Rewrite.Unneeded.push_back(Statement);
    auto IsNeeded = [&](const Stmt *Statement) {
      return llvm::any_of(
          variablesSetBy(Statement),
          [&](const VarDecl *Variable) { return findLiveMention(Variable); });
    };
    for (auto *Needed = llvm::find_if(Rewrite.Unneeded, IsNeeded);
         Needed != Rewrite.Unneeded.end();
         Needed = llvm::find_if(Rewrite.Unneeded, IsNeeded))
      Rewrite.Unneeded.erase(Needed);
  }

  /// Memory lags behind a pack, so nothing else may look at a written stream.
  /// Nor may code that is handed one element look at its neighbours.
  Error checkOtherRoutes() {
    for (const StreamPlan &Array : Rewrite.Streams) {
      if (!Array.Stores && !llvm::is_contained(Lent, Array.Facts))
        continue;
      const Stmt *Route = Array.Stores ? findLiveMention(Array.Root) : nullptr;
      for (const Access *Operand : Operands)
        if (Term Base = baseOf(Operand->Address.Value);
            (!Base || Base == baseOf(Array.Facts->Start)) &&
            (Array.Stores || Operand->Calls != Work.Calls))
          Route = Operand->Expression;
      if (Route)
        return refuse(
            Route,
            "'" + Array.Root->getName() +
                "' would be held in a pack, and may also be reached here");
    }
    for (const Access *Operand : Operands)
      if (Operand->Kind != AccessKind::Load && isInGlobalMemory(*Operand) &&
          (Work.stores() ||
           llvm::any_of(Work.Streams, [&](const Stream &Array) {
             return Array.Accesses.back() > Operand;
           })))
        return refuse(Work.siteOf(*Operand), "this store would change places "
                                             "with the other accesses");
    return Error::success();
  }

  /// Whether the work on one element can make \p Load after \p Store.
  bool mayFollow(const Access &Load, const Access &Store) const {
    bool Repeats =
        !Rewrite.isRun() && llvm::any_of(Store.Loops, [&](unsigned Index) {
          return !Work.Iteration || &Work.Kernel->Loops[Index] > Work.Iteration;
        });
    return Store.Kind == AccessKind::Store &&
           (Repeats || (&Store < &Load && !areExclusive(Store, Load)));
  }

  /// A gathered operand may be the very element that was just stored, reached
  /// through another pointer.
  Error checkLateGathers() {
    for (const StreamPlan &Written : Rewrite.Streams)
      for (const Access *Operand : Operands) {
        Term Base = baseOf(Operand->Address.Value);
        if (isRestricted(Written) || (Base && isRestrictedBase(Base)) ||
            !isInGlobalMemory(*Operand) || !Work.gathers(*Operand))
          continue;
        for (const Access *Store : Written.Facts->Accesses)
          if (mayFollow(*Operand, *Store) && !Operand->Type.isNull() &&
              ASTContext::hasSameUnqualifiedType(Operand->Type, Store->Type))
            return refuse(Work.siteOf(*Operand),
                          "this may read the element of '" +
                              Written.Root->getName() +
                              "' that was just written");
      }
    return Error::success();
  }

  /// Whether an element of \p Read can be loaded after one of \p Written is
  /// stored.
  bool readsLate(const StreamPlan &Written, const StreamPlan &Read) const {
    for (const Access *Store : Written.Facts->Accesses)
      for (const Access *Load : Read.Facts->Accesses)
        if (mayFollow(*Load, *Store) &&
            (!Rewrite.isRun() || Store->Address.Value - Written.Facts->Start ==
                                     Load->Address.Value - Read.Facts->Start))
          return true;
    return false;
  }

  static bool isRestricted(const StreamPlan &Array) {
    return isRestrictedBase(baseOf(Array.Facts->Start));
  }

  /// Whether packs keep the order of two streams of one array that are each
  /// stored once, and never loaded.
  static bool areSingleStores(const StreamPlan &Left, const StreamPlan &Right) {
    return !Left.Loads && !Right.Loads && Left.Facts->Accesses.size() == 1 &&
           Right.Facts->Accesses.size() == 1;
  }

  Error separate() {
    for (auto [W, Written] : llvm::enumerate(Rewrite.Streams))
      for (auto [O, Other] : llvm::enumerate(Rewrite.Streams)) {
        if (!Written.Stores || W == O || (Other.Stores && O < W))
          continue;
        bool Ordered = Other.Stores || readsLate(Written, Other);
        Rewrite.PassesElements |= Ordered;
        bool OneArray =
            baseOf(Written.Facts->Start) == baseOf(Other.Facts->Start);
        // Code does run in place against its own `__restrict__`, so that alone
        // does not excuse an order that matters.
        if (!Ordered && !OneArray &&
            (isRestricted(Written) || isRestricted(Other)))
          continue;
        // Aligned packs are the same or apart, and two elements that met in
        // different packs were a race between their threads.
        bool Wraps = Written.Wraps || Other.Wraps;
        if (Wraps && (!Ordered || areSingleStores(Written, Other)))
          continue;
        if (Wraps && OneArray)
          return refuse(Other.Uses.back(), "this may be an element that is "
                                           "also written under another index");
        Rewrite.Separations.push_back(
            {static_cast<unsigned>(W), static_cast<unsigned>(O),
             !Ordered && Written.Type.Spelling == Other.Type.Spelling});
      }
    return Error::success();
  }

  /// A thread that has all elements to itself could count on reading what it
  /// has just written, through another pointer. For a team, that was a race.
  Error excludeOperands() {
    if (Work.Threads.Scope != TeamScope::Thread)
      return Error::success();
    for (auto [W, Written] : llvm::enumerate(Rewrite.Streams))
      for (const Access *Operand : Operands) {
        if (!Written.Stores || isRestricted(Written) ||
            !isInGlobalMemory(*Operand) || Operand->Type.isNull() ||
            !ASTContext::hasSameUnqualifiedType(
                Operand->Type, Written.Facts->Accesses.front()->Type) ||
            !dependsOnThread(Operand->Address.Value) ||
            findPart(Operand->Address.Value, isLookUp))
          continue;
        const Expr *Use = Operand->Expression->IgnoreParenImpCasts();
        const auto *Element = dyn_cast<ArraySubscriptExpr>(Use);
        if (Operand->Calls != Work.Calls || !Element ||
            !isInvariant(Element->getBase(), Shape, Syntax) ||
            !isInvariant(Element->getIdx(), Shape, Syntax))
          return refuse(Work.siteOf(*Operand),
                        "this may read an element of '" +
                            Written.Root->getName() +
                            "' that the thread has just written");
        Rewrite.Exclusions.push_back(
            {static_cast<unsigned>(W), "&" + Source.text(Use)});
      }
    return Error::success();
  }

  /// The hinted intrinsics take vectors, whose size must be known here.
  Error checkHints() {
    for (const StreamPlan &Array : Rewrite.Streams)
      if (Array.isHinted() &&
          (Rewrite.isRun() || widestStreams(Rewrite).size() > 1))
        return refuse(Array.Uses.front(), "this cache hint could not be kept");
    return Error::success();
  }

  Plan &Rewrite;
  const Sweep &Work;
  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  SourceText &Source;
  /// The nodes of the body that the rewrite removes.
  Statements Gone;
  std::vector<const Access *> Operands;
  /// The streams with an element that is bound to a reference.
  SmallVector<const Stream *, 2> Lent;
  /// The nodes that show an element of the stream at hand to exist.
  Statements Touches;
};

} // namespace

Error planStreams(Plan &Rewrite, const FunctionSyntax &Syntax,
                  SourceText &Source) {
  return StreamPlanner(Rewrite, Syntax, Source).run();
}

} // namespace cudatidy
