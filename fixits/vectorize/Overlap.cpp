// Keeps what the body reads apart from what it holds in packs.
//
// The helper tests that packed arrays are apart or the very same. Where each
// thread had one element, two accesses that met in different elements were a
// race, so only the order within an element is left to keep. In a loop or a run
// they need not have raced, so all else that is read must be kept apart too.

#include "fixits/vectorize/Draft.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using llvm::Error;

namespace cudatidy {
namespace {

bool areExclusive(const Access &Left, const Access &Right) {
  return Left.Loops == Right.Loops && llvm::any_of(Left.Guard, [&](Term Test) {
           return llvm::is_contained(Right.Guard, logicalNot(Test));
         });
}

/// Whether the types of two accesses allow them to meet.
bool mayAlias(const Access &Left, const Access &Right) {
  if (Left.Type.isNull() || Right.Type.isNull() || Left.Bytes == 1 ||
      Right.Bytes == 1 || !Left.Type->isBuiltinType() ||
      !Right.Type->isBuiltinType())
    return true;
  return Left.Bytes == Right.Bytes &&
         Left.Type->isIntegerType() == Right.Type->isIntegerType();
}

Term baseOfStream(const StreamPlan &Array) {
  return baseOf(Array.Facts->Start);
}

/// Whether the pointers to two regions promise that they are apart.
bool areRestricted(Term Left, Term Right) {
  return Left != Right &&
         (isRestrictedBase(Left) || (Right && isRestrictedBase(Right)));
}

class OverlapPlanner {
public:
  explicit OverlapPlanner(Draft &Rewrite)
      : Rewrite(Rewrite), Work(*Rewrite.Work), Shape(Rewrite.Shape),
        Syntax(Rewrite.Syntax) {}

  Error run() {
    for (StreamPlan &Array : Rewrite.Streams)
      for (auto Step :
           {&OverlapPlanner::checkOtherRoutes, &OverlapPlanner::separateStreams,
            &OverlapPlanner::separateOperands})
        if (Error Failure =
                Array.Packed ? (this->*Step)(Array) : Error::success())
          return Failure;
    return checkOtherStores();
  }

private:
  bool isPerThread() const { return Work.Kind == SweepKind::PerThread; }

  /// Nothing else may look at a written stream. Nor may code that is handed one
  /// element look at its neighbours.
  Error checkOtherRoutes(StreamPlan &Array) {
    if (!Array.Stores && !Array.IsLent)
      return Error::success();
    const Stmt *Route =
        Array.Stores ? findLiveMention(Array.Root, Rewrite) : nullptr;
    for (const Access *Operand : Rewrite.Operands)
      if (Term Base = baseOf(Operand->Address.Value);
          (!Base || Base == baseOfStream(Array)) &&
          (Array.Stores || Operand->Calls != Work.Calls))
        Route = Operand->Expression;
    if (!Route)
      return Error::success();
    return refuse(
        Route, "'" + Array.Root->getName() +
                   "' would be held in a pack, and may also be reached here");
  }

  /// Packs are loaded before, and stored after, all else.
  Error checkOtherStores() {
    for (const Access *Operand : Rewrite.Operands) {
      if (Operand->Kind == AccessKind::Load || !isInGlobalMemory(*Operand))
        continue;
      for (const Stream &Array : Work.Streams) {
        if (Array.has(AccessKind::Store) || Array.Accesses.back() > Operand)
          return refuse(Work.siteOf(*Operand), "this store would change places "
                                               "with the other accesses");
        // It comes before the loads of the later elements.
        if (!Rewrite.isRun() && mayAlias(*Operand, *Array.Accesses.front()) &&
            !areRestricted(baseOf(Array.Start), baseOf(Operand->Address.Value)))
          Rewrite.UntestedOverlap = Work.siteOf(*Operand);
      }
    }
    return Error::success();
  }

  /// Whether the work on one element can make \p Later after \p Store.
  bool mayFollow(const Access &Later, const Access &Store) const {
    const size_t Outer = Rewrite.isRun() ? Store.Loops.size() : 0;
    const bool Repeats = llvm::any_of(
        ArrayRef(Store.Loops).drop_front(Outer), [&](unsigned Index) {
          return !Work.Iteration || &Work.Kernel->Loops[Index] > Work.Iteration;
        });
    return Store.Kind == AccessKind::Store &&
           (Repeats || (&Store < &Later && !areExclusive(Store, Later)));
  }

  /// Whether an element of \p Read can be loaded after that of \p Written is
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

  /// Packs keep the order of streams that are each stored once, and not loaded.
  bool areSingleStores(const StreamPlan &Left, const StreamPlan &Right) const {
    return !Rewrite.isRun() && !Left.Loads && !Right.Loads &&
           Left.Facts->Accesses.size() == 1 &&
           Right.Facts->Accesses.size() == 1;
  }

  /// Of streams that wrap, the helper compares only the packs of one element.
  Error separateStreams(StreamPlan &Written) {
    if (!Written.Stores)
      return Error::success();
    // Two of its own rows may be the same memory.
    if (Written.Wraps && !isPerThread())
      Rewrite.UntestedOverlap = Written.Uses.front();
    for (const StreamPlan &Other : Rewrite.Streams) {
      if (&Other == &Written || !Other.Packed)
        continue;
      const bool Ordered = Other.Stores ? !areSingleStores(Written, Other)
                                        : readsLate(Written, Other);
      // Code does run in place against its own `__restrict__`.
      Rewrite.NeedsDistinctArrays |= Ordered;
      if ((Written.Wraps || Other.Wraps) && !isPerThread() &&
          !areRestricted(baseOfStream(Written), baseOfStream(Other)))
        Rewrite.UntestedOverlap = Other.Uses.back();
    }
    return Error::success();
  }

  bool isNeverNegative(const Expr *Value) const {
    if (Value->getType()->isUnsignedIntegerType())
      return true;
    Value = definitionOf(Value, Shape, Syntax)->IgnoreParenImpCasts();
    const auto *Division = dyn_cast<BinaryOperator>(Value);
    if (Division && llvm::is_contained({BO_Div, BO_Rem}, Division->getOpcode()))
      return isNeverNegative(Division->getLHS());
    // The helper packs no negative index.
    return isIndexAt(Value, Shape, Syntax);
  }

  /// The memory that \p Operand reads, if it can be named in front of the body.
  std::optional<Exclusion> reachOf(const Access &Operand) const {
    const Expr *Use = Operand.Expression->IgnoreParenImpCasts();
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Use);
    const auto *Target = dyn_cast<UnaryOperator>(Use);
    if (Operand.Calls != Work.Calls || !Rewrite.Source.hasText(Use))
      return std::nullopt;
    if (Target && Target->getOpcode() == UO_Deref &&
        isInvariant(Target->getSubExpr(), Shape, Syntax))
      return Exclusion{Exclusion::One,
                       {{Target->getSubExpr()->IgnoreParenImpCasts()}}};
    if (!Element || !isInvariant(Element->getBase(), Shape, Syntax))
      return std::nullopt;
    const Addends Table{{Element->getBase()->IgnoreParenImpCasts()}};
    if (isInvariant(Element->getIdx(), Shape, Syntax))
      return Exclusion{Exclusion::One,
                       {Table.front(), {Element->getIdx()->IgnoreImpCasts()}}};
    if (Rewrite.isRun())
      return std::nullopt;
    if (std::optional<IndexSum> Sum = splitOffIndex(Use, Shape, Syntax);
        Sum && !Sum->Wraps)
      return Exclusion{Exclusion::All, Sum->Exact};
    const auto *Division = dyn_cast<BinaryOperator>(
        definitionOf(Element->getIdx(), Shape, Syntax)->IgnoreParenImpCasts());
    if (!Division || !isInvariant(Division->getRHS(), Shape, Syntax))
      return std::nullopt;
    if (Division->getOpcode() == BO_Rem && isNeverNegative(Division->getLHS()))
      return Exclusion{Exclusion::Divisor, Table, Division->getRHS()};
    if (Division->getOpcode() == BO_Div &&
        isIndexAt(Division->getLHS(), Shape, Syntax))
      return Exclusion{Exclusion::Rows, Table, Division->getRHS()};
    return std::nullopt;
  }

  /// Whether \p Operand may read an element that \p Written holds in a pack, in
  /// a program that had no race.
  bool mayMeet(const Access &Operand, const StreamPlan &Written) const {
    const Term Base = baseOf(Operand.Address.Value);
    // A variable is no array that a pointer from outside could lead into.
    const bool IsVariable = Base &&
                            Base.symbol()->Memory.Where == Storage::Global &&
                            variableOf(Operand.Expression);
    if (!isInGlobalMemory(Operand) || IsVariable ||
        areRestricted(baseOfStream(Written), Base))
      return false;
    return llvm::any_of(Written.Facts->Accesses, [&](const Access *Store) {
      return mayAlias(Operand, *Store) &&
             (!isPerThread() ||
              (Work.gathers(Operand) && mayFollow(Operand, *Store)));
    });
  }

  Error separateOperands(StreamPlan &Written) {
    for (const Access *Operand : Rewrite.Operands) {
      if (!Written.Stores || !mayMeet(*Operand, Written))
        continue;
      const bool HasEnd = Rewrite.isRun() || Shape.End;
      std::optional<Exclusion> Reach = reachOf(*Operand);
      if (Reach && !Written.Wraps && HasEnd)
        Written.Exclusions.push_back(*Reach);
      else if (Work.gathers(*Operand) &&
               llvm::any_of(Written.Facts->Accesses, [&](const Access *Store) {
                 return mayFollow(*Operand, *Store);
               }))
        return refuse(Work.siteOf(*Operand), "this may read the element of '" +
                                                 Written.Root->getName() +
                                                 "' that was just written");
      else
        Rewrite.UntestedOverlap = Work.siteOf(*Operand);
    }
    return Error::success();
  }

  Draft &Rewrite;
  const Sweep &Work;
  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
};

} // namespace

Error planOverlap(Draft &Rewrite) { return OverlapPlanner(Rewrite).run(); }

Error checkLoans(Draft &Rewrite) {
  for (const StreamPlan &Array : Rewrite.Streams) {
    auto IsLoan = [&](const Expr *Value) {
      const VarDecl *Name = variableOf(Value);
      return Name && Name->getType()->isReferenceType() &&
             ASTContext::hasSameUnqualifiedType(
                 Name->getType().getNonReferenceType(),
                 Array.Facts->Accesses.front()->Type);
    };
    auto TakesAddress = [&](const Stmt *Node) {
      if (const auto *Unary = dyn_cast<UnaryOperator>(Node))
        return Unary->getOpcode() == UO_AddrOf && IsLoan(Unary->getSubExpr());
      if (const auto *Cast = dyn_cast<CastExpr>(Node))
        return Cast->getCastKind() == CK_LValueBitCast &&
               IsLoan(Cast->getSubExpr());
      return libraryCallee(Node).contains("addressof");
    };
    if (Array.Packed && Array.IsLent)
      for (const Stmt *Statement : Rewrite.Shape.Body)
        if (const Stmt *Taken = findCalledNode(Statement, TakesAddress))
          return refuse(Taken, "this may take the address of an element, which "
                               "would be one in a pack");
  }
  return Error::success();
}

Error checkOverlapIsTested(Draft &Rewrite) {
  if (!Rewrite.UntestedOverlap)
    return Error::success();
  return refuse(Rewrite.UntestedOverlap,
                "nothing shows that this access stays clear of the thread's "
                "other elements, as '__restrict__' on the pointers would");
}

} // namespace cudatidy
