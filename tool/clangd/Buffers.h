// The texts that the editor has open, in any language, by real path.

#ifndef CUDA_TIDY_TOOL_CLANGD_BUFFERS_H
#define CUDA_TIDY_TOOL_CLANGD_BUFFERS_H

#include "tool/support/Files.h"
#include <optional>
#include <set>

namespace cudatidy {

/// Tells a text that is half-typed: it has errors that the last whole one did
/// not have, and is not saved.
class TypingWatch {
public:
  bool isWhole(llvm::StringRef File, llvm::StringRef Text,
               const std::set<std::string> &Errors);

private:
  std::optional<std::set<std::string>> Settled;
};

struct EditorBuffer {
  /// As the editor spells it.
  std::string Path;
  std::optional<int64_t> Version;
  std::string Text;
};

/// The real path, or nothing if \p Uri names no file.
std::string fileOfUri(llvm::StringRef Uri);

/// Returns whether the text is new.
bool noteBuffer(llvm::StringRef File, EditorBuffer Current);
void forgetBuffer(llvm::StringRef File);
std::optional<EditorBuffer> bufferAt(llvm::StringRef File);

/// Takes note of the errors of one version. Returns whether wholeTexts() has
/// changed.
bool noteErrors(llvm::StringRef File, std::optional<int64_t> Version,
                const std::set<std::string> &Errors);

/// The last text of each buffer that was not half-typed.
FileTexts wholeTexts();

} // namespace cudatidy

#endif
