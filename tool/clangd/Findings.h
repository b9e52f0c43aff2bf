// Findings out of one of clangd's parses, and into another.

#ifndef CUDA_TIDY_TOOL_CLANGD_FINDINGS_H
#define CUDA_TIDY_TOOL_CLANGD_FINDINGS_H

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "tool/clangd/Focus.h"
#include "tool/clangd/ParseWatch.h"
#include "tool/lint/UnitResult.h"

namespace cudatidy {

struct ParseFindings {
  /// With only the fixes that stay within the file.
  std::vector<Finding> Findings;
  /// The names through which other files might change them.
  std::string Linkable;
  std::set<std::string> SlowKernels;
};

/// Runs the checks on the parse of the real path \p File.
ParseFindings findInParse(llvm::StringRef File, const CheckConfig &Config,
                          const ParseWatch &Parse);

/// The same for the kernels of \p Focus. No finding has a fix, whose proof may
/// need the others.
std::vector<Finding> findInFocus(llvm::StringRef File,
                                 const CheckConfig &Config,
                                 const ParseWatch &Parse,
                                 const KernelFocus &Focus, const Links &Told);

/// Reports \p Findings to clangd, each under the name of its check.
void showFindings(llvm::ArrayRef<Finding> Findings, llvm::StringRef File,
                  clang::SourceManager &Sources,
                  clang::tidy::ClangTidyContext &Tidy);

} // namespace cudatidy

#endif
