// What every parse of CUDA lets pass, whichever program makes it.

#ifndef CUDA_TIDY_TOOL_COMPILE_NVCCCOMPATIBILITY_H
#define CUDA_TIDY_TOOL_COMPILE_NVCCCOMPATIBILITY_H

#include "llvm/ADT/FunctionExtras.h"

namespace clang {
class Decl;
class Preprocessor;
class Token;
} // namespace clang

namespace cudatidy {

/// Whether the diagnostic is an error for code that nvcc accepts, which Clang
/// keeps in the AST all the same.
bool isHarmless(unsigned Id);

/// Whether it is a default constructor or a destructor, which Clang must see to
/// be empty in a `__shared__` object.
bool mayBuildSharedObject(const clang::Decl &Function);

/// Whether neither Clang nor the analysis needs the body of \p Function.
bool maySkipBody(const clang::Decl &Function);

/// Makes the parser read `<<<{x, y}, n>>>` as `<<<dim3{x, y}, n>>>`. It takes
/// the preprocessor's only token watcher, and shows each token to \p Also.
void acceptBracedShapes(
    clang::Preprocessor &Reader,
    llvm::unique_function<void(const clang::Token &)> Also = nullptr);

} // namespace cudatidy

#endif
