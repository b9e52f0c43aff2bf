#ifndef CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_HOLDERS_H
#define CUDA_TIDY_ANALYSIS_TRACE_LIBRARY_HOLDERS_H

#include "analysis/trace/library/Call.h"

namespace cudatidy {

/// A call of a member of `std::vector`, its iterators or a smart pointer. Each
/// of those holds one pointer, and a vector's length lies in front of its
/// elements.
Modelled modelHolder(Machine &Run, const Call &Made, llvm::StringRef Name);

/// Where a run of elements begins, and how many there are.
struct Elements {
  Scalar Begin;
  Term Count;
};

/// Those of the vector, initialiser list or array at \p Address. Of any other
/// type, no terms.
Elements elementsOf(Machine &Run, const Scalar &Address, clang::QualType Type);

} // namespace cudatidy

#endif
