#ifndef CUDA_TIDY_FIXITS_EDIT_EDITEDFILE_H
#define CUDA_TIDY_FIXITS_EDIT_EDITEDFILE_H

#include "fixits/edit/RawText.h"
#include "clang/Tooling/Core/Replacement.h"

namespace cudatidy {

struct TextEdit {
  ByteRange Where;
  std::string Text;
};

/// A file before and after the edits of one fix.
class EditedFile {
public:
  /// What one edit takes out of before(), and what it puts into after().
  struct Patch {
    ByteRange Old;
    ByteRange New;
  };

  explicit EditedFile(llvm::StringRef Text) : Old(Text.str()), New(Old) {}

  /// Makes \p More, which are edits of after(). Makes none, and returns false,
  /// if they overlap.
  bool amend(llvm::ArrayRef<TextEdit> More);

  const RawText &before() const { return Old; }
  const RawText &after() const { return New; }
  /// Sorted.
  llvm::ArrayRef<Patch> patches() const { return Patches; }
  /// The patch that takes out the byte at \p Offset of before(), or null.
  const Patch *patchAt(size_t Offset) const;
  /// Where after() has a byte that no patch takes out.
  size_t shifted(size_t Offset) const {
    return Changes.getShiftedCodePosition(Offset);
  }

private:
  RawText Old;
  RawText New;
  clang::tooling::Replacements Changes;
  std::vector<Patch> Patches;
};

} // namespace cudatidy

#endif
