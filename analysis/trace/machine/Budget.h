#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_BUDGET_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_BUDGET_H

#include "analysis/trace/machine/State.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudatidy {

/// How much further a trace may go, and why it is not complete.
class Budget {
public:
  explicit Budget(uint64_t Steps) : StepsLeft(Steps) {}

  /// Pays for one syntax node. False if it is not reached, as nothing is once
  /// the budget is spent.
  bool step(State &Now) {
    if (Depth > MaxDepth) {
      giveUp("it nests too deeply");
      StepsLeft = 0;
    }
    if (StepsLeft == 0) {
      giveUp("it is too large");
      Now.Reachable = false;
    }
    if (!Now.Reachable)
      return false;
    --StepsLeft;
    return true;
  }

  /// Counts one more level of nesting, across calls, for as long as the result
  /// lives.
  llvm::SaveAndRestore<unsigned> nest() { return {Depth, Depth + 1}; }

  void giveUp(llvm::StringRef Reason) {
    if (Incomplete.empty())
      Incomplete = Reason;
  }

  /// The first reason that was given; empty if the trace covers everything.
  const std::string &incomplete() const { return Incomplete; }

  uint64_t StepsLeft;

private:
  static constexpr unsigned MaxDepth = 600;

  unsigned Depth = 0;
  std::string Incomplete;
};

} // namespace cudatidy

#endif
