#ifndef CUDA_TIDY_TOOL_LINT_LINTER_H
#define CUDA_TIDY_TOOL_LINT_LINTER_H

#include "tool/compile/CompileFlags.h"
#include "tool/compile/Toolkit.h"
#include "tool/lint/Report.h"
#include "tool/lint/Settings.h"
#include "tool/support/Files.h"
#include <memory>

namespace cudatidy {

class Analysis;
struct UnitResult;

/// Lints a set of files. It never writes to them.
class Linter {
public:
  /// Finds the files, their flags and configurations, and the toolkit.
  static llvm::Expected<std::unique_ptr<Linter>> create(const Settings &Given);
  ~Linter();

  const Settings &settings() const;
  const Toolkit &toolkit() const;
  /// Sorted by file.
  llvm::ArrayRef<Unit> units() const;

  /// Lints all units, the first time that it is called.
  const Report &lint();

  /// The units that read \p File, which may be a header. Call lint() first.
  std::vector<const Unit *> unitsReading(llvm::StringRef File) const;

  /// Parses \p Source, one of units(), with \p Replaced in place of the files
  /// on disk, and calls \p Use while the AST is alive. After lint() the
  /// analysis knows the launches of other files. This runs in the calling
  /// process: call it from runInWorker() to outlive a crash.
  llvm::Error analyse(const Unit &Source, const FileTexts &Replaced,
                      llvm::function_ref<void(Analysis &)> Use);

private:
  struct State;
  explicit Linter(std::unique_ptr<State> Self);
  std::unique_ptr<State> Self;
};

} // namespace cudatidy

#endif
