#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_LAUNCHES_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_LAUNCHES_H

#include "analysis/trace/library/UnknownCalls.h"

namespace cudatidy {

/// The extents of the `dim3` at \p Address.
std::array<Term, 3> shapeAt(Machine &Run, const Scalar &Address);

/// The address of a copy of the argument, converted where the call did not.
Scalar passArgument(Machine &Run, UnknownCalls &Unknown, const Call &Made,
                    size_t Index, clang::QualType Formal);

/// Gives the address of the value passed for a parameter.
using ArgumentSource =
    llvm::function_ref<Scalar(const clang::ParmVarDecl &Formal)>;

/// Logs \p Start for each kernel that the function pointer \p Kernel may be.
void recordLaunch(Machine &Run, Launch Start, Term Kernel,
                  ArgumentSource Argument);

/// The launches that are calls of the runtime.
Modelled modelLaunch(Machine &Run, UnknownCalls &Unknown, const Call &Made,
                     llvm::StringRef Name);

} // namespace cudatidy

#endif
