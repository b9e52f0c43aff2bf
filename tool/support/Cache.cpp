// An entry is a line with the format's version, the digest of all that follows,
// a line of JSON with the inputs, and the value.

#include "tool/support/Cache.h"

#include "tool/support/Codec.h"
#include "tool/support/Files.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cudatidy {

static constexpr StringLiteral Magic = "cuda-tidy cache, version 1\n";
static constexpr size_t DigestSize = 32;
static constexpr StringLiteral BundlePrefix = "bundle of inputs ";
static constexpr StringLiteral Unchanged = "unchanged";
/// Clang reads a precompiled header in place, and needs it aligned.
static constexpr size_t ValueAlignment = 16;
static constexpr uint64_t MaxCacheBytes = uint64_t{2} << 30;

std::string CacheEntry::pack(const Dependencies &Inputs, StringRef Value) {
  std::string Packed = Magic.str() + std::string(DigestSize, ' ');
  size_t Body = Packed.size();
  Packed += toText(encode(Inputs));
  while ((Packed.size() + 1) % ValueAlignment != 0)
    Packed += ' ';
  Packed += '\n';
  Packed += Value;
  Packed.replace(Magic.size(), DigestSize,
                 digest(StringRef(Packed).substr(Body)));
  return Packed;
}

std::optional<CacheEntry>
CacheEntry::unpack(std::unique_ptr<MemoryBuffer> Packed) {
  StringRef Rest = Packed->getBuffer();
  if (!Rest.consume_front(Magic) ||
      Rest.take_front(DigestSize) != digest(Rest.substr(DigestSize)))
    return std::nullopt;
  auto [Inputs, Value] = Rest.substr(DigestSize).split('\n');
  CacheEntry Entry;
  if (!decodeText(Inputs, Entry.Inputs))
    return std::nullopt;
  Entry.Value = Value;
  Entry.Storage = std::move(Packed);
  return Entry;
}

std::string Cache::pathOf(StringRef Key) const {
  // pruneCache() touches only files with this prefix.
  return joinPath(Directory, "llvmcache-" + digest(Key));
}

const std::string &Cache::currentDigest(StringRef File) {
  auto [Known, IsNew] = Digests.try_emplace(File);
  if (IsNew && File.starts_with(BundlePrefix)) {
    // find() adds to the table, in which values stay where they are.
    std::string &State = Known->second;
    return State = find(File) ? Unchanged : "";
  }
  if (IsNew && sys::fs::exists(File)) {
    std::optional<std::string> Bytes;
    if (sys::fs::is_regular_file(File))
      Bytes = expectedToOptional(readFile(File));
    Known->second = Bytes ? digest(*Bytes) : "unreadable";
  }
  return Known->second;
}

std::optional<CacheEntry> Cache::find(StringRef Key) {
  std::string Path = pathOf(Key);
  if (Directory.empty() || !sys::fs::is_regular_file(Path))
    return std::nullopt;
  auto Packed = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Packed)
    return std::nullopt;
  std::optional<CacheEntry> Entry = CacheEntry::unpack(std::move(*Packed));
  auto HasChanged = [&](const auto &Input) {
    return currentDigest(Input.first) != Input.second;
  };
  if (!Entry || any_of(Entry->inputs(), HasChanged))
    return std::nullopt;
  return Entry;
}

void Cache::store(StringRef Key, StringRef Packed) const {
  if (!Directory.empty() && !sys::fs::create_directories(Directory))
    consumeError(writeFile(pathOf(Key), Packed));
}

Dependencies::value_type Cache::bundle(const Dependencies &Inputs) {
  std::string Packed = CacheEntry::pack(Inputs, "");
  std::string Key = BundlePrefix.str() + digest(Packed);
  if (!find(Key))
    store(Key, Packed);
  return {Key, Unchanged.str()};
}

void Cache::prune() const {
  CachePruningPolicy Policy;
  Policy.MaxSizePercentageOfAvailableSpace = 0;
  Policy.MaxSizeBytes = MaxCacheBytes;
  // pruneCache() ends the program if it cannot learn the size of the disk.
  if (!Directory.empty() && sys::fs::disk_space(Directory))
    pruneCache(Directory, Policy);
}

} // namespace cudatidy
