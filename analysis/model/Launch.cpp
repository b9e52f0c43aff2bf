#include "analysis/model/Launch.h"
#include "clang/AST/Decl.h"

namespace cudatidy {

const Scalar *Launch::argument(const Parameter &Formal) const {
  const unsigned Index = Formal.Declaration->getFunctionScopeIndex();
  if (Index >= Arguments.size())
    return nullptr;
  for (const auto &[Offset, Value] : Arguments[Index])
    if (Offset == Formal.Offset)
      return &Value;
  return nullptr;
}

Substitution bindLaunch(const KernelModel &Kernel, const Launch &Start) {
  TermPool &Pool = Start.Grid[0].pool();
  Substitution Bound;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    Bound.bind(Pool.builtin(SymbolKind::GridDim, Axis), Start.Grid[Axis]);
    Bound.bind(Pool.builtin(SymbolKind::BlockDim, Axis), Start.Block[Axis]);
    if (Start.Grid[Axis].is(1))
      Bound.bind(Pool.builtin(SymbolKind::BlockIdx, Axis), Pool.constant(0));
    if (Start.Block[Axis].is(1))
      Bound.bind(Pool.builtin(SymbolKind::ThreadIdx, Axis), Pool.constant(0));
  }
  for (const Parameter &Formal : Kernel.Parameters) {
    if (const Scalar *Argument = Start.argument(Formal))
      Bound.bind(Formal.Symbol, Argument->Value);
    else if (Formal.Symbol.symbol()->Kind == SymbolKind::Input)
      Bound.bind(Formal.Symbol, Pool.opaque());
  }
  return Bound;
}

} // namespace cudatidy
