#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_LOG_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_LOG_H

#include "analysis/domain/Substitution.h"
#include "analysis/model/Launch.h"

namespace cudatidy {

/// What a trace has recorded, in order. The part since a mark can be taken
/// back, or rewritten once a loop's variables are understood.
struct Log {
  std::vector<Access> Accesses;
  std::vector<Loop> Loops;
  std::vector<Effect> Effects;
  std::vector<Step> Steps;
  std::vector<Launch> Launches;
  std::vector<HostTransfer> Transfers;
  std::vector<std::pair<const clang::Expr *, Term>> Values;
  Conditions Tests;
  Conditions Asserted;
  std::vector<Term> Escapes;
  /// The bases whose size is known.
  std::vector<Term> Allocations;
  std::vector<Claim> Claims;
  std::vector<WidthEvent> Widths;

  struct Mark {
    size_t Accesses, Loops, Effects, Steps, Launches, Transfers, Values, Tests,
        Asserted, Escapes, Allocations, Claims, Widths;
  };
  Mark mark() const;
  void truncate(const Mark &To);
  void rewrite(const Mark &From, Substitution &Change);
};

} // namespace cudatidy

#endif
