// nvcc accepts `__shared__ cuda::barrier<...> Gate;` and runs no constructor.
// Clang drops the variable and all that uses it, unless the constructor is
// trivial. So a first parse learns the classes, and a second sees them as such.

#ifndef CUDA_TIDY_TOOL_LINT_SHAREDOBJECTS_H
#define CUDA_TIDY_TOOL_LINT_SHAREDOBJECTS_H

#include "clang/Basic/SourceLocation.h"
#include <memory>
#include <set>
#include <string>

namespace clang {
class ASTConsumer;
class Sema;
} // namespace clang

namespace cudatidy {

/// Qualified, and without template arguments.
using ClassNames = std::set<std::string>;

/// Adds the class of the variable that is being declared at \p Where.
void addClassOfVariable(clang::Sema &Semantics, clang::SourceLocation Where,
                        ClassNames &Names);

/// While the unit is parsed, makes the default constructors and the destructors
/// of \p Names count as trivial.
std::unique_ptr<clang::ASTConsumer> treatAsTrivial(ClassNames Names);

} // namespace cudatidy

#endif
