// Decides how each stream is loaded, stored and kept apart from the others.

#include "fixits/vectorize/Plan.h"
#include "clang/AST/ASTContext.h"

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
    for (const Stream &Array : Work.Streams) {
      StreamPlan &Planned = Rewrite.Streams.emplace_back();
      Planned.Facts = &Array;
      for (auto Step :
           {&StreamPlanner::collectUses, &StreamPlanner::findPointer,
            &StreamPlanner::decidePacking})
        if (Error Failure = (this->*Step)(Planned))
          return Failure;
    }
    if (widestStreams(Rewrite).empty())
      return refuse(Rewrite.Streams.front().Uses.front(),
                    "some elements are not accessed");
    dropUnneeded();
    Rewrite.PassesIndex = findLiveMention(Shape.Index);
    for (auto Step : {&StreamPlanner::checkOtherRoutes,
                      &StreamPlanner::separate, &StreamPlanner::checkHints})
      if (Error Failure = (this->*Step)())
        return Failure;
    return Error::success();
  }

private:
  bool isInBody(const Stmt *Node) const {
    return llvm::any_of(Shape.Body, [&](const Stmt *Statement) {
      return Syntax.encloses(Statement, Node);
    });
  }

  Error collectUses(StreamPlan &Array) {
    for (const Access *Place : Array.Facts->Accesses) {
      const Expr *Use = Place->Expression->IgnoreParenImpCasts();
      if (!isInBody(Use))
        return refuse(Place->Calls.empty() ? Use : Place->Calls.back(),
                      Place->Calls.empty()
                          ? "this access is outside the test of the index"
                          : "the array is accessed inside this call");
      StringRef Hint = hintOf(Use);
      if (Hint.empty() && !isa<ArraySubscriptExpr, UnaryOperator>(Use))
        return refuse(Use, "the element is reached through a reference");
      bool IsStore = Place->Kind == AccessKind::Store;
      bool &Seen = IsStore ? Array.Stores : Array.Loads;
      StringRef &Kept = IsStore ? Array.StoreHint : Array.LoadHint;
      if (Seen && Kept != Hint)
        return refuse(Use, "the array is accessed with different cache hints");
      Seen = true;
      Kept = Hint;
      if (!llvm::is_contained(Array.Uses, Use))
        Array.Uses.push_back(Use);
    }
    return Error::success();
  }

  std::optional<ElementType> splitPointer(StreamPlan &Array, const Expr *Use) {
    std::optional<Addends> Parts = splitOffIndex(placeOf(Use), Shape, Syntax);
    if (!Parts)
      return std::nullopt;
    auto *Pointer = llvm::find_if(*Parts, [](Addend Part) {
      return !Part.Value->getType()->isIntegralOrEnumerationType();
    });
    if (Pointer == Parts->end() || llvm::any_of(*Parts, [&](Addend Part) {
          return !Source.find(Part.Value->getSourceRange());
        }))
      return std::nullopt;
    std::rotate(Parts->begin(), Pointer, std::next(Pointer));
    Array.Root = rootOf(Parts->front().Value);
    Array.Pointer = spellSum(*Parts, Source);
    return spellPointee(*Parts->front().Value, Source);
  }

  /// For an index that is split by `/` and `%` and put together again.
  std::optional<ElementType> takeParameter(StreamPlan &Array) {
    for (const Parameter &Formal : Work.Kernel->Parameters) {
      const ParmVarDecl *Pointer = Formal.Declaration;
      if (Formal.Symbol != Array.Facts->Start || !Shape.Origin.empty() ||
          Work.Kind == SweepKind::Serial ||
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

  Error findPointer(StreamPlan &Array) {
    std::optional<ElementType> Type;
    for (const Expr *Use : Array.Uses)
      Type = Type ? Type : splitPointer(Array, Use);
    Type = Type ? Type : takeParameter(Array);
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

  /// A pack may hold only elements that were accessed before: the others need
  /// not exist.
  Error decidePacking(StreamPlan &Array) {
    Array.Packed = alwaysEvaluates(Shape.Body, [&](const Stmt *Node) {
      return llvm::is_contained(Array.Uses, Node);
    });
    if (!Array.Packed && Array.Stores)
      return refuse(Array.Uses.front(), "only some elements of '" +
                                            Array.Root->getName() +
                                            "' are written");
    if (Array.Packed)
      for (const Expr *Use : Array.Uses)
        Gone.push_back(placeOf(Use));
    return Error::success();
  }

  /// A mention of \p Variable that the rewritten body keeps, or null.
  const Stmt *findLiveMention(const ValueDecl *Variable) const {
    auto IsLive = [&](const Stmt *Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(Node);
      const auto *Member = dyn_cast<MemberExpr>(Node);
      return ((Name && Name->getDecl() == Variable) ||
              (Member && Member->getMemberDecl() == Variable)) &&
             llvm::none_of(Gone, [&](const Stmt *Replaced) {
               return Syntax.encloses(Replaced, Node);
             });
    };
    for (const Stmt *Statement : Shape.Body)
      if (const Stmt *Found = findNode(Statement, IsLive))
        return Found;
    return nullptr;
  }

  void dropUnneeded() {
    auto LostItsUses = [&](const Decl *Declared) {
      const auto *Variable = cast<VarDecl>(Declared);
      return Variable->isReferenced() && !findLiveMention(Variable) &&
             !Variable->isUsableInConstantExpressions(
                 Variable->getASTContext());
    };
    for (const Stmt *Statement : llvm::reverse(Shape.Body)) {
      if (!isPureDeclaration(Statement, Syntax) ||
          !llvm::all_of(cast<DeclStmt>(Statement)->decls(), LostItsUses))
        continue;
      Rewrite.Unneeded.push_back(Statement);
      Gone.push_back(Statement);
    }
  }

  /// Memory lags behind a pack, so nothing else may look at a written stream.
  Error checkOtherRoutes() {
    for (const StreamPlan &Array : Rewrite.Streams) {
      if (!Array.Stores)
        continue;
      const Stmt *Route = findLiveMention(Array.Root);
      for (const Access *Operand : Work.Operands)
        if (Term Base = baseOf(Operand->Address.Value);
            !Base || Base == baseOf(Array.Facts->Start))
          Route = Operand->Expression;
      if (Route)
        return refuse(Route, "'" + Array.Root->getName() +
                                 "' is written, and may also be reached here");
    }
    return Error::success();
  }

  /// Whether an element of \p Read can be loaded after one of \p Written is
  /// stored.
  bool readsLate(const StreamPlan &Written, const StreamPlan &Read) const {
    size_t OwnLoops = llvm::count_if(
        Written.Facts->Accesses.front()->Loops, [&](unsigned Index) {
          return Work.Iteration && &Work.Kernel->Loops[Index] <= Work.Iteration;
        });
    for (const Access *Store : Written.Facts->Accesses)
      for (const Access *Load : Read.Facts->Accesses)
        if (Store->Kind == AccessKind::Store &&
            (Store->Loops.size() > OwnLoops ||
             (Store < Load && !areExclusive(*Store, *Load))))
          return true;
    return false;
  }

  static bool isRestricted(const StreamPlan &Array) {
    const ValueDecl *Base = baseOf(Array.Facts->Start).symbol()->Declaration;
    return Base && Base->getType().isRestrictQualified();
  }

  Error separate() {
    for (auto [W, Written] : llvm::enumerate(Rewrite.Streams))
      for (auto [O, Other] : llvm::enumerate(Rewrite.Streams)) {
        if (!Written.Stores || W == O || (Other.Stores && O < W))
          continue;
        bool Ordered = Other.Stores || readsLate(Written, Other);
        if (Ordered && (isHinted(Written) || isHinted(Other)))
          return refuse(Other.Uses.back(), "an access with a cache hint would "
                                           "change places with this one");
        // Code does run in place against its own `__restrict__`, so that alone
        // does not excuse an order that matters.
        if (!Ordered && (isRestricted(Written) || isRestricted(Other)) &&
            baseOf(Written.Facts->Start) != baseOf(Other.Facts->Start))
          continue;
        Rewrite.Separations.push_back(
            {static_cast<unsigned>(W), static_cast<unsigned>(O),
             !Ordered && Written.Type.Spelling == Other.Type.Spelling});
      }
    return Error::success();
  }

  static bool isHinted(const StreamPlan &Array) {
    return Array.Packed && !(Array.LoadHint.empty() && Array.StoreHint.empty());
  }

  /// The hinted intrinsics take vectors of 16 bytes, not packs of any size.
  Error checkHints() {
    SmallVector<const StreamPlan *, 2> Widest = widestStreams(Rewrite);
    for (const StreamPlan &Array : Rewrite.Streams)
      if (isHinted(Array) &&
          (Widest.size() > 1 || Array.Type.Bytes != Widest.front()->Type.Bytes))
        return refuse(Array.Uses.front(), "this cache hint cannot be kept "
                                          "beside elements of another size");
    return Error::success();
  }

  Plan &Rewrite;
  const Sweep &Work;
  const Outline &Shape;
  const FunctionSyntax &Syntax;
  SourceText &Source;
  /// The nodes of the body that the rewrite removes.
  Statements Gone;
};

} // namespace

Error planStreams(Plan &Rewrite, const FunctionSyntax &Syntax,
                  SourceText &Source) {
  return StreamPlanner(Rewrite, Syntax, Source).run();
}

} // namespace cudatidy
