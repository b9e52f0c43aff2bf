// Has clang-format's library lay out one line at a time, so that it can change
// no other.

#ifndef CUDA_TIDY_FIXITS_EDIT_LINEFORMAT_H
#define CUDA_TIDY_FIXITS_EDIT_LINEFORMAT_H

#include "fixits/edit/EditedFile.h"
#include "clang/Format/Format.h"

namespace cudatidy {

class LineFormat {
public:
  /// That of the `.clang-format` for \p Path, or else what \p File suggests.
  /// Nothing if the project turns formatting off.
  static std::optional<LineFormat> of(llvm::StringRef Path, const RawText &File,
                                      llvm::vfs::FileSystem &Disk);

  bool isTooLong(llvm::StringRef Line) const { return excessOf(Line) > 0; }

  /// The blanks between the tokens of \p Line as the project has them; none if
  /// it has no `.clang-format`.
  std::vector<TextEdit> respace(llvm::StringRef Line) const;

  /// As few line breaks as make \p Line fit, or come closest to that.
  std::vector<TextEdit> wrap(llvm::StringRef Line) const;

private:
  LineFormat(clang::format::FormatStyle Style, bool IsConfigured);
  size_t excessOf(llvm::StringRef Lines) const;

  clang::format::FormatStyle Style;
  bool IsConfigured;
};

} // namespace cudatidy

#endif
