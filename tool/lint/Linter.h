#ifndef CUDA_TIDY_TOOL_LINT_LINTER_H
#define CUDA_TIDY_TOOL_LINT_LINTER_H

#include "tool/lint/IncludePrefixes.h"
#include "tool/lint/Linker.h"
#include "tool/lint/PrecompiledHeaders.h"
#include "tool/lint/UnitResult.h"
#include "tool/project/Project.h"
#include "tool/support/Files.h"
#include <memory>

namespace cudatidy {

class Analysis;

/// Lints a set of files. It never writes to them.
class Linter {
public:
  /// Finds the files, their flags and configurations, and the toolkit.
  static llvm::Expected<std::unique_ptr<Linter>> create(const Settings &Given);
  /// \p Unsaved stands in for the files on disk in lint() and its two halves.
  Linter(Settings Given, Project Files, FileTexts Unsaved = {});
  ~Linter();

  const Settings &settings() const { return Given; }
  const Toolkit &toolkit() const { return Files.Cuda; }
  const Project &project() const { return Files; }
  /// Sorted by file. lint() adds the included files that no unit has read.
  llvm::ArrayRef<Unit> units() const { return Files.Units; }

  /// Lints all units, the first time that it is called.
  const Report &lint();

  /// What lint() found in each of units().
  llvm::ArrayRef<UnitResult> results() const { return Results; }
  const UnitResult &resultOf(const Unit &Source) const;
  /// What lint() told \p Source of the other files.
  const Links &linksOf(const Unit &Source) const {
    return Linked->linksOf(indexOf(Source));
  }

  /// The units that read \p File, which may be a header. Call lint() first.
  std::vector<const Unit *> unitsReading(llvm::StringRef File) const;

  /// Parses \p Source, one of units(), with \p Replaced in place of the files
  /// on disk, and calls \p Use while the AST is alive. After lint() the
  /// analysis knows the launches of other files. This runs in the calling
  /// process: call it from runInWorker() to outlive a crash.
  llvm::Error analyse(const Unit &Source, const FileTexts &Replaced,
                      llvm::function_ref<void(Analysis &)> Use);

  /// Lints \p Chosen, some of units(), each without the launches of the others.
  std::vector<UnitResult> lintAlone(llvm::ArrayRef<const Unit *> Chosen);

  /// \p Before, the results of all units, once \p Replaced stands in for the
  /// files on disk. Of those, only files that \p Readers read are new.
  std::vector<UnitResult> relint(std::vector<UnitResult> Before,
                                 llvm::ArrayRef<const Unit *> Readers,
                                 const FileTexts &Replaced);

  /// Only parses each of \p Sources, with \p Replaced, and gives the messages
  /// of its errors, sorted.
  std::vector<std::vector<std::string>>
  parseErrors(llvm::ArrayRef<const Unit *> Sources, const FileTexts &Replaced);

  /// The second half of lint(), given lintAlone() of all units: lints again
  /// those that other files call, and joins the results.
  const Report &link(std::vector<UnitResult> Alone);

  /// The report that \p All, results of units(), come to. Call lint() first.
  Report reportOf(llvm::ArrayRef<UnitResult> All) const;

  size_t indexOf(const Unit &Source) const {
    return &Source - Files.Units.data();
  }

private:
  /// All that a result depends on but the files on disk.
  struct Job {
    const Unit &Source;
    const Links &Linked;
    const FileTexts &Replaced;
  };

  std::string keyOf(const Job &Work) const;
  std::string lintInWorker(const Job &Work, std::unique_ptr<ParsedUnit> Opened);
  /// A line with the result of each member.
  std::string lintBatchInWorker(const PrefixBatch &Batch,
                                llvm::ArrayRef<Job> Jobs);
  std::vector<PrefixBatch> batch(llvm::ArrayRef<Job> Jobs) const;
  /// Lints \p Jobs, which have the same files replaced, whatever is cached.
  std::vector<UnitResult> lintAfresh(llvm::ArrayRef<Job> Jobs);
  std::vector<UnitResult> lintEach(llvm::ArrayRef<Job> Jobs);
  void addUnreadFiles();
  /// Lints \p Chosen, units of \p Web, with their links, and then all that this
  /// affects until nothing changes. \p All has a result for each of its units.
  void settle(Linker &Web, std::vector<size_t> Chosen,
              std::vector<UnitResult> &All, const FileTexts &Replaced);

  Settings Given;
  Project Files;
  FileTexts Unsaved;
  Cache Store;
  PrecompiledHeaders Precompiled;
  std::optional<Linker> Linked;
  /// Of the files that are only read, and of the units with guesses.
  std::vector<UnitResult> Beside, Guesses;
  std::vector<UnitResult> Results;
  std::optional<Report> Whole;
};

} // namespace cudatidy

#endif
