#ifndef CUDA_TIDY_TOOL_SUPPORT_FILES_H
#define CUDA_TIDY_TOOL_SUPPORT_FILES_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <string>

namespace cudatidy {

/// Contents that stand in for files on disk, by real path.
using FileTexts = std::map<std::string, std::string>;

inline constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

/// The real path of the folder in which the program was started.
const std::string &workingDirectory();

/// \p Path made absolute against \p Base, or against the working directory,
/// without `.` and `..`. The file need not exist.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Base = {});

/// The one name of a file: absolute, with symbolic links resolved.
std::string realPath(llvm::StringRef Path);

/// The realPath() that \p Path will have once it and its folders are made.
std::string futurePath(llvm::StringRef Path);

/// \p Path as reports show it: relative, if it is below the working directory.
std::string displayPath(llvm::StringRef Path);

/// \p Parent and \p Child joined by one separator.
std::string joinPath(llvm::StringRef Parent, const llvm::Twine &Child);

/// Whether \p Path is \p Directory or lies below it.
bool isWithin(llvm::StringRef Path, llvm::StringRef Directory);

/// How many leading folders two absolute paths share.
size_t sharedFolders(llvm::StringRef First, llvm::StringRef Second);

/// The bytes of a file. An error names the file.
llvm::Expected<std::string> readFile(llvm::StringRef Path);

/// The text of a file that an editor or a shell may have saved with a byte
/// order mark or as UTF-16.
llvm::Expected<std::string> readText(llvm::StringRef Path);

/// Replaces or creates a file in one step.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);

/// A name for \p Bytes: 32 hexadecimal digits, the same on every machine.
std::string digest(llvm::StringRef Bytes);

} // namespace cudatidy

#endif
