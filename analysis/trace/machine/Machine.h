#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_MACHINE_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_MACHINE_H

#include "analysis/trace/machine/EventRecorder.h"

namespace cudatidy {

/// All that the model of a call can do. It evaluates no syntax, and reaches the
/// path, the budget and the log only through these operations.
class Machine {
public:
  Machine(TraceContext &Unit, TraceMode Mode, Position &Here, Budget &Limits,
          Log &Recorded);

  TraceContext &Unit;
  TermPool &Pool;
  Types &Layout;
  const TraceMode Mode;
  SymbolFactory Symbols;
  FlowRecorder Flow;
  MemoryContents Contents;
  EventRecorder Events;

  /// These also log the access.
  Scalar load(const Scalar &Address, clang::QualType Type,
              const clang::Expr &Site);
  void store(const Scalar &Address, clang::QualType Type, const Scalar &Value,
             const clang::Expr &Site);

  /// Runs both sides and joins them.
  void branch(Term Condition, llvm::function_ref<void()> IfTrue,
              llvm::function_ref<void()> IfFalse);
  void abortProgram();
  bool step() { return Limits.step(Now); }
  void giveUp(llvm::StringRef Reason) { Limits.giveUp(Reason); }

private:
  State &Now;
  Budget &Limits;
};

} // namespace cudatidy

#endif
