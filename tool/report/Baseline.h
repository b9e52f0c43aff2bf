#ifndef CUDA_TIDY_TOOL_REPORT_BASELINE_H
#define CUDA_TIDY_TOOL_REPORT_BASELINE_H

#include "tool/lint/Report.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace cudatidy {

/// The findings and gaps that a project has accepted. Its paths are relative to
/// a folder, which is that of its file.
struct Baseline {
  struct KnownFinding {
    std::string File;
    std::string Check;
    std::string Function;
    std::string Fingerprint;
  };
  struct KnownGap {
    std::string File;
    /// Finds the file again after it is renamed.
    std::string Digest;
    bool Skipped = false;
    std::vector<std::string> Kernels;
  };
  std::vector<KnownFinding> Findings;
  std::vector<KnownGap> Gaps;

  static Baseline of(const Report &Whole, llvm::StringRef Folder);
  static llvm::Expected<Baseline> parse(llvm::StringRef Text);
  std::string text() const;

  /// Removes the known findings from \p Whole, and marks the known gaps.
  void apply(Report &Whole, llvm::StringRef Folder) const;
};

} // namespace cudatidy

#endif
