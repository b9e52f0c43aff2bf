#ifndef CUDA_TIDY_TOOL_CLI_GATE_H
#define CUDA_TIDY_TOOL_CLI_GATE_H

#include "tool/cli/CommandLine.h"
#include "tool/report/Baseline.h"

namespace cudatidy {

/// The options that turn a report into output and an exit status.
class Gate {
public:
  Gate();

  /// Checks the options and reads the baseline, before any work is spent.
  llvm::Error prepare();

  /// Fails unless one of \p Checks, those that are on, can fail the run.
  llvm::Error checkCanFail(llvm::ArrayRef<std::string> Checks) const;

  const std::string &baselineFile() const { return BaselineFile; }
  bool writesBaseline() const { return !NewBaselineFile.empty(); }
  bool hasFormat() const { return Format != FormatKind::Text; }
  bool isUsed() const;

  /// Tells the findings of \p Whole that the baseline accepts from all others.
  std::function<bool(const Finding &)> newIn(Report Whole) const;

  /// Prints the findings, unless \p Quiet, and then the gaps and the summary.
  ExitStatus conclude(Report Whole, bool Quiet = false) const;

private:
  enum class FormatKind : uint8_t { Text, Json, Sarif, GitHub, GitLab };

  void print(const Report &Whole) const;
  /// Says what \p Accepted has done, and returns the checks that it predates.
  std::vector<std::string>
  reportOnBaseline(const Baseline &Accepted, const Report &Left, size_t Removed,
                   llvm::ArrayRef<std::string> Stale) const;

  llvm::cl::opt<FormatKind> Format;
  llvm::cl::opt<std::string> BaselineFile;
  llvm::cl::opt<std::string> NewBaselineFile;
  llvm::cl::opt<std::string> FailOn;
  llvm::cl::opt<bool> WarnOnly;
  llvm::cl::list<std::string> AcceptedGaps;
  llvm::cl::opt<bool> Statistics;
  llvm::cl::opt<bool> UnusedNolint;
  llvm::cl::opt<bool> ByPlace{
      "by-place",
      llvm::cl::desc(
          "Print optimisations in the order of the source, not of their gain")};
  Baseline Known;
  std::vector<std::string> Failing;
};

} // namespace cudatidy

#endif
