#ifndef CUDA_TIDY_ANALYSIS_JUDGE_JUDGE_H
#define CUDA_TIDY_ANALYSIS_JUDGE_JUDGE_H

#include "analysis/judge/Alignment.h"
#include "analysis/judge/Overflow.h"
#include "analysis/judge/Remainder.h"
#include "analysis/unit/Analysis.h"
#include "llvm/ADT/MapVector.h"
#include <map>

namespace cudatidy {

/// The verdicts on the kernels of one unit, each reached when first asked for.
class Judge {
public:
  explicit Judge(Analysis &Unit, View Of = View::Local) : Unit(Unit), Of(Of) {}

  Analysis &unit() const { return Unit; }

  /// The wide accesses of \p Kernel that are not proved aligned.
  const AlignmentVerdicts &alignment(const clang::FunctionDecl &Kernel);
  /// The buffers of \p Kernel whose ends its wide accesses get wrong.
  llvm::ArrayRef<RemainderFault> remainders(const clang::FunctionDecl &Kernel);
  /// Its indices and sizes that do not fit their 32 bits.
  llvm::ArrayRef<Overflow> overflows(const clang::FunctionDecl &Kernel);

  /// The verdicts on each kernel of the unit. What they leave out is then
  /// in gaps().
  std::vector<const AlignmentVerdicts *> allAlignment();
  std::vector<const RemainderVerdicts *> allRemainders();
  std::vector<const OverflowVerdicts *> allOverflows();

  /// What was already asked about \p Kernel, or null.
  const AlignmentVerdicts *
  knownAlignment(const clang::FunctionDecl &Kernel) const {
    return find(Alignment, Kernel);
  }
  const RemainderVerdicts *
  knownRemainders(const clang::FunctionDecl &Kernel) const {
    return find(Remainders, Kernel);
  }
  const OverflowVerdicts *
  knownOverflows(const clang::FunctionDecl &Kernel) const {
    return find(Overflows, Kernel);
  }

  /// The first declarations of the kernels, defined here or not, of which the
  /// functions above left something out, each with the first cause. A
  /// question that no check asks leaves no gap.
  using Gaps = llvm::MapVector<const clang::FunctionDecl *, NotJudged>;
  const Gaps &gaps() const { return Unjudged; }

private:
  template <typename Fault>
  using Cache = std::map<const clang::FunctionDecl *, KernelVerdicts<Fault>>;
  template <typename Fault>
  using Question = KernelVerdicts<Fault>(Analysis &, const KernelModel &, View);

  template <typename Fault>
  const KernelVerdicts<Fault> &ask(Question<Fault> &Asked, Cache<Fault> &Known,
                                   const clang::FunctionDecl &Kernel);
  template <typename Fault>
  std::vector<const KernelVerdicts<Fault> *> askOfAll(Question<Fault> &Asked,
                                                      Cache<Fault> &Known);

  template <typename Fault>
  static const KernelVerdicts<Fault> *find(const Cache<Fault> &Known,
                                           const clang::FunctionDecl &Kernel) {
    const auto Found = Known.find(Kernel.getCanonicalDecl());
    return Found == Known.end() ? nullptr : &Found->second;
  }

  Analysis &Unit;
  const View Of;
  Cache<Misalignment> Alignment;
  Cache<RemainderFault> Remainders;
  Cache<Overflow> Overflows;
  Gaps Unjudged;
};

} // namespace cudatidy

#endif
