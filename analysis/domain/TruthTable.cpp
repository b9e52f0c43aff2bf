// Joining paths yields conditions such as `a || (!a && b) || (!a && !b)`. A
// truth table shows which of their comparisons make no difference.

#include "analysis/domain/Logic.h"

#include "analysis/domain/Substitution.h"
#include <bitset>

namespace cudatidy {

constexpr size_t MaxAtoms = 8;
constexpr size_t Rows = size_t{1} << MaxAtoms;
constexpr int MaxParts = 128;

namespace {

using Column = std::bitset<Rows>;

class TruthTable {
public:
  /// Nothing if \p Condition is too large.
  std::optional<Column> columnOf(Term Condition);
  static const Column &atomColumn(size_t Atom);

  llvm::SmallVector<Term, MaxAtoms> Atoms;

private:
  int PartsLeft = MaxParts;
};

} // namespace

const Column &TruthTable::atomColumn(size_t Atom) {
  static const std::array<Column, MaxAtoms> Columns = [] {
    std::array<Column, MaxAtoms> All;
    for (size_t Bit = 0; Bit < MaxAtoms; ++Bit)
      for (size_t Row = 0; Row < Rows; ++Row)
        All[Bit][Row] = (Row >> Bit & 1) != 0;
    return All;
  }();
  return Columns[Atom];
}

std::optional<Column> TruthTable::columnOf(Term Condition) {
  const TermKind Kind = Condition.kind();
  if (--PartsLeft < 0)
    return std::nullopt;
  if (Kind < TermKind::Not) {
    for (const auto [Number, Atom] : llvm::enumerate(Atoms))
      if (Atom == Condition || logicalNot(Atom) == Condition)
        return Atom == Condition ? atomColumn(Number) : ~atomColumn(Number);
    if (Atoms.size() == MaxAtoms)
      return std::nullopt;
    Atoms.push_back(Condition);
    return atomColumn(Atoms.size() - 1);
  }
  Column Result = Kind == TermKind::And ? ~Column() : Column();
  for (Term Operand : Condition.operands()) {
    const std::optional<Column> Part = columnOf(Operand);
    if (!Part)
      return std::nullopt;
    Result = Kind == TermKind::And ? Result & *Part : Result | *Part;
  }
  return Kind == TermKind::Not ? ~Result : Result;
}

Term simplified(Term Condition) {
  TruthTable Table;
  const std::optional<Column> Truth = Condition.kind() >= TermKind::Not
                                          ? Table.columnOf(Condition)
                                          : std::nullopt;
  if (!Truth)
    return Condition;
  TermPool &Pool = Condition.pool();
  if (Truth->all() || Truth->none())
    return Pool.truth(Truth->all());
  Substitution Idle;
  for (const auto [Number, Atom] : llvm::enumerate(Table.Atoms)) {
    const Column &Holds = TruthTable::atomColumn(Number);
    auto IsInside = [&](Term Other) {
      return Other != Atom && findPart(Other, [&](Term Part) {
               return Part == Atom || Part == logicalNot(Atom);
             });
    };
    if (((*Truth & Holds) >> (size_t{1} << Number)) != (*Truth & ~Holds) ||
        llvm::any_of(Table.Atoms, IsInside))
      continue;
    Idle.bind(Atom, Pool.truth(true));
    Idle.bind(logicalNot(Atom), Pool.truth(false));
  }
  return Idle(Condition);
}

} // namespace cudatidy
