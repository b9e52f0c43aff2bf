#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_DEVICEONLY_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_DEVICEONLY_H

#include "tool/lint/UnitResult.h"
#include "tool/support/Files.h"
#include "clang/AST/Decl.h"

namespace cudatidy::validate {

/// The files of a unit, blanked except for what \p Kernels need. nvcc can
/// compile that where the host code has errors, or lacks headers like
/// PyTorch's.
FileTexts deviceOnly(llvm::ArrayRef<const clang::FunctionDecl *> Kernels,
                     const UnitResult &Linted);

/// Includes for the numeric types that a missing header would have brought.
std::string standardIncludes(const clang::SourceManager &Sources);

/// A declaration that makes nvcc emit \p Kernel though nothing launches it.
std::string mentionOf(const clang::FunctionDecl &Kernel);

} // namespace cudatidy::validate

#endif
