#ifndef CUDA_TIDY_ANALYSIS_JUDGE_INTENT_H
#define CUDA_TIDY_ANALYSIS_JUDGE_INTENT_H

#include "analysis/judge/SizeSearch.h"

namespace cudatidy {

/// What shows that the program means to handle such sizes.
struct Intent {
  enum class Sign : uint8_t { LateCast, WideValue, WideFactor, Allocation };
  Sign Shown = Sign::WideValue;
  clang::SourceLocation Location;
  /// Of the variable or the buffer; empty for a cast.
  std::string Name;
  /// Its value or its bytes in the witness.
  int64_t Value = 0;
};

/// The cast or the assignment among \p All that \p Use is widened for, or null.
const WidthEvent *lateCastOf(const WidthEvent &Use,
                             llvm::ArrayRef<WidthEvent> All);

/// Looks for such signs under one launch that is seen. \p Values are a witness.
class IntentFinder {
public:
  explicit IntentFinder(LaunchContext &Run)
      : Run(Run), Kernel(Run.kernel()), Start(*Run.launch()),
        OnHost(Start.Trace->Widths) {}

  /// False if there can be none, whatever the witness.
  bool mayShowIntent();
  /// The size of the buffer of \p Pointer, if it is seen how that is computed.
  Term allocatedBytes(Term Pointer) const;

  static Intent lateCast(const WidthEvent &Cast, int64_t Value);
  std::optional<Intent> findAllocation(Term Pointer, Valuation &Values) const;
  /// Something of 64 bits that is as large as \p Wanted's value.
  std::optional<Intent> findWideValue(const Growth &Wanted, Valuation &Values,
                                      bool OnlyOnHost);
  /// A length of 64 bits that \p Use, or the range of its indices, is made
  /// from.
  std::optional<Intent> findWideFactor(const WidthEvent &Use,
                                       const Access &Made, Valuation &Values);

private:
  LaunchContext &Run;
  const KernelModel &Kernel;
  const Launch &Start;
  const llvm::ArrayRef<WidthEvent> OnHost;
};

} // namespace cudatidy

#endif
