#ifndef CUDA_TIDY_ANALYSIS_DOMAIN_CONGRUENCE_H
#define CUDA_TIDY_ANALYSIS_DOMAIN_CONGRUENCE_H

#include "analysis/domain/Term.h"

namespace cudatidy {

/// Whether \p Value is a multiple of \p Modulus, a power of two, whenever all
/// conditions in \p Facts hold. False means only that no proof was found.
bool provablyMultiple(Term Value, unsigned Modulus,
                      llvm::ArrayRef<Term> Facts = {});

/// The remainder other than 0 that \p Value provably leaves by \p Modulus, any
/// positive number, where \p Facts hold and can hold.
std::optional<int64_t> provedRemainder(Term Value, int64_t Modulus,
                                       llvm::ArrayRef<Term> Facts);

} // namespace cudatidy

#endif
