#include "analysis/model/Buffers.h"

#include "analysis/domain/Logic.h"

namespace cudatidy {

Buffers buffersOf(const KernelModel &Kernel) {
  Buffers All;
  for (const Parameter &Formal : Kernel.Parameters)
    if (isKind(Formal.Symbol, SymbolKind::Base))
      All.try_emplace(Formal.Symbol);
  for (const Access &Made : Kernel.Accesses) {
    assert(Made.Address.Value && "every access has an address");
    for (Term Part : Made.Address.Value.symbols()) {
      if (Made.Kind == AccessKind::Promise || !isKind(Part, SymbolKind::Base))
        continue;
      Buffer &Memory = All[Part];
      Memory.Accesses.push_back(&Made);
      Memory.Loaded |= Made.Kind != AccessKind::Store;
      Memory.Stored |= Made.Kind != AccessKind::Load;
    }
  }
  for (auto &[Base, Memory] : All)
    Memory.HasUnseenUses = !Kernel.Incomplete.empty() ||
                           llvm::any_of(Kernel.Escapes, [&](Term Address) {
                             return Address && Address.mentions(Base);
                           });
  return All;
}

} // namespace cudatidy
