#ifndef CUDA_TIDY_TOOL_REPORT_BASELINE_H
#define CUDA_TIDY_TOOL_REPORT_BASELINE_H

#include "tool/lint/Report.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace cudatidy {

/// The findings and gaps that a project has accepted. Its paths are relative to
/// a folder, which is that of its file.
struct Baseline {
  struct KnownFinding {
    std::string File;
    std::string Check;
    std::string Function;
    std::string Fingerprint;
    /// The prints of its sites, sorted. Version 1 does not say.
    std::optional<std::vector<std::string>> Sites;
  };
  struct KnownGap {
    std::string File;
    /// Finds the file again after it is renamed.
    std::string Digest;
    bool Skipped = false;
    /// As in `header cudnn.h`.
    std::vector<std::string> Lacks;
    /// From version 1, which lists nothing but the lost kernels.
    bool IsVague = false;
  };
  std::vector<KnownFinding> Findings;
  std::vector<KnownGap> Gaps;
  /// All that there were when it was written.
  std::vector<std::string> Checks;

  static Baseline of(const Report &Whole, llvm::StringRef Folder);
  static llvm::Expected<Baseline> parse(llvm::StringRef Text);
  std::string text() const;

  /// Removes the known findings from \p Whole, and marks the known gaps.
  /// Returns the entries that no longer match, in words.
  std::vector<std::string> apply(Report &Whole, llvm::StringRef Folder) const;
  /// Whether it may accept more than it was written for.
  bool isVague() const;
};

} // namespace cudatidy

#endif
