#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_FLOWRECORDER_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_FLOWRECORDER_H

#include "analysis/trace/machine/Log.h"
#include "analysis/trace/machine/State.h"
#include "analysis/trace/machine/Types.h"

namespace cudatidy {

/// Logs the steps of a ValueFlow. It does nothing in a trace that wants none.
class FlowRecorder {
public:
  FlowRecorder(bool IsOn, const Types &Layout, const Position &Here,
               std::vector<Step> &Steps)
      : IsOn(IsOn), Layout(Layout), Here(Here), Steps(Steps) {}

  /// One step, which takes those that end while it lives.
  class Scope {
  public:
    /// \p Earlier is an input that was evaluated before.
    Scope(FlowRecorder &Flow, StepKind Kind, const clang::Stmt *Node,
          std::optional<StepId> Earlier = {})
        : Flow(Flow) {
      if (Flow.IsOn)
        Flow.open(Kind, Node, Earlier);
    }
    Scope(const Scope &) = delete;
    ~Scope() {
      if (Flow.IsOn)
        Flow.close(Value);
    }

    Term Value;

  private:
    FlowRecorder &Flow;
  };

  std::optional<StepId> read(Term Address, int64_t Bytes);
  void read(Term Address, clang::QualType Type) {
    if (IsOn)
      read(Address, Layout.sizeOf(Type));
  }
  /// Stores the value of the innermost open step.
  void write(Term Address, int64_t Bytes);

  /// The step that ended last.
  std::optional<StepId> last() const {
    return Steps.empty() ? std::nullopt
                         : std::optional<StepId>(Steps.size() - 1);
  }

private:
  void open(StepKind Kind, const clang::Stmt *Node,
            std::optional<StepId> Earlier);
  void close(Term Value);
  void add(Step Taken);

  const bool IsOn;
  const Types &Layout;
  const Position &Here;
  std::vector<Step> &Steps;
  std::vector<Step> Open;
};

} // namespace cudatidy

#endif
