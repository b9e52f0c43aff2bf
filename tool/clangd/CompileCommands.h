#ifndef CUDA_TIDY_TOOL_CLANGD_COMPILECOMMANDS_H
#define CUDA_TIDY_TOOL_CLANGD_COMPILECOMMANDS_H

#include "tool/clangd/Request.h"
#include "clang/Tooling/CompilationDatabase.h"

namespace cudatidy {

/// If \p File is CUDA, replaces the command that clangd has for it by one that
/// reads it as the command line does.
void translateCudaCommand(clang::tooling::CompileCommand &Command,
                          llvm::StringRef File);

/// Notes what a `.clangd` file has since made of that command.
void noteFinalCommand(const clang::tooling::CompileCommand &Command,
                      llvm::StringRef File);

/// The last command of \p File, as a request with neither checks nor text.
std::optional<LintRequest> lintRequestFor(llvm::StringRef File);

/// Why the last command of \p File could not be translated, or nothing.
std::string commandProblem(llvm::StringRef File);

} // namespace cudatidy

#endif
