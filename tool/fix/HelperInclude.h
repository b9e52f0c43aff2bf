#ifndef CUDA_TIDY_TOOL_FIX_HELPERINCLUDE_H
#define CUDA_TIDY_TOOL_FIX_HELPERINCLUDE_H

#include "fixits/edit/HelperText.h"

namespace cudatidy {

/// The text of \p File, whose real path is \p Path, with an `#include` of \p
/// Header in place of its helper parts. That follows the includes at the top if
/// it is then under the same conditions, and is left out if there is one.
std::string includeInPlaceOfParts(const RawText &File, llvm::StringRef Path,
                                  llvm::StringRef Header);

} // namespace cudatidy

#endif
