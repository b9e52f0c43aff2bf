#ifndef CUDA_TIDY_TOOL_VALIDATE_RECORD_H
#define CUDA_TIDY_TOOL_VALIDATE_RECORD_H

#include "tool/project/Settings.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace cudatidy::validate {

/// Runs `record` with the arguments \p Words, and returns the program's status
/// as `waitpid` gives it.
llvm::Expected<int> record(const std::vector<std::string> &Words,
                           const Settings &Given);

} // namespace cudatidy::validate

#endif
