// Sums and sizes in the author's own words.

#ifndef CUDA_TIDY_FIXITS_VECTORIZE_SPELLING_H
#define CUDA_TIDY_FIXITS_VECTORIZE_SPELLING_H

#include "fixits/edit/SourceText.h"
#include "fixits/vectorize/SweepSyntax.h"

namespace cudatidy {

using Strings = llvm::SmallVector<std::string, 4>;

std::string spellSum(const Addends &Parts, SourceText &Source);
/// The sum of \p Parts in the integer \p Type, which is called \p Name.
std::string spellOffset(const Addends &Parts, clang::QualType Type,
                        llvm::StringRef Name, const clang::ASTContext &Context,
                        SourceText &Source);
/// \p Sum as the operand of a cast or a subscript.
std::string grouped(llvm::StringRef Sum);
/// An expression for the largest of \p Sizes.
std::string spellLargest(llvm::ArrayRef<std::string> Sizes);

} // namespace cudatidy

#endif
