#ifndef CUDA_TIDY_TOOL_LINT_SOURCEFILES_H
#define CUDA_TIDY_TOOL_LINT_SOURCEFILES_H

#include "tool/support/Cache.h"
#include "tool/support/Files.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cudatidy {

/// The disk as a parse sees it: with some files replaced or added, and with a
/// record of all that was looked for.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
public:
  explicit SourceFiles(FileTexts Replaced)
      : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()),
        Replaced(std::move(Replaced)) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override;

  const Dependencies &inputs() const { return Inputs; }
  /// Another parse has had a say in the result of this one.
  void addInputs(const Dependencies &More) {
    Inputs.insert(More.begin(), More.end());
  }
  /// The file as it is written, which may differ from what Clang was given.
  llvm::StringRef textOf(const std::string &RealPath);

private:
  /// For a replacement that is not on disk yet, or a folder above one.
  llvm::ErrorOr<llvm::vfs::Status> statusOfNew(const std::string &Path,
                                               std::error_code Missing) const;

  FileTexts Replaced;
  Dependencies Inputs;
};

} // namespace cudatidy

#endif
