#ifndef CUDA_TIDY_TOOL_CLI_COMMANDS_H
#define CUDA_TIDY_TOOL_CLI_COMMANDS_H

#include "tool/cli/CommandLine.h"

namespace cudatidy {

/// \p Overview opens the text of `--help`.
ExitStatus runLint(CommandArguments Arguments, llvm::StringRef Overview);
ExitStatus runMerge(CommandArguments Arguments);
ExitStatus runInfer(CommandArguments Arguments);
ExitStatus runExplain(CommandArguments Arguments);

} // namespace cudatidy

#endif
