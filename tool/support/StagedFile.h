#ifndef CUDA_TIDY_TOOL_SUPPORT_STAGEDFILE_H
#define CUDA_TIDY_TOOL_SUPPORT_STAGEDFILE_H

#include "llvm/Support/FileSystem.h"
#include <optional>

namespace cudatidy {

/// New contents for a file, complete on disk beside it but not yet in its
/// place. They are removed unless committed.
class StagedFile {
public:
  /// \p Durable contents outlast a power failure that follows commit().
  static llvm::Expected<StagedFile>
  create(llvm::StringRef Path, llvm::StringRef Contents, bool Durable);
  StagedFile(StagedFile &&Other) noexcept;
  ~StagedFile();

  llvm::Error commit();

private:
  StagedFile(std::string Target, llvm::sys::fs::TempFile Temporary);

  std::string Target;
  std::optional<llvm::sys::fs::TempFile> Temporary;
};

} // namespace cudatidy

#endif
