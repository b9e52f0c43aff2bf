#ifndef CUDA_TIDY_ANALYSIS_JUDGE_JUDGE_H
#define CUDA_TIDY_ANALYSIS_JUDGE_JUDGE_H

#include "analysis/judge/Alignment.h"
#include "analysis/judge/Remainder.h"
#include "analysis/unit/Analysis.h"
#include <map>

namespace cudatidy {

/// The verdicts on the kernels of one unit, each reached when first asked for.
class Judge {
public:
  explicit Judge(Analysis &Unit) : Unit(Unit) {}

  Analysis &unit() const { return Unit; }

  /// The wide accesses of \p Kernel that are not proved aligned.
  const AlignmentVerdicts &alignment(const clang::FunctionDecl &Kernel);

  /// The buffers of \p Kernel whose ends its wide accesses get wrong.
  llvm::ArrayRef<RemainderFault> remainders(const clang::FunctionDecl &Kernel);

private:
  Analysis &Unit;
  std::map<const clang::FunctionDecl *, AlignmentVerdicts> Alignment;
  std::map<const clang::FunctionDecl *, std::vector<RemainderFault>> Remainders;
};

} // namespace cudatidy

#endif
