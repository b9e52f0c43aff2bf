#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_EVENTRECORDER_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_EVENTRECORDER_H

#include "analysis/trace/machine/MemoryContents.h"

namespace cudatidy {

/// Logs what the traced code does, with the place and the conditions under
/// which it does so.
class EventRecorder {
public:
  EventRecorder(const Types &Layout, bool OnDevice,
                const MemoryContents &Contents, FlowRecorder &Flow,
                const Position &Here, Log &Recorded)
      : Layout(Layout), OnDevice(OnDevice), Contents(Contents), Flow(Flow),
        Here(Here), Recorded(Recorded) {}

  // These log nothing on the host.
  void recordAccess(AccessKind Kind, const Scalar &Address,
                    clang::QualType Type, const clang::Expr &Site);
  void recordBytes(AccessKind Kind, const Scalar &Address, int64_t Bytes,
                   unsigned Alignment, const clang::Expr &Site,
                   clang::QualType Type = {});
  void recordEffect(EffectKind Kind, const clang::Stmt &Node);
  void recordTest(Term Condition);
  /// That the program stops if it gets here.
  void recordAbort();

  void recordEscape(Term Address) { Recorded.Escapes.push_back(Address); }
  void recordAllocation(Term Base) { Recorded.Allocations.push_back(Base); }
  void recordTransfer(AccessKind Kind, Term Address, Term Bytes);
  void recordLaunch(Launch Start);
  void recordClaim(const Claim &Made) { Recorded.Claims.push_back(Made); }

private:
  const Types &Layout;
  const bool OnDevice;
  const MemoryContents &Contents;
  FlowRecorder &Flow;
  const Position &Here;
  Log &Recorded;
};

} // namespace cudatidy

#endif
