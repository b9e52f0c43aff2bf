#include "analysis/Facts.h"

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

static bool isBase(Term Value) {
  return Value.symbol() && Value.symbol()->Kind == SymbolKind::Base;
}

static Term onlyBase(llvm::ArrayRef<Term> Candidates) {
  if (llvm::count_if(Candidates, isBase) != 1)
    return {};
  return *llvm::find_if(Candidates, isBase);
}

Term baseOf(Term Address) {
  if (Address.kind() == TermKind::Sum)
    if (Term Added = onlyBase(Address.operands()))
      return Added;
  return onlyBase(Address.symbols());
}

} // namespace cudatidy
