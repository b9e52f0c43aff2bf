#ifndef CUDA_TIDY_FIXITS_VECTORIZE_HELPERPARTS_H
#define CUDA_TIDY_FIXITS_VECTORIZE_HELPERPARTS_H

#include "fixits/edit/Helper.h"
#include "fixits/vectorize/Plan.h"

namespace cudatidy {

/// What the helper calls the cache hint \p Intrinsic: `Ldcs` for `__ldcs`.
std::string nameOfHint(llvm::StringRef Intrinsic);

/// The edits that define what \p Rewrite needs of the code in helper/. \p Used
/// are the names that the kernel's new text has from it.
llvm::Expected<Edits> defineHelper(const Plan &Rewrite, Helper &Shared,
                                   llvm::ArrayRef<llvm::StringRef> Used);

} // namespace cudatidy

#endif
