#ifndef CUDA_TIDY_TOOL_CLANGD_PARSEWATCH_H
#define CUDA_TIDY_TOOL_CLANGD_PARSEWATCH_H

#include "tool/clangd/Focus.h"
#include "tool/plugin/DiagnosticFilter.h"
#include <set>

namespace clang {
class CompilerInstance;
class Sema;
} // namespace clang

namespace cudatidy {

/// Notes the text and the errors of clangd's parse of an open file.
class ParseWatch : public DiagnosticFilter {
public:
  ParseWatch(clang::CompilerInstance &Compiler, bool Deferred);
  ~ParseWatch() override;

  /// That of the parse on this thread, or null.
  static const ParseWatch *current();

  /// Whether the checks must run in the background, not on this parse.
  bool defersChecks() const { return Deferred; }
  clang::Sema &sema() const;
  /// As the editor has it.
  const std::string &text() const { return Text; }
  /// Their messages, without those of code that nvcc accepts.
  const std::set<std::string> &errors() const { return Errors; }
  /// Those of them that are in the open file.
  std::vector<TextSpan> errorSpans() const;
  /// Whether the function around \p Where has an error.
  bool isInBrokenFunction(clang::SourceLocation Where) const;

private:
  void judge(Level Severity, const clang::Diagnostic &Info) override;

  clang::CompilerInstance &Compiler;
  bool Deferred;
  std::string Text;
  std::set<std::string> Errors;
  std::vector<clang::SourceLocation> ErrorPlaces;
};

} // namespace cudatidy

#endif
