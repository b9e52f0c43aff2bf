#ifndef CUDA_TIDY_FIXITS_EDIT_RAWTEXT_H
#define CUDA_TIDY_FIXITS_EDIT_RAWTEXT_H

#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cudatidy {

/// The bytes from Begin up to End.
struct ByteRange {
  size_t Begin = 0;
  size_t End = 0;

  size_t size() const { return End - Begin; }
  bool contains(size_t Offset) const { return Begin <= Offset && Offset < End; }
  llvm::StringRef in(llvm::StringRef Text) const {
    return Text.slice(Begin, End);
  }
};

struct RawToken : ByteRange {
  clang::tok::TokenKind Kind = clang::tok::unknown;
  /// No backslash joins its line to that of the token before it.
  bool StartsLine = false;

  bool isComment() const { return Kind == clang::tok::comment; }
};

/// A file's lines and tokens, comments included, before any preprocessing.
class RawText {
public:
  explicit RawText(std::string Text);

  llvm::StringRef text() const { return Text; }
  llvm::StringRef text(ByteRange Where) const { return Where.in(Text); }

  llvm::ArrayRef<RawToken> tokens() const { return Tokens; }
  /// Those that lie in \p Where, if only in part.
  llvm::ArrayRef<RawToken> tokens(ByteRange Where) const;

  /// Without its line break.
  ByteRange lineAt(size_t Offset) const;
  /// From the line of its Begin to that of its End.
  std::vector<ByteRange> lines(ByteRange Where) const;
  /// Where the line after that of \p Offset begins, or the end of the text.
  size_t nextLine(size_t Offset) const;
  /// The blanks at the start of \p Line.
  llvm::StringRef indentOf(ByteRange Line) const;

private:
  std::string Text;
  std::vector<RawToken> Tokens;
};

} // namespace cudatidy

#endif
