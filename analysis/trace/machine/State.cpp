#include "analysis/trace/machine/State.h"

#include "analysis/domain/Logic.h"

namespace cudatidy {

const Cell *Object::find(int64_t Offset) const {
  const auto *Found = llvm::find_if(
      Cells, [&](const Cell &Held) { return Held.Offset == Offset; });
  return Found == Cells.end() ? nullptr : Found;
}

void Object::erase(int64_t Offset, int64_t Bytes) {
  llvm::erase_if(Cells, [&](const Cell &Held) {
    return Held.Offset == Offset ||
           (Held.Offset < Offset + Bytes && Offset < Held.Offset + Held.Bytes);
  });
}

void Object::put(Cell Written) {
  erase(Written.Offset, Written.Bytes);
  Cells.push_back(std::move(Written));
}

State State::unreachable() {
  State Dead;
  Dead.Reachable = false;
  return Dead;
}

void State::assume(Term Condition) {
  if (Condition.is(1) || llvm::is_contained(Path, Condition))
    return;
  if (Condition.is(0) || llvm::is_contained(Path, logicalNot(Condition)))
    Reachable = false;
  else
    Path.push_back(Condition);
}

Conditions State::guard(size_t From) const {
  Conditions Parts;
  for (size_t I = From; I < Path.size(); ++I)
    llvm::append_range(Parts, conjuncts(Path[I]));
  return Parts;
}

const Object &State::object(Term Base) const {
  static const Object Empty;
  auto Found = Objects.find(Base);
  return Found == Objects.end() ? Empty : *Found->second;
}

Object &State::modify(Term Base) {
  std::shared_ptr<Object> &Slot = Objects[Base];
  if (!Slot)
    Slot = std::make_shared<Object>();
  else if (Slot.use_count() > 1)
    Slot = std::make_shared<Object>(*Slot);
  return *Slot;
}

llvm::SmallVector<Term, 8> State::differences(const State &Other) const {
  llvm::SmallVector<Term, 8> Bases;
  for (const auto &[Base, Held] : Objects)
    if (Held.get() != &Other.object(Base))
      Bases.push_back(Base);
  for (const auto &Entry : Other.Objects)
    if (!Objects.contains(Entry.first))
      Bases.push_back(Entry.first);
  llvm::sort(Bases,
             [](Term Left, Term Right) { return Left.id() < Right.id(); });
  return Bases;
}

void State::rewrite(Substitution &Change, const State &Base) {
  if (!Reachable)
    return;
  const size_t Shared = std::min(Base.Path.size(), Path.size());
  const Conditions Added(Path.begin() + Shared, Path.end());
  Path.resize(Shared);
  for (Term Condition : Added)
    assume(nonZero(Change(Condition)));
  for (Term Changed : differences(Base)) {
    Object &Holder = modify(Changed);
    for (Cell &Held : Holder.Cells)
      Held.Content.Value = Change(Held.Content.Value);
    if (Holder.FillOffset) {
      Holder.FillOffset = Change(Holder.FillOffset);
      Holder.Fill.Content.Value = Change(Holder.Fill.Content.Value);
    }
  }
}

Term joinPaths(State &Into, const State &Other, TermPool &Pool) {
  const size_t Shared =
      std::ranges::mismatch(Into.Path, Other.Path).in1 - Into.Path.begin();
  const auto First = llvm::ArrayRef(Into.Path).drop_front(Shared);
  const auto Second = llvm::ArrayRef(Other.Path).drop_front(Shared);
  const Term FirstHolds = allOf(Pool, First);
  const Term SecondHolds = allOf(Pool, Second);
  Term Tells = FirstHolds;
  if (First.empty() || Second.empty())
    Tells = nonZero(Pool.opaque({FirstHolds, SecondHolds}));
  else if (First.front() == logicalNot(Second.front()))
    Tells = First.front();
  Into.Path.resize(Shared);
  Into.assume(simplified(logicalOr(FirstHolds, SecondHolds)));
  return Tells;
}

Scalar choose(Term Condition, const Scalar &IfTrue, const Scalar &IfFalse) {
  Scalar Result{select(Condition, IfTrue.Value, IfFalse.Value), IfTrue.Casts};
  for (const Widening *Cast : IfFalse.Casts)
    if (!llvm::is_contained(Result.Casts, Cast))
      Result.Casts.push_back(Cast);
  return Result;
}

} // namespace cudatidy
