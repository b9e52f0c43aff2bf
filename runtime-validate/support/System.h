#ifndef CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_SYSTEM_H
#define CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_SYSTEM_H

#include "runtime-validate/support/Result.h"
#include <string_view>
#include <sys/types.h>
#include <vector>

namespace cudatidy::runtime {

using Command = std::vector<std::string>;

/// "cannot <Action> '<Path>': <what errno says>".
Failure systemFailure(const std::string &Action, const std::string &Path);

Result<std::string> readFile(const std::string &Path);
/// Creates missing folders, and replaces the file in one step.
Status writeFile(const std::string &Path, std::string_view Content);
bool writeAll(int Descriptor, std::string_view Content);
std::string absolutePath(const std::string &Path);
std::optional<std::string> findInPath(const std::string &Program);
double secondsNow();

/// How a child process starts. A descriptor of -1 is inherited.
struct ChildSetup {
  std::string Folder;
  int Input = -1;
  /// For both standard output and standard error.
  int Output = -1;
  /// Lets the child be killed with all that it starts, and when we end.
  bool OwnGroup = false;
};

/// Runs no shell, so every word stays a word.
Result<pid_t> startProcess(const Command &Words, const ChildSetup &Setup = {});
/// The status as `waitpid` gives it.
int waitForProcess(pid_t Child);

struct ProcessOutput {
  bool Succeeded = false;
  std::string Text;
};
ProcessOutput runProcess(const Command &Words, const std::string &Folder = "");

} // namespace cudatidy::runtime

#endif
