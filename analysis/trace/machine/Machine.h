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
  Reliance Models;
  SymbolFactory Symbols;
  FlowRecorder Flow;
  MemoryContents Contents;
  EventRecorder Events;

  /// These also log the access.
  Scalar load(const Scalar &Address, clang::QualType Type,
              const clang::Expr &Site);
  void store(const Scalar &Address, clang::QualType Type, const Scalar &Value,
             const clang::Expr &Site);

  /// Notes what the user assumes of \p Value, which has the name of \p Named
  /// from \p Where on. The host then takes it to hold, unless it cannot.
  void claim(Term Value, const clang::NamedDecl &Named,
             clang::SourceLocation Where) {
    if (!Unit.Whole.assumptions().named().empty())
      addClaims(Value, Named, Where);
  }

  /// Goes on only where \p Condition holds.
  void require(Term Condition);
  /// The conditions under which this place is reached.
  Conditions guard() const { return Now.guard(); }

  /// Runs both sides and joins them.
  void branch(Term Condition, llvm::function_ref<void()> IfTrue,
              llvm::function_ref<void()> IfFalse);
  void abortProgram();
  bool step() { return Limits.step(Now); }
  void giveUp(llvm::StringRef Reason) { Limits.giveUp(Reason); }

private:
  void addClaims(Term Value, const clang::NamedDecl &Named,
                 clang::SourceLocation Where);

  State &Now;
  Budget &Limits;
};

} // namespace cudatidy

#endif
