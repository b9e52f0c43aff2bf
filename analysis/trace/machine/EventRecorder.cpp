#include "analysis/trace/machine/EventRecorder.h"
#include "analysis/domain/Logic.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace cudatidy {

void EventRecorder::recordAccess(AccessKind Kind, const Scalar &Address,
                                 QualType Type, const Expr &Site) {
  if (OnDevice)
    recordBytes(Kind, Address, Layout.sizeOf(Type), Layout.alignOf(Type), Site,
                Type);
}

void EventRecorder::recordBytes(AccessKind Kind, const Scalar &Address,
                                int64_t Bytes, unsigned Alignment,
                                const Expr &Site, QualType Type) {
  if (!OnDevice || !Here.Now.Reachable)
    return;
  assert(Address.Value && llvm::isPowerOf2_32(Alignment));
  const std::optional<StepId> Read =
      Kind == AccessKind::Load ? Flow.read(Address.Value, Bytes) : std::nullopt;
  if (Contents.isInRegister(Address))
    return;
  Recorded.Accesses.push_back(
      {Kind, Address,
       llvm::isUInt<31>(Bytes) ? static_cast<unsigned>(Bytes) : 0, Alignment,
       Type, Site.IgnoreParenImpCasts(), Here.Calls, Here.Now.guard(),
       Here.Loops, Read});
}

void EventRecorder::recordEffect(EffectKind Kind, const Stmt &Node) {
  if (!OnDevice)
    return;
  CallStack Route = Here.Calls;
  llvm::append_range(Route, Here.Defaults);
  Recorded.Effects.push_back({Kind, &Node, std::move(Route), Here.Now.guard()});
}

void EventRecorder::recordTest(Term Condition) {
  if (OnDevice && !Condition.constant())
    Recorded.Tests.push_back(Condition);
}

static bool isSameForAllThreads(Term Condition) {
  return llvm::all_of(Condition.symbols(), [](Term Symbol) {
    return !Symbol.symbol()->PerThread &&
           Symbol.symbol()->Kind != SymbolKind::Counter;
  });
}

void EventRecorder::recordAbort() {
  const State &Now = Here.Now;
  // One thread that fails an assert is enough to reject the launch.
  if (!OnDevice || !Now.Reachable || Now.Path.empty() ||
      !isSameForAllThreads(Now.Path.back()))
    return;
  Conditions Fails = Now.guard();
  llvm::erase_if(Fails, std::not_fn(isSameForAllThreads));
  Recorded.Asserted.push_back(logicalNot(allOf(Now.Path.back().pool(), Fails)));
}

void EventRecorder::recordTransfer(AccessKind Kind, Term Address, Term Bytes) {
  Recorded.Transfers.push_back({Kind, Address, Bytes, Here.Now.guard()});
}

void EventRecorder::recordLaunch(Launch Start) {
  assert(!OnDevice && (Start.Kernel || !Start.KernelSymbol.empty()));
  Start.Calls = Here.Calls;
  Start.Guard = Here.Now.guard();
  Recorded.Launches.push_back(std::move(Start));
}

} // namespace cudatidy
