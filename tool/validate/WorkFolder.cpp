#include "tool/validate/WorkFolder.h"

#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace cudatidy::validate {

Expected<WorkFolder> WorkFolder::open(StringRef CacheDirectory, StringRef Key) {
  std::string Cached = absolutePath(joinPath(CacheDirectory, "work/" + Key));
  if (!CacheDirectory.empty() && !sys::fs::create_directories(Cached) &&
      sys::fs::can_write(Cached)) {
    int Lock = ::open(Cached.c_str(), O_RDONLY | O_CLOEXEC);
    if (::flock(Lock, LOCK_EX | LOCK_NB) == 0)
      return WorkFolder(Cached, Lock);
    ::close(Lock);
  }
  SmallString<128> Temporary;
  if (std::error_code Failure =
          sys::fs::createUniqueDirectory("cuda-tidy", Temporary))
    return createStringError("cannot make a temporary folder: " +
                             Failure.message());
  return WorkFolder(Temporary.str().str(), -1);
}

WorkFolder::WorkFolder(WorkFolder &&Other)
    : Path(std::exchange(Other.Path, "")), Lock(std::exchange(Other.Lock, -1)),
      Kept(Other.Kept) {}

WorkFolder::~WorkFolder() {
  if (!Path.empty() && !Kept)
    std::ignore = sys::fs::remove_directories(Path);
  if (Lock >= 0)
    ::close(Lock);
}

} // namespace cudatidy::validate
