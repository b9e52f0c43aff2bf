#ifndef CUDA_TIDY_FIXITS_REJOIN_REJOIN_H
#define CUDA_TIDY_FIXITS_REJOIN_REJOIN_H

#include "analysis/cost/Narrowing.h"
#include "fixits/edit/Fix.h"
#include "fixits/plan/KernelUses.h"

namespace cudatidy {

/// The edits that make one access of \p Split, in every instantiation of
/// \p Kernel, or a Refusal.
llvm::Expected<Edits> rejoin(const Narrowing &Split, const KernelModel &Kernel,
                             Analysis &Unit, KernelUses &Uses);

/// The edit that aligns \p Record to its size, if all its objects are proved to
/// lie so.
llvm::Expected<Edits> alignRecord(const clang::CXXRecordDecl &Record,
                                  Analysis &Unit, KernelUses &Uses);

/// Refuses at \p Place unless \p Address, a term of \p Kernel, is a multiple of
/// \p Alignment under \p Guard in each launch that there can be.
llvm::Error checkAligned(const KernelModel &Kernel, Term Address,
                         llvm::ArrayRef<Term> Guard, unsigned Alignment,
                         clang::SourceLocation Place, Analysis &Unit,
                         KernelUses &Uses);

} // namespace cudatidy

#endif
