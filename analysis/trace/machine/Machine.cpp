#include "analysis/trace/machine/Machine.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace cudatidy {

Machine::Machine(TraceContext &Unit, TraceMode Mode, Position &Here,
                 Budget &Limits, Log &Recorded)
    : Unit(Unit), Pool(Unit.Pool), Layout(Unit.Layout), Mode(Mode),
      Symbols(Unit, Mode.OnDevice),
      Flow(Mode.InDetail, Layout, Here, Recorded.Steps),
      Contents(Unit, Mode.OnDevice, Symbols, Flow, Here.Now, Limits),
      Events(Layout, Mode.OnDevice, Contents, Flow, Here, Recorded),
      Now(Here.Now), Limits(Limits) {}

Scalar Machine::load(const Scalar &Address, QualType Type, const Expr &Site) {
  Events.recordAccess(AccessKind::Load, Address, Type, Site);
  const Scalar Value = Contents.contentOf(Address.Value, Type, &Site);
  if (const auto *Member = dyn_cast<MemberExpr>(Site.IgnoreParens());
      Member && Type->isPointerType())
    Symbols.raiseAlignment(Value,
                           Symbols.promisedAlignment(*Member->getMemberDecl()));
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

} // namespace cudatidy
