#ifndef CUDA_TIDY_FIXITS_EDIT_SOURCETEXT_H
#define CUDA_TIDY_FIXITS_EDIT_SOURCETEXT_H

#include "fixits/edit/Fix.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class SourceManager;
} // namespace clang

namespace cudatidy {

/// The characters from Begin up to End, both places in one file.
struct Span {
  clang::SourceLocation Begin;
  clang::SourceLocation End;

  bool contains(clang::SourceLocation Place) const {
    return Begin <= Place && Place < End;
  }
};

/// Reads the text of nodes. A node inside a macro's definition has none: the
/// answer is then empty, and takeError() tells of it.
class SourceText {
public:
  explicit SourceText(const clang::ASTContext &Context);

  /// The span of \p Range, or nothing if it is part of a macro's definition.
  std::optional<Span> find(clang::SourceRange Range) const;
  Span span(clang::SourceRange Range);
  Span span(const clang::Stmt *Node) { return span(Node->getSourceRange()); }
  /// With the semicolon, which an expression statement's range leaves out.
  Span statementSpan(const clang::Stmt *Statement);

  llvm::StringRef text(Span Where) const;
  /// Also for an expression in a macro's definition that takes no argument.
  std::string text(const clang::Stmt *Node);
  bool hasText(const clang::Stmt *Node) const {
    return find(Node->getSourceRange()) || findInMacro(Node);
  }
  /// \p Where with those of \p Changes made that lie inside it.
  std::string text(Span Where, Edits Changes) const;
  /// Whether both have text, and it differs at most in blanks.
  bool isSpelledAlike(const clang::Stmt *Left, const clang::Stmt *Right);
  /// \p Value as an operand of `*` or `/`, in parentheses if it needs them.
  std::string factor(const clang::Expr *Value);
  /// The same for an operand of `+`.
  std::string addend(const clang::Expr *Value);

  /// The blanks at the start of the line of \p Place.
  llvm::StringRef indentAt(clang::SourceLocation Place) const;
  bool startsLine(clang::SourceLocation Place) const;
  /// The end of the line if only a comment follows \p Place; else \p Place.
  clang::SourceLocation afterComment(clang::SourceLocation Place) const;
  /// How often the identifier \p Word occurs in \p Where, outside comments.
  unsigned countWord(Span Where, llvm::StringRef Word) const;
  /// The first preprocessor directive in \p Where that is not a pragma.
  clang::SourceLocation findDirective(Span Where) const;
  llvm::StringSet<> identifiers(Span Where) const;
  /// The same without those in directives, and those that follow a `.`.
  llvm::StringSet<> namesInCode(Span Where) const;

  /// A refusal, if the text of some node was missing.
  llvm::Error takeError();

private:
  std::optional<Span> findInMacro(const clang::Stmt *Node) const;
  template <typename Action> void forEachToken(Span Where, Action Visit) const;

  const clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  std::optional<clang::SourceLocation> Missing;
};

} // namespace cudatidy

#endif
