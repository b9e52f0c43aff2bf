#ifndef CUDA_TIDY_TOOL_CLI_COMMANDLINE_H
#define CUDA_TIDY_TOOL_CLI_COMMANDLINE_H

#include "tool/project/Settings.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"

namespace cudatidy {

enum class ExitStatus : uint8_t {
  Clean = 0,
  /// Findings, or a wrong fix.
  Findings = 1,
  /// Bad usage, or a file that could not be analysed.
  Trouble = 2,
};

/// A command's name, as in `cuda-tidy validate`, and then its arguments.
using CommandArguments = llvm::ArrayRef<const char *>;

/// Fills in the `llvm::cl` options that are alive. A command declares its own
/// as local variables, so that those of other commands are unknown to it.
/// Returns what follows `--`.
llvm::Expected<std::vector<std::string>>
parseOptions(CommandArguments Arguments, llvm::StringRef Overview);

/// Empty if there is no place for a cache.
std::string defaultCacheDirectory();

/// The options that say how files are analysed, rather than which.
class RunOptions {
public:
  RunOptions();
  Settings settings() const;

private:
  llvm::cl::opt<std::string> CudaPath;
  llvm::cl::opt<unsigned> Jobs;
  llvm::cl::opt<unsigned> Timeout;
  llvm::cl::opt<unsigned> MemoryLimit;
  llvm::cl::opt<std::string> CacheDirectory;
  llvm::cl::opt<bool> NoCache;
  llvm::cl::opt<bool> Profile;
};

/// parseOptions(), with `PATH...` and the other options that make up Settings.
/// \p NeedsPaths is asked once the options have their values.
llvm::Expected<Settings>
parseSettings(CommandArguments Arguments, llvm::StringRef Overview,
              llvm::function_ref<bool()> NeedsPaths = nullptr);

/// Prints \p Failure, and returns ExitStatus::Trouble.
ExitStatus fail(llvm::Error Failure);

} // namespace cudatidy

#endif
