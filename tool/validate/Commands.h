#ifndef CUDA_TIDY_TOOL_VALIDATE_COMMANDS_H
#define CUDA_TIDY_TOOL_VALIDATE_COMMANDS_H

#include "tool/cli/CommandLine.h"

namespace cudatidy {

ExitStatus runValidate(CommandArguments Arguments);
/// Once the program has run, this ends the process in the way that it ended.
ExitStatus runRecord(CommandArguments Arguments);

} // namespace cudatidy

#endif
