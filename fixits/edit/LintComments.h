// A lint comment, such as NOLINT, speaks of one line: its own, or the next one
// with code.

#ifndef CUDA_TIDY_FIXITS_EDIT_LINTCOMMENTS_H
#define CUDA_TIDY_FIXITS_EDIT_LINTCOMMENTS_H

#include "fixits/edit/EditedFile.h"
#include <optional>

namespace cudatidy {

struct LintComment {
  /// Above a line, this takes in the other comments down to that line.
  ByteRange Text;
  /// The line that it speaks of.
  ByteRange Line;

  bool isAbove() const { return Text.Begin < Line.Begin; }
};

std::vector<LintComment> findLintComments(const RawText &File);

/// Moves each lint comment to what the edits make of its line. Returns the
/// offset, in the old text, of one that they drop or whose line they split.
std::optional<size_t> reattachLintComments(EditedFile &File);

} // namespace cudatidy

#endif
