#ifndef CUDA_TIDY_TOOL_SUPPORT_CACHE_H
#define CUDA_TIDY_TOOL_SUPPORT_CACHE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>
#include <optional>
#include <string>

namespace cudatidy {

/// The files that a computation looked for: the digest of each that it read,
/// and nothing for each file or folder that was not there.
using Dependencies = std::map<std::string, std::string>;

/// A value, with what it was computed from and a checksum.
class CacheEntry {
public:
  static std::string pack(const Dependencies &Inputs, llvm::StringRef Value);
  /// Nothing, if \p Packed is damaged or from another version.
  static std::optional<CacheEntry>
  unpack(std::unique_ptr<llvm::MemoryBuffer> Packed);

  llvm::StringRef value() const { return Value; }
  const Dependencies &inputs() const { return Inputs; }

private:
  std::unique_ptr<llvm::MemoryBuffer> Storage;
  Dependencies Inputs;
  llvm::StringRef Value;
};

/// A folder of entries that many processes may share. It never fails: whatever
/// is wrong with it, an entry is merely not found.
class Cache {
public:
  /// With no \p Directory it keeps nothing.
  explicit Cache(std::string Directory) : Directory(std::move(Directory)) {}

  /// The entry for \p Key, if all its inputs are as they were.
  std::optional<CacheEntry> find(llvm::StringRef Key);
  void store(llvm::StringRef Key, llvm::StringRef Packed) const;
  /// Stores \p Inputs, and returns one input that stands for them all. That
  /// keeps small the many entries that share them.
  Dependencies::value_type bundle(const Dependencies &Inputs);
  /// Removes entries that have long gone unused.
  void prune() const;

private:
  std::string pathOf(llvm::StringRef Key) const;
  const std::string &currentDigest(llvm::StringRef File);

  std::string Directory;
  llvm::StringMap<std::string> Digests;
};

} // namespace cudatidy

#endif
