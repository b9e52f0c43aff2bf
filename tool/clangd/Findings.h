// Findings out of one of clangd's parses, and into another.

#ifndef CUDA_TIDY_TOOL_CLANGD_FINDINGS_H
#define CUDA_TIDY_TOOL_CLANGD_FINDINGS_H

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "tool/clangd/ParseWatch.h"
#include "tool/lint/UnitResult.h"

namespace cudatidy {

/// Runs the checks on the parse of the real path \p File. \p Linkable gets the
/// symbols through which other files might change the findings.
std::vector<Finding> findInParse(llvm::StringRef File,
                                 const CheckConfig &Config,
                                 clang::ASTContext &Context,
                                 const ParseWatch &Parse,
                                 std::string &Linkable);

/// Reports \p Findings to clangd, each under the name of its check.
void showFindings(llvm::ArrayRef<Finding> Findings, llvm::StringRef File,
                  clang::SourceManager &Sources,
                  clang::tidy::ClangTidyContext &Tidy);

} // namespace cudatidy

#endif
