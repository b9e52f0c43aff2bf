// What the server remembers of a file from one parse to the next.

#ifndef CUDA_TIDY_TOOL_CLANGD_OPENFILE_H
#define CUDA_TIDY_TOOL_CLANGD_OPENFILE_H

#include "tool/lint/UnitResult.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>
#include <set>

namespace cudatidy {

struct OpenFile {
  std::string Text;
  /// Their offsets are in Text. Lines and columns are not kept up.
  std::vector<Finding> Findings;
  /// The errors of the last parse that was not half-typed.
  std::optional<std::set<std::string>> SettledErrors;
  /// Its checks take too long to be waited for.
  bool IsSlow = false;
  /// Its findings depend on other files, which only a background run reads.
  bool IsLinked = false;
  /// The names for which that was last found out.
  std::string Probed;
  /// A background run has ended, and no parse has shown its outcome.
  bool HasNews = false;
  /// Why the last background run gave no findings, or nothing.
  std::string Failure;
  /// Counts the background runs that have ended.
  unsigned Revision = 0;

  /// Carries the findings of \p File over to \p Edited. They lose their fixes,
  /// and one in the part that has changed is dropped.
  void follow(llvm::StringRef File, llvm::StringRef Edited);

  /// Calls \p Use with that of the real path \p File, under a lock.
  static void with(llvm::StringRef File,
                   llvm::function_ref<void(OpenFile &)> Use);
};

} // namespace cudatidy

#endif
