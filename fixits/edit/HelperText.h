#ifndef CUDA_TIDY_FIXITS_EDIT_HELPERTEXT_H
#define CUDA_TIDY_FIXITS_EDIT_HELPERTEXT_H

#include "fixits/edit/RawText.h"

namespace cudatidy {

/// A HelperPart as it stands in a file, with the lines that open and close its
/// namespace, and without the last line break.
struct WrittenPart : ByteRange {
  std::string Guard;
};

/// In the order of \p File.
std::vector<WrittenPart> findHelperParts(const RawText &File);

} // namespace cudatidy

#endif
