#ifndef CUDA_TIDY_TOOL_VALIDATE_WORKFOLDER_H
#define CUDA_TIDY_TOOL_VALIDATE_WORKFOLDER_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace cudatidy::validate {

/// A folder that no other process uses. It lies in the cache if it can, where
/// the next run finds what an interrupted one left.
class WorkFolder {
public:
  static llvm::Expected<WorkFolder> open(llvm::StringRef CacheDirectory,
                                         llvm::StringRef Key);
  WorkFolder(WorkFolder &&Other);
  /// Removes the folder.
  ~WorkFolder();

  const std::string &path() const { return Path; }
  /// Leaves it for the next run, if it is in the cache.
  void keep() { Kept = Lock >= 0; }

private:
  WorkFolder(std::string Path, int Lock) : Path(std::move(Path)), Lock(Lock) {}

  std::string Path;
  int Lock;
  bool Kept = false;
};

} // namespace cudatidy::validate

#endif
