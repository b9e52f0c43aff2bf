// A parse shows one build, and an edit is for all of them. These obligations
// are about the code and the values that the preprocessor can switch.

#ifndef CUDA_TIDY_FIXITS_PLAN_OTHERBUILDS_H
#define CUDA_TIDY_FIXITS_PLAN_OTHERBUILDS_H

#include "analysis/model/KernelModel.h"
#include "fixits/edit/Fix.h"
#include "fixits/edit/UnitText.h"

namespace cudatidy {

/// No build that sees \p Seen means something else by \p Kernel, or by a type,
/// constant or function that it or \p Launch names.
llvm::Error checkBuildsAgree(const clang::FunctionDecl &Kernel,
                             clang::SourceLocation Seen,
                             const clang::Stmt *Launch = nullptr);

/// In \p Code of \p Kernel and in all that it calls, another build does no more
/// than compute other values, or have effects that are \p Harmless.
llvm::Error checkNoHiddenWork(llvm::ArrayRef<const clang::Stmt *> Code,
                              const clang::FunctionDecl &Kernel,
                              llvm::ArrayRef<EffectKind> Harmless);

/// A second definition of a macro that \p Place comes from, if any.
clang::SourceLocation findMacroTwin(clang::SourceLocation Place,
                                    const clang::ASTContext &Context,
                                    UnitText &Words);

} // namespace cudatidy

#endif
