// A project that asks which compiler reads it must get nvcc's branch. The
// toolkit's and the system's headers must not: Clang could not parse that.

#ifndef CUDA_TIDY_TOOL_COMPILE_NVCCIDENTITY_H
#define CUDA_TIDY_TOOL_COMPILE_NVCCIDENTITY_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace clang {
class Preprocessor;
} // namespace clang

namespace cudatidy {

/// The directives that make showNvccToUserCode() act.
std::string nvccMacros(llvm::StringRef ArchitectureList);

/// Defines nvcc's macros and hides Clang's, outside system headers.
void showNvccToUserCode(clang::Preprocessor &Reader);

/// Whether that may change what \p Text means.
bool asksForCompiler(llvm::StringRef Text);

} // namespace cudatidy

#endif
