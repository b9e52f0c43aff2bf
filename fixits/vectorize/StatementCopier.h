#ifndef CUDA_TIDY_FIXITS_VECTORIZE_STATEMENTCOPIER_H
#define CUDA_TIDY_FIXITS_VECTORIZE_STATEMENTCOPIER_H

#include "fixits/edit/CodeWriter.h"
#include "fixits/vectorize/Plan.h"

namespace cudatidy {

/// Copies the author's statements out of the replaced code, with their
/// comments.
class StatementCopier {
public:
  StatementCopier(const SweepSyntax &Shape, const FunctionSyntax &Syntax,
                  SourceText &Source);

  /// The text that the rewrite replaces.
  Span replaced() const { return Replaced; }
  /// A writer that starts at the replaced text's indentation.
  CodeWriter writer() const;

  /// Whether the new code needs braces to keep its names to itself.
  bool needsBlock() const;

  void copy(const clang::Stmt *Statement, const Edits &Changes,
            CodeWriter &Out);
  /// Copies only the comments around a statement that goes away.
  void copyComments(const clang::Stmt *Statement, CodeWriter &Out);
  /// The replaced text then begins in the first column.
  bool hasPragma() const;

private:
  Span withComments(const clang::Stmt *Statement);

  const SweepSyntax &Shape;
  const FunctionSyntax &Syntax;
  SourceText &Source;
  Span Replaced;
};

} // namespace cudatidy

#endif
