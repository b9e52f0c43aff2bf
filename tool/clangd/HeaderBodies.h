// The preamble keeps the bodies of the project's templates for the checks, and
// instantiating them at each edit costs what stock clangd does not pay.

#ifndef CUDA_TIDY_TOOL_CLANGD_HEADERBODIES_H
#define CUDA_TIDY_TOOL_CLANGD_HEADERBODIES_H

#include "clang/AST/ASTConsumer.h"
#include "llvm/ADT/ArrayRef.h"
#include <memory>

namespace clang {
class Sema;
} // namespace clang

namespace cudatidy {

/// Makes a parse pass over them after all, for a file whose checks run in the
/// background.
std::unique_ptr<clang::ASTConsumer> skipHeaderBodies();

/// Instantiates what was passed over of the code that \p Roots name, however
/// indirectly, except by way of \p Avoided. Returns whether there was any.
bool restoreHeaderBodies(
    clang::Sema &Semantics, llvm::ArrayRef<const clang::FunctionDecl *> Roots,
    llvm::ArrayRef<const clang::FunctionDecl *> Avoided = {});

} // namespace cudatidy

#endif
