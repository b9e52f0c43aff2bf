// The phrases that the checks' messages share.

#ifndef CUDA_TIDY_CHECKS_WORDING_H
#define CUDA_TIDY_CHECKS_WORDING_H

#include "analysis/judge/Requirement.h"
#include "analysis/judge/Witness.h"

namespace cudatidy {

/// "1 byte", "3 bytes".
std::string counted(int64_t Number, llvm::StringRef Noun);
/// "a", "a and b", "a, b and c". A long list ends in "and 4 more".
std::string listed(llvm::ArrayRef<std::string> Items);

/// The name of \p Base in quotes, or a stand-in if it has none.
std::string quoted(Term Base);
/// The buffer that \p Where points into, by the kernel's name for it.
std::string bufferOf(const Occurrence &Where);
/// \p Value as source text; nothing if a reader would not recognise it.
std::optional<std::string> spelled(Term Value);
/// "cols % 4".
std::optional<std::string> spelled(const Requirement &Needed);

/// "16-byte load".
std::string describeKind(const Access &Made);
/// "16-byte load from 'x'".
std::string describeAccess(const Occurrence &Where);
/// "n = 1001, blockIdx.x = 1".
std::string describeChoices(llvm::ArrayRef<std::pair<Term, int64_t>> Choices);

} // namespace cudatidy

#endif
