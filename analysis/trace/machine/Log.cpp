#include "analysis/trace/machine/Log.h"

#include "analysis/domain/Logic.h"

namespace cudatidy {

Log::Mark Log::mark() const {
  return {Accesses.size(), Loops.size(),     Effects.size(),     Steps.size(),
          Launches.size(), Transfers.size(), Values.size(),      Tests.size(),
          Asserted.size(), Escapes.size(),   Allocations.size(), Claims.size(),
          Widths.size()};
}

void Log::truncate(const Mark &To) {
  Accesses.resize(To.Accesses);
  Loops.resize(To.Loops);
  Effects.resize(To.Effects);
  Steps.resize(To.Steps);
  Launches.resize(To.Launches);
  Transfers.resize(To.Transfers);
  Values.resize(To.Values);
  Tests.resize(To.Tests);
  Asserted.resize(To.Asserted);
  Escapes.resize(To.Escapes);
  Allocations.resize(To.Allocations);
  Claims.resize(To.Claims);
  Widths.resize(To.Widths);
}

void Log::rewrite(const Mark &From, Substitution &Change) {
  auto Update = [&](Term &Value) {
    if (Value)
      Value = Change(Value);
  };
  for (Access &Made : llvm::drop_begin(Accesses, From.Accesses)) {
    Update(Made.Address.Value);
    cudatidy::rewrite(Made.Guard, Change);
  }
  for (Effect &Done : llvm::drop_begin(Effects, From.Effects))
    cudatidy::rewrite(Done.Guard, Change);
  for (Step &Taken : llvm::drop_begin(Steps, From.Steps)) {
    Update(Taken.Value);
    Update(Taken.Source.Address);
    for (MemoryRange &Place : Taken.Targets)
      Update(Place.Address);
    cudatidy::rewrite(Taken.Guard, Change);
  }
  for (Loop &Inner : llvm::drop_begin(Loops, From.Loops))
    Update(Inner.Continues);
  for (Launch &Start : llvm::drop_begin(Launches, From.Launches))
    Start.rewrite(Change);
  for (Claim &Made : llvm::drop_begin(Claims, From.Claims)) {
    Update(Made.Value);
    cudatidy::rewrite(Made.Guard, Change);
  }
  for (WidthEvent &Noted : llvm::drop_begin(Widths, From.Widths)) {
    Update(Noted.Value);
    cudatidy::rewrite(Noted.Guard, Change);
  }
  for (HostTransfer &Copy : llvm::drop_begin(Transfers, From.Transfers)) {
    Update(Copy.Address);
    Update(Copy.Bytes);
    cudatidy::rewrite(Copy.Guard, Change);
  }
  for (auto &Entry : llvm::drop_begin(Values, From.Values))
    Update(Entry.second);
  llvm::for_each(llvm::drop_begin(Tests, From.Tests), Update);
  llvm::for_each(llvm::drop_begin(Asserted, From.Asserted), Update);
  llvm::for_each(llvm::drop_begin(Escapes, From.Escapes), Update);
  for (Term Base : llvm::drop_begin(Allocations, From.Allocations))
    Update(Base.pool().edit(Base).Memory.Bytes);
}

} // namespace cudatidy
