#ifndef CUDA_TIDY_TOOL_FIX_REWRITE_H
#define CUDA_TIDY_TOOL_FIX_REWRITE_H

#include "tool/lint/Report.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cudatidy {

/// \p Text with the line ending that most lines of \p Model have.
std::string withLineEndingOf(llvm::StringRef Model, llvm::StringRef Text);

/// \p Text after \p Edits, which are sorted, do not overlap and are all for one
/// file. New lines end as the file's do.
std::string rewrite(llvm::StringRef Text, llvm::ArrayRef<Edit> Edits);

} // namespace cudatidy

#endif
