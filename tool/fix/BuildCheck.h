// The analysis reads a file in one way. Its build reads it in several, and a
// fix must suit them all.

#ifndef CUDA_TIDY_TOOL_FIX_BUILDCHECK_H
#define CUDA_TIDY_TOOL_FIX_BUILDCHECK_H

#include "tool/lint/Linter.h"
#include "tool/project/Includes.h"
#include <set>

namespace cudatidy {

/// A unit that has an error with some fixes, and lacks it without them.
struct Breakage {
  const Unit *Source;
  /// All that it reads.
  std::set<std::string> Files;
  /// A clause that names the unit and quotes the compiler.
  std::string Cause;
};

/// Those of \p Readers that lint with more errors \p After than \p Before.
std::vector<Breakage> brokenAmong(const Linter &Source,
                                  llvm::ArrayRef<const Unit *> Readers,
                                  llvm::ArrayRef<UnitResult> Before,
                                  llvm::ArrayRef<UnitResult> After);

class BuildCheck {
public:
  /// nvcc is left out all the same if the toolkit lacks it, or if
  /// `CUDA_TIDY_NO_NVCC` is set.
  BuildCheck(Linter &Source, bool UseNvcc);

  /// Builds each unit that reads one of \p Fixed in each way that linting does
  /// not, with Clang and then with nvcc. No text is built twice. \p Only, if
  /// given, has the units that count.
  std::vector<Breakage> check(const FileTexts &Fixed,
                              const std::set<const Unit *> *Only = nullptr);

  /// A line for each file that nvcc could not check.
  const std::set<std::string> &notes() const { return Notes; }

private:
  using Errors = std::vector<std::string>;
  enum class Compiler : uint8_t { Clang, Nvcc };

  /// One run of one compiler.
  struct Build {
    const Unit *Linted;
    Unit Configured;
    /// Tells it from the unit's other builds, as in " in the host pass".
    std::string Label;
  };

  const std::set<std::string> &filesOf(const Unit &Linted);
  std::vector<Build> configurationsOf(const Unit &Linted,
                                      const FileTexts &Fixed);
  static void addPasses(const Build &Whole, std::vector<Build> &Passes);
  std::string keyOf(Compiler With, const Build &Each, const FileTexts &Texts);
  std::vector<Errors> compile(llvm::ArrayRef<const Build *> Builds,
                              const FileTexts &Texts);
  std::vector<Errors> errorsOf(Compiler With,
                               llvm::ArrayRef<const Build *> Builds,
                               const FileTexts &Texts);
  void findBroken(Compiler With, llvm::ArrayRef<Build> Builds,
                  const FileTexts &Fixed,
                  std::map<const Unit *, std::string> &Causes);

  Linter &Source;
  bool UseNvcc;
  IncludeScanner Scanner;
  std::map<const Unit *, std::set<std::string>> Reached;
  std::map<std::string, Errors> Known;
  std::set<std::string> Notes;
};

} // namespace cudatidy

#endif
