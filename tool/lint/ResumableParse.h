#ifndef CUDA_TIDY_TOOL_LINT_RESUMABLEPARSE_H
#define CUDA_TIDY_TOOL_LINT_RESUMABLEPARSE_H

#include "clang/Parse/Parser.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cudatidy {

/// What clang::ParseAST() does, with a pause after the forced headers, at which
/// the main file is not yet known. Until then placeholder() stands in for it.
class ResumableParse {
public:
  static llvm::MemoryBufferRef placeholder();

  /// \p PrefixFile is the last forced header, and lists an IncludePrefix.
  ResumableParse(clang::CompilerInstance &Compiler, llvm::StringRef PrefixFile);

  /// Returns false if the headers end in the middle of a declaration.
  bool parseOpening();
  /// Returns false if \p File turns out not to begin with the include prefix,
  /// so that the AST may differ from that of an ordinary parse.
  bool parseRest(llvm::StringRef File);

  bool isInPlaceholder(clang::SourceLocation Location) const;

private:
  class Replay;

  /// Returns false at the end of the input.
  bool parseDeclaration();

  clang::CompilerInstance &Compiler;
  clang::FileID Placeholder;
  clang::Parser Reader;
  clang::EnterExpressionEvaluationContext Evaluated;
  /// The preprocessor owns it.
  Replay *Includes;
};

} // namespace cudatidy

#endif
