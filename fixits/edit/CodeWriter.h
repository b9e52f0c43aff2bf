#ifndef CUDA_TIDY_FIXITS_EDIT_CODEWRITER_H
#define CUDA_TIDY_FIXITS_EDIT_CODEWRITER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <string>

namespace cudatidy {

/// Builds lines of code that are indented like the code that they replace.
class CodeWriter {
public:
  CodeWriter(llvm::StringRef Indent, llvm::StringRef Step)
      : Indent(Indent), Step(Step) {}

  void line(const llvm::Twine &Text);
  /// Leaves one empty line, unless there is one or a block has just opened.
  void gap();
  /// Writes \p Head, then \p Items with \p Separator between them, then \p
  /// Tail. A line that grows long breaks after a separator.
  void list(llvm::StringRef Head, llvm::ArrayRef<std::string> Items,
            llvm::StringRef Separator, llvm::StringRef Tail);
  /// Copies \p Text, whose lines were indented by \p OldIndent.
  void paste(llvm::StringRef Text, llvm::StringRef OldIndent);

  void open(const llvm::Twine &Head);
  void indent() { Indent += Step; }
  void close(llvm::StringRef Tail = "}");

  /// The code, without the first line's indentation and the last line's end.
  std::string str() const { return llvm::StringRef(Code).trim().str(); }

private:
  std::string Code;
  std::string Indent;
  std::string Step;
};

} // namespace cudatidy

#endif
