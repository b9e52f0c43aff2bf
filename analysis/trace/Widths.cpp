// The log of the places at which an integer may not fit its 32 bits.

#include "analysis/trace/Tracer.h"

#include "analysis/domain/Logic.h"
#include "analysis/syntax/Syntax.h"

using namespace clang;

namespace cudatidy {

constexpr unsigned NarrowBits = 32;

/// The host's values matter only if the user can make them large.
static bool mayBeLarge(Term Value, TraceMode Mode) {
  return Value && !Mode.InDetail && !Mode.FormVariables &&
         Value.highest() > INT32_MAX &&
         (Mode.OnDevice
              ? !Value.constant()
              : Value.constant() || mentionsKind(Value, SymbolKind::Input));
}

void Tracer::noteWidth(WidthRole Role, Term Value, const Expr &Node) {
  if (!Now.Reachable || !mayBeLarge(Value, Run.Mode))
    return;
  const IntegerType Type = Symbols.integerType(Node.getType());
  if (Type.Bits != NarrowBits)
    return;
  const int64_t Largest = Type.Signed ? INT32_MAX : UINT32_MAX;
  const bool IsWidened = Role == WidthRole::Widened;
  if (Role != WidthRole::Computed && Value.highest() <= Largest)
    return;
  Recorded.Widths.push_back(
      {Role, Value, Largest, &Node, frame().Function, nullptr,
       IsWidened && Run.Mode.OnDevice ? Now.guard() : Conditions(),
       Recorded.Accesses.size()});
}

void Tracer::noteConversion(Term Value, const CastExpr &Cast) {
  if (Symbols.integerType(Cast.getType()).Bits <= NarrowBits)
    return noteWidth(WidthRole::Narrowed, Value, Cast);
  noteWidth(WidthRole::Widened, Value, *Cast.getSubExpr());
  if (const auto *Part = dyn_cast<ImplicitCastExpr>(&Cast);
      !Part || Part->isPartOfExplicitCast())
    noteHeld(Value, Cast, nullptr);
}

void Tracer::noteHeld(Term Value, const Expr &Node, const ValueDecl *Variable) {
  // The host's length may be an `int` by now, and still be meant to be wide.
  const bool Matters = Run.Mode.OnDevice || !Variable
                           ? mayBeLarge(Value, Run.Mode)
                           : Value && !Run.Mode.FormVariables &&
                                 (mayBeLarge(Value, Run.Mode) ||
                                  mentionsKind(Value, SymbolKind::Input));
  if (Now.Reachable && Matters && (!Variable || isWrittenWide(*Variable)))
    Recorded.Widths.push_back(
        {WidthRole::Held, Value, INT64_MAX, &Node, frame().Function, Variable});
}

void Tracer::noteWeighed(Term Value, const Expr &Node) {
  if (InFloatingTest && !Run.Mode.OnDevice && Value &&
      mentionsKind(Value, SymbolKind::Input))
    Recorded.Widths.push_back(
        {WidthRole::Weighed, Value, INT64_MAX, &Node, frame().Function});
}

} // namespace cudatidy
