#include "analysis/trace/machine/Machine.h"
#include "analysis/domain/Congruence.h"
#include "analysis/domain/Logic.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace cudatidy {

Machine::Machine(TraceContext &Unit, TraceMode Mode, Position &Here,
                 Budget &Limits, Log &Recorded)
    : Unit(Unit), Pool(Unit.Pool), Layout(Unit.Layout), Mode(Mode),
      Models(Mode.IsOfProgram), Symbols(Unit, Mode.OnDevice),
      Flow(Mode.InDetail, Layout, Here, Recorded.Steps),
      Contents(Unit, Mode.OnDevice, Symbols, Flow, Here.Now, Limits, Models),
      Events(Layout, Mode.OnDevice, Contents, Flow, Here, Recorded),
      Now(Here.Now), Limits(Limits) {}

/// What \p Site names, or an element of, unless that is a local variable: those
/// are claimed where they are set.
static const ValueDecl *memberOrGlobal(const Expr &Site) {
  const Expr *Place = Site.IgnoreParens();
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Place))
    if (Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType())
      Place = Element->getBase()->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Place))
    return Member->getMemberDecl();
  const auto *Name = dyn_cast<DeclRefExpr>(Place);
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable && Variable->hasGlobalStorage() ? Variable : nullptr;
}

Scalar Machine::load(const Scalar &Address, QualType Type, const Expr &Site) {
  Events.recordAccess(AccessKind::Load, Address, Type, Site);
  const Scalar Value = Contents.contentOf(Address.Value, Type, &Site);
  if (const auto *Member = dyn_cast<MemberExpr>(Site.IgnoreParens());
      Member && Type->isPointerType())
    Symbols.raiseAlignment(Value,
                           Symbols.promisedAlignment(*Member->getMemberDecl()));
  if (const ValueDecl *Named = memberOrGlobal(Site))
    claim(Value.Value, *Named, Site.getExprLoc());
  return Value;
}

void Machine::store(const Scalar &Address, QualType Type, const Scalar &Value,
                    const Expr &Site) {
  Events.recordAccess(AccessKind::Store, Address, Type, Site);
  Contents.setContent(Address.Value, Type, Value);
}

void Machine::branch(Term Condition, llvm::function_ref<void()> IfTrue,
                     llvm::function_ref<void()> IfFalse) {
  if (Condition.constant()) {
    if (Mode.InDetail) {
      const llvm::SaveAndRestore Dead(Now, State::unreachable());
      Condition.is(0) ? IfTrue() : IfFalse();
    }
    return Condition.is(0) ? IfFalse() : IfTrue();
  }
  State Other = Now;
  Now.assume(Condition);
  IfTrue();
  std::swap(Now, Other);
  Now.assume(logicalNot(Condition));
  IfFalse();
  std::swap(Now, Other);
  Contents.join(std::move(Other));
}

void Machine::abortProgram() {
  Events.recordAbort();
  Now.Reachable = false;
}

void Machine::require(Term Condition) { Now.assume(nonZero(Condition)); }

void Machine::addClaims(Term Value, const NamedDecl &Named,
                        SourceLocation Where) {
  if (!Value || !Now.Reachable || Mode.InDetail)
    return;
  const auto *Function = dyn_cast<FunctionDecl>(&Named);
  const QualType Type =
      (Function ? Function->getReturnType() : cast<ValueDecl>(Named).getType())
          .getNonReferenceType();
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  const bool IsPointer =
      Element->isPointerType() || mentionsKind(Value, SymbolKind::Base);
  if (!IsPointer && (!Element->isIntegerType() || Element->isBooleanType()))
    return;
  for (const Assumption *Assumed : Unit.Whole.assumedOf(Named)) {
    if (Assumed->IsOfPointer != IsPointer ||
        (!Mode.OnDevice && !Models.begin()))
      continue;
    const Claim Made{Assumed, Value, Where, Now.guard()};
    Events.recordClaim(Made);
    if (!Mode.OnDevice &&
        !provedRemainder(Value, Assumed->Multiple, Made.Guard))
      Now.assume(logicalNot(Made.remainder()));
  }
}

} // namespace cudatidy
