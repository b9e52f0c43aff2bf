#ifndef CUDA_TIDY_TOOL_COMPILE_DATABASE_H
#define CUDA_TIDY_TOOL_COMPILE_DATABASE_H

#include "tool/compile/CompileFlags.h"
#include "llvm/Support/Error.h"
#include <map>

namespace cudatidy {

/// The CUDA commands of `compile_commands.json` files.
class Database {
public:
  /// Adds the database \p Path, or the one in that folder.
  llvm::Error load(llvm::StringRef Path);
  /// Adds the database whose text is \p Json, as if it lay in \p Folder.
  llvm::Error parse(llvm::StringRef Json, llvm::StringRef Folder);
  /// Adds the first database with CUDA commands in the usual places, looking
  /// from the folder \p Start up to \p Root.
  llvm::Error search(llvm::StringRef Start, llvm::StringRef Root);

  /// The distinct configurations of each file, by real path.
  using Table = std::map<std::string, std::vector<CompileFlags>>;
  const Table &files() const { return Files; }

  /// The flags of the file that lies nearest to \p File, if there is any.
  CompileFlags nearestFlags(llvm::StringRef File) const;

  /// The first nvcc that a command names; may be empty.
  llvm::StringRef compiler() const { return Compiler; }

  /// The folder of the first database with a CUDA command.
  llvm::StringRef origin() const { return Origin; }

private:
  Table Files;
  std::string Compiler;
  std::string Origin;
  /// For each folder that was searched, whether it had CUDA commands.
  std::map<std::string, bool> Searched;
  unsigned Commands = 0;
};

} // namespace cudatidy

#endif
