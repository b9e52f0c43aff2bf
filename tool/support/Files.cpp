#include "tool/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cudatidy {

const std::string &workingDirectory() {
  static const std::string Directory = [] {
    SmallString<256> Real;
    return sys::fs::real_path(".", Real) ? std::string("/") : std::string(Real);
  }();
  return Directory;
}

std::string absolutePath(StringRef Path, StringRef Base) {
  SmallString<256> Whole(Path);
  if (!sys::path::is_absolute(Whole))
    Whole = joinPath(Base.empty() ? workingDirectory() : Base, Path);
  // After a symbolic link, `..` leads to the parent of the link's target.
  SmallString<256> Real;
  if (Whole.str().contains("..") && !sys::fs::real_path(Whole, Real))
    return std::string(Real);
  sys::path::remove_dots(Whole, /*remove_dot_dot=*/true);
  return std::string(Whole);
}

std::string realPath(StringRef Path) {
  SmallString<256> Real;
  return sys::fs::real_path(Path, Real) ? absolutePath(Path)
                                        : std::string(Real);
}

std::string futurePath(StringRef Path) {
  StringRef Parent = sys::path::parent_path(Path);
  if (Parent.empty() || sys::fs::exists(Path))
    return realPath(Path);
  return absolutePath(sys::path::filename(Path), futurePath(Parent));
}

std::string displayPath(StringRef Path) {
  StringRef Here = workingDirectory();
  if (Path == Here || !isWithin(Path, Here))
    return Path.str();
  return Path.drop_front(Here.size()).ltrim('/').str();
}

std::string joinPath(StringRef Parent, const Twine &Child) {
  SmallString<256> Whole(Parent);
  sys::path::append(Whole, Child);
  return std::string(Whole);
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

size_t sharedFolders(StringRef First, StringRef Second) {
  const auto *Differs =
      std::mismatch(First.begin(), First.end(), Second.begin(), Second.end())
          .first;
  return std::count(First.begin(), Differs, '/');
}

Expected<std::string> readFile(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false,
                                      /*IsVolatile=*/true);
  if (!Buffer)
    return createStringError("cannot read '" + displayPath(Path) +
                             "': " + Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

Expected<std::string> readText(StringRef Path) {
  Expected<std::string> Bytes = readFile(Path);
  if (!Bytes)
    return Bytes;
  ArrayRef<char> Raw(Bytes->data(), Bytes->size());
  std::string Converted;
  if (hasUTF16ByteOrderMark(Raw) && convertUTF16ToUTF8String(Raw, Converted))
    return Converted;
  StringRef Text = *Bytes;
  Text.consume_front(ByteOrderMark);
  return Text.str();
}

std::string digest(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, /*LowerCase=*/true, 16) +
         utohexstr(Hash.low64, /*LowerCase=*/true, 16);
}

} // namespace cudatidy
