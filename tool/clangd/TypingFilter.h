// Clang drops the code around an error, and what it drops may be the guard or
// the launch that makes a kernel right. So while a file has errors that its
// saved text did not have, it shows no new finding and offers no fix.

#ifndef CUDA_TIDY_TOOL_CLANGD_TYPINGFILTER_H
#define CUDA_TIDY_TOOL_CLANGD_TYPINGFILTER_H

#include "llvm/ADT/StringRef.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cudatidy {

/// Applies that to the parse of the open \p File that \p Compiler is beginning.
void filterWhileTyping(clang::CompilerInstance &Compiler, llvm::StringRef File);

} // namespace cudatidy

#endif
