#include "analysis/domain/Substitution.h"

#include "analysis/domain/Logic.h"
#include "analysis/domain/TermNode.h"
#include "llvm/ADT/STLExtras.h"
#include <cassert>

namespace cudatidy {

void Substitution::bind(Term Atom, Term Value) {
  assert(Atom && Value && &Atom.pool() == &Value.pool() &&
         "a binding needs two terms of one pool");
  Bindings[Atom] = Value;
  OnlySymbols &= Atom.kind() == TermKind::Symbol;
  SymbolBits |= Atom.node()->SymbolBits;
  Results.clear();
}

Term Substitution::operator()(Term Value) {
  if ((Value.node()->SymbolBits & SymbolBits) == 0)
    return Value;
  if (Term Bound = Bindings.lookup(Value))
    return Bound;
  if (Value.operands().empty())
    return Value;
  if (OnlySymbols && llvm::none_of(Value.symbols(), [&](Term Symbol) {
        return Bindings.contains(Symbol);
      }))
    return Value;
  if (Term Known = Results.lookup(Value))
    return Known;
  const Term Result = rebuild(Value);
  Results[Value] = Result;
  return Result;
}

Term Substitution::rebuild(Term Value) {
  if (Value.kind() == TermKind::Trips &&
      Bindings.contains(Value.operands()[0])) {
    // The counter is bound inside, whatever it stands for outside.
    Substitution Inner = *this;
    Inner.Bindings.erase(Value.operands()[0]);
    Inner.Results.clear();
    return Inner(Value);
  }
  llvm::SmallVector<Term, 8> Operands;
  for (Term Operand : Value.operands())
    Operands.push_back((*this)(Operand));
  if (llvm::equal(Operands, Value.operands()))
    return Value;
  if (Value.kind() != TermKind::Sum)
    return applyOperation(Value.kind(), Operands);
  return weightedSum(Value.constantPart(), Value.node()->Coefficients,
                     Operands);
}

Term applyOperation(TermKind Kind, llvm::ArrayRef<Term> Operands) {
  const Term First = Operands.front();
  const Term Last = Operands.back();
  TermPool &Pool = First.pool();
  auto Fold = [&](Term (*Combine)(Term, Term)) {
    Term Result = First;
    for (Term Operand : Operands.drop_front())
      Result = Combine(Result, Operand);
    return Result;
  };
  switch (Kind) {
  case TermKind::Product:
    return Fold(operator*);
  case TermKind::Div:
    return floorDiv(First, Last);
  case TermKind::Mod:
    return floorMod(First, Last);
  case TermKind::BitAnd:
    return bitAnd(First, Last);
  case TermKind::BitOr:
    return bitOr(First, Last);
  case TermKind::BitXor:
    return bitXor(First, Last);
  case TermKind::ShiftLeft:
    return shiftLeft(First, Last);
  case TermKind::ShiftRight:
    return shiftRight(First, Last);
  case TermKind::Select:
    return select(First, Operands[1], Last);
  case TermKind::Trips:
    return trips(First, Last);
  case TermKind::IsNegative:
    return less(First, Pool.constant(0));
  case TermKind::IsZero:
  case TermKind::Not:
    return logicalNot(First);
  case TermKind::And:
    return allOf(Pool, Operands);
  case TermKind::Or:
    return Fold(logicalOr);
  case TermKind::Constant:
  case TermKind::Symbol:
  case TermKind::Sum:
    break;
  }
  llvm_unreachable("not an operation");
}

} // namespace cudatidy
