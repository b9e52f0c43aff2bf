// The steps in which threads combine their parts of a reduction.
//
// In each step a thread takes the value of a partner whose rank differs from
// its own in one bit. Once every bit of the rank has had its step, the first
// thread has the whole.

#ifndef CUDA_TIDY_ANALYSIS_IDIOM_EXCHANGES_H
#define CUDA_TIDY_ANALYSIS_IDIOM_EXCHANGES_H

#include "analysis/model/KernelModel.h"
#include "analysis/syntax/Syntax.h"

namespace cudatidy {

/// A set of the bits of a thread's rank in its block.
using RankBits = uint32_t;

/// The bits that tell \p Count threads apart; those of a whole block, if it is
/// not known.
RankBits rankBits(std::optional<int64_t> Count, const Target &Arch);

/// The bits that the distance \p Offset to a partner goes through at \p Taken:
/// a constant, or the variable of a loop around it that halves or doubles it.
RankBits partnerBits(Term Offset, const Step &Taken, const KernelModel &Kernel);

/// The bits that \p Call combines at once, if it is the library's reduction
/// over a warp, a tile or a block; otherwise none.
RankBits reducedBits(const clang::CallExpr &Call, const Target &Arch);

/// The operation, such as `+` or `max`, that a library's function or the
/// functor among its arguments is named after.
llvm::StringRef operationOfCall(const clang::CallExpr &Call);

} // namespace cudatidy

#endif
