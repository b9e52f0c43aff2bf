#ifndef CUDA_TIDY_TOOL_LINT_UNITRESULT_H
#define CUDA_TIDY_TOOL_LINT_UNITRESULT_H

#include "analysis/model/Compiled.h"
#include "analysis/model/LaunchSummary.h"
#include "analysis/model/Links.h"
#include "tool/lint/Report.h"
#include "tool/project/Project.h"

namespace cudatidy {

class ParsedUnit;

/// The most threads that a launch may give one block of a kernel.
struct LargestBlock {
  /// Without its scope and its template arguments.
  std::string Kernel;
  unsigned Threads = 0;
};

/// What linting one unit yields.
struct UnitResult {
  Coverage Covered = Coverage::Analysed;
  std::vector<std::string> Causes;
  std::vector<Finding> Findings;
  std::vector<KernelStatus> Kernels;
  /// See FunctionCoverage::sharedCode().
  std::vector<KernelStatus> SharedCode;
  /// The digest of each file that it read outside the system's headers.
  std::map<std::string, std::string> OwnFiles;
  std::vector<std::string> MissingHeaders;
  /// The messages of the errors of the parse, sorted.
  std::vector<std::string> Errors;
  /// See exportLaunches() and linkableKernels().
  LaunchSummaries Launches;
  std::vector<std::string> Linkable;
  /// Only if a finding has a fix.
  std::vector<LargestBlock> LargestBlocks;
  /// Sorted.
  std::vector<Lack> Lacks;
  std::vector<Suppression> Suppressions;
  /// A header filter has hidden a finding.
  bool IsFiltered = false;
  Interface Offered;
  /// Other files had a say in it.
  bool IsLinked = false;
  /// The `-D` flags under which more of its kernels might be analysed.
  std::vector<std::string> Switches;

  static UnitResult skipped(std::string Cause) {
    return {.Covered = Coverage::Skipped, .Causes = {std::move(Cause)}};
  }
};

/// Runs the checks of \p Source, in this process. \p OnHost is its host pass,
/// if that may differ. \p Compile, if given, is called if it has kernels.
UnitResult
lintUnit(const Unit &Source, ParsedUnit &Parsed, ParsedUnit *OnHost,
         const Links &Linked,
         llvm::function_ref<llvm::Expected<CompiledUnit>()> Compile = nullptr);

/// Joins the results of the units of \p Files, and leaves out what it excludes.
Report combine(const Project &Files, llvm::ArrayRef<UnitResult> Results);

/// Adds those of \p More that \p Whole lacks and that are not excluded.
void addFindings(Report &Whole, llvm::ArrayRef<Finding> More,
                 const Exclusions &Excludes);

/// The one of the sorted \p Kernels that is written around \p Where, or null.
const KernelStatus *kernelAt(llvm::ArrayRef<KernelStatus> Kernels,
                             const Place &Where);

} // namespace cudatidy

#endif
