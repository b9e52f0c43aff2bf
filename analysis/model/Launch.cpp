#include "analysis/model/Launch.h"
#include "analysis/domain/Logic.h"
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

void rewrite(Conditions &Guard, Substitution &Change) {
  for (Term Condition : std::exchange(Guard, {}))
    llvm::append_range(Guard, conjuncts(nonZero(Change(Condition))));
}

void Launch::rewrite(Substitution &Change) {
  auto Update = [&](Term &Value) {
    if (Value)
      Value = Change(Value);
  };
  llvm::for_each(Grid, Update);
  llvm::for_each(Block, Update);
  Update(SharedBytes);
  for (auto &Argument : Arguments)
    for (auto &Part : Argument)
      Update(Part.second.Value);
  for (HeldValue &Held : Memory) {
    Update(Held.Address);
    Update(Held.Content.Value);
  }
  for (Loop &Around : Loops)
    Update(Around.Continues);
  cudatidy::rewrite(Guard, Change);
}

} // namespace cudatidy
