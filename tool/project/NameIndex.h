#ifndef CUDA_TIDY_TOOL_PROJECT_NAMEINDEX_H
#define CUDA_TIDY_TOOL_PROJECT_NAMEINDEX_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cudatidy {

/// How a file has a name.
struct Mention {
  std::string File;
  /// In a function, a macro or an initialiser.
  bool IsUsed = false;
  /// It is used after `::`, `.` or `->`.
  bool IsQualified = false;
  /// It is the name of a function with a body.
  bool IsDefined = false;
  /// It may be declared as a function or a class.
  bool IsDeclared = false;
  /// It is all of a string, as when the driver looks a kernel up.
  bool IsQuoted = false;
  /// The functions and macros that use it; an empty name for anything else.
  std::set<std::string> Users;
};

/// Calls \p Visit for each name in the C++ source \p Text, with a mention that
/// has no file.
void forEachMention(
    const std::string &Text,
    llvm::function_ref<void(llvm::StringRef Name, const Mention &)> Visit);

/// The files of one tree that have a name, judged by their text alone.
class NameIndex {
public:
  /// \p Named are looked at even if a walk of \p Root passes over them.
  NameIndex(const std::string &Root, const std::set<std::string> &Named);

  /// Reads the tree once for all of \p Names that it has not looked for yet.
  void lookFor(const std::set<std::string> &Names);
  /// Sorted by file. Call lookFor() first.
  const std::vector<Mention> &mentionsOf(const std::string &Name) const {
    return Mentions.at(Name);
  }

private:
  struct Source {
    std::string File;
    /// The hashes of its words, sorted, once it was read. With them, a later
    /// search reads only the files that may have a name.
    std::optional<std::vector<uint32_t>> Words;
  };

  std::vector<Source> Sources;
  std::map<std::string, std::vector<Mention>> Mentions;
};

/// Whether \p File is a test, an example or a benchmark, and \p Subject is
/// none.
bool isTestOf(llvm::StringRef File, llvm::StringRef Subject);

} // namespace cudatidy

#endif
