// What the server remembers of a CUDA file from one parse to the next. A parse
// only brings it up to date and shows it, so nothing depends on how often
// clangd parses, or on which of its parses it publishes.

#ifndef CUDA_TIDY_TOOL_CLANGD_OPENFILE_H
#define CUDA_TIDY_TOOL_CLANGD_OPENFILE_H

#include "tool/clangd/Buffers.h"
#include "tool/clangd/Focus.h"
#include "tool/clangd/Request.h"

namespace cudatidy {

struct OpenFile {
  std::string Text;
  CheckConfig Config;
  /// Their offsets in this file are in Text. Lines and columns are not kept up.
  std::vector<Finding> Findings;
  /// Why the last background run gave no findings, or nothing.
  std::string Failure;
  TypingWatch Typing;
  bool IsHalfTyped = false;
  std::vector<TextSpan> Errors;
  /// The part of Text that has changed since any check has looked.
  std::optional<TextSpan> Unchecked;

  /// Its checks take too long to be waited for.
  bool IsSlow = false;
  /// So do those of these kernels, and those after an edit of these functions.
  std::set<std::string> SlowKernels, SlowEdits;

  /// Its findings depend on other files, which only a background run reads.
  bool IsLinked = false;
  /// The names through which they may, and those for which that was found out.
  std::string Linkable, Probed;
  /// As in LintReply.
  std::shared_ptr<const Links> Told = std::make_shared<Links>();
  std::map<std::string, std::string> Read;

  /// What would lint Text in the background, if there may be a need to.
  std::optional<LintRequest> Request;
  /// That of its run, until that ends.
  unsigned Ticket = 0;
  /// The digest of the reply that Findings are from, if they are from one.
  std::string Answer;
  /// A change of it makes clangd parse again.
  unsigned Revision = 0;

  /// Carries the findings of \p File over to \p Edited. They lose their fixes,
  /// and one in the part that has changed is dropped.
  void follow(llvm::StringRef File, llvm::StringRef Edited);

  /// Takes the reply to Request. Returns whether it has to be shown.
  bool take(LintReply Reply, std::string Digest);

  /// Calls \p Use with that of the real path \p File, under a lock.
  static void with(llvm::StringRef File,
                   llvm::function_ref<void(OpenFile &)> Use);
  static void
  forEach(llvm::function_ref<void(llvm::StringRef, OpenFile &)> Use);
  static void forget(llvm::StringRef File);
};

} // namespace cudatidy

#endif
