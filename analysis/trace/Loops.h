#ifndef CUDA_TIDY_ANALYSIS_TRACE_LOOPS_H
#define CUDA_TIDY_ANALYSIS_TRACE_LOOPS_H

#include "analysis/trace/Frame.h"
#include "analysis/trace/machine/Machine.h"

namespace cudatidy {

/// What tracing a loop needs of the trace around it.
struct LoopContext {
  Machine &Run;
  Position &Here;
  Log &Recorded;
  Frame &Current;
  /// How many loops around are traced iteration by iteration.
  unsigned &Unrolling;
  llvm::function_ref<void(const clang::Stmt *)> Execute;
  llvm::function_ref<Term(const clang::Expr *)> Test;
};

void traceLoop(const clang::Stmt &Node, const LoopContext &Trace);

} // namespace cudatidy

#endif
