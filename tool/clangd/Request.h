// What a background run is asked, and what it answers.

#ifndef CUDA_TIDY_TOOL_CLANGD_REQUEST_H
#define CUDA_TIDY_TOOL_CLANGD_REQUEST_H

#include "tool/lint/Stored.h"
#include "tool/support/Files.h"

namespace cudatidy {

struct LintRequest {
  Unit Source;
  std::string ToolkitRoot;
  /// They stand in for the files on disk.
  FileTexts Texts;
};

struct LintReply {
  /// Those that name a place in the file.
  std::vector<Finding> Findings;
  /// Why the file was not analysed, or nothing.
  std::string Failure;
  /// Other files had a say in them.
  bool IsLinked = false;
  /// What those told the file. Nothing if it was seen only through them.
  std::optional<Links> Told;
  /// The digest of each of the project's files that was read.
  std::map<std::string, std::string> Read;
};

template <> struct Fields<LintRequest> {
  static void visit(auto &Record, auto Field) {
    Field("unit", Record.Source);
    Field("toolkit", Record.ToolkitRoot);
    Field("texts", Record.Texts);
  }
};

template <> struct Fields<LintReply> {
  static void visit(auto &Record, auto Field) {
    Field("findings", Record.Findings);
    Field("failure", Record.Failure);
    Field("isLinked", Record.IsLinked);
    Field("told", Record.Told);
    Field("read", Record.Read);
  }
};

/// The first argument of the process that serves a request.
inline constexpr llvm::StringLiteral ServeRequestFlag = "--cuda-tidy-request";

/// That process's main(). It writes its reply over the request in \p Path.
int serveRequest(llvm::StringRef Path);

} // namespace cudatidy

#endif
