// Clang keeps lists of declarations to diagnose at the end of a file. In a
// precompiled header they make each of its users load thousands.

#ifndef CUDA_TIDY_TOOL_COMPILE_ENDOFFILECHECKS_H
#define CUDA_TIDY_TOOL_COMPILE_ENDOFFILECHECKS_H

#include "clang/AST/ASTConsumer.h"
#include <memory>

namespace cudatidy {

/// Takes those of system headers off the lists. It must come before the
/// consumer that writes the precompiled header.
std::unique_ptr<clang::ASTConsumer> dropSystemEndOfFileChecks();

} // namespace cudatidy

#endif
