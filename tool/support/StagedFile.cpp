#include "tool/support/StagedFile.h"

#include "tool/support/Files.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <unistd.h>
#include <utility>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace cudatidy {

static Error cannotWrite(StringRef Path, const Twine &Cause) {
  return createStringError("cannot write '" + displayPath(Path) +
                           "': " + Cause);
}

static std::error_code fill(int Descriptor, StringRef Contents) {
  raw_fd_ostream Out(Descriptor, /*shouldClose=*/false);
  Out << Contents;
  Out.flush();
  std::error_code Failure = Out.error();
  Out.clear_error();
  return Failure;
}

StagedFile::StagedFile(std::string Target, fs::TempFile Temporary)
    : Target(std::move(Target)), Temporary(std::move(Temporary)) {}

StagedFile::StagedFile(StagedFile &&Other) noexcept
    : Target(std::move(Other.Target)),
      Temporary(std::exchange(Other.Temporary, std::nullopt)) {}

StagedFile::~StagedFile() {
  if (Temporary)
    consumeError(Temporary->discard());
}

Expected<StagedFile> StagedFile::create(StringRef Path, StringRef Contents,
                                        bool Durable) {
  std::string Target = realPath(Path);
  fs::file_status Old;
  bool Exists = !fs::status(Target, Old);
  if (Exists && !fs::is_regular_file(Old))
    return cannotWrite(Path, "it is not a regular file");
  if (Exists && !fs::can_write(Target))
    return cannotWrite(Path, "it is read-only");

  Expected<fs::TempFile> Temporary = fs::TempFile::create(
      joinPath(sys::path::parent_path(Target), ".cuda-tidy-%%%%%%%%"));
  if (!Temporary)
    return cannotWrite(Path, toString(Temporary.takeError()));
  int Descriptor = Temporary->FD;
  StagedFile Staged(std::move(Target), std::move(*Temporary));

  std::error_code Failure = fill(Descriptor, Contents);
  if (!Failure && Exists) {
    // Only root may give a file away; for anyone else it is already theirs.
    std::ignore =
        fs::changeFileOwnership(Descriptor, Old.getUser(), Old.getGroup());
    Failure = fs::setPermissions(Descriptor, Old.permissions());
  }
  if (!Failure && Durable && ::fsync(Descriptor) != 0)
    Failure = errnoAsErrorCode();
  if (Failure)
    return cannotWrite(Path, Failure.message());
  return Staged;
}

Error StagedFile::commit() {
  // TempFile::keep(Name) would fall back on a copy, which can stop half-way.
  if (std::error_code Failure = fs::rename(Temporary->TmpName, Target))
    return cannotWrite(Target, Failure.message());
  return std::exchange(Temporary, std::nullopt)->keep();
}

Error writeFile(StringRef Path, StringRef Contents) {
  Expected<StagedFile> Staged =
      StagedFile::create(Path, Contents, /*Durable=*/false);
  return Staged ? Staged->commit() : Staged.takeError();
}

} // namespace cudatidy
