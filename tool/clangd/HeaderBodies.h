// The preamble keeps the bodies of the project's templates for the checks, and
// instantiating them at each edit costs what stock clangd does not pay.

#ifndef CUDA_TIDY_TOOL_CLANGD_HEADERBODIES_H
#define CUDA_TIDY_TOOL_CLANGD_HEADERBODIES_H

#include "clang/AST/ASTConsumer.h"
#include <memory>

namespace cudatidy {

/// Makes a parse pass over them after all, for a file whose checks run in the
/// background. No check can run on the result.
std::unique_ptr<clang::ASTConsumer> skipHeaderBodies();

} // namespace cudatidy

#endif
