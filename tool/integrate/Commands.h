// What ties cuda-tidy to the machine and to the user's other tools.

#ifndef CUDA_TIDY_TOOL_INTEGRATE_COMMANDS_H
#define CUDA_TIDY_TOOL_INTEGRATE_COMMANDS_H

#include "tool/cli/CommandLine.h"

namespace cudatidy {

ExitStatus runDoctor(CommandArguments Arguments);
ExitStatus runExport(CommandArguments Arguments);

/// The major versions of the CUDA Toolkit that are supported.
inline constexpr unsigned OldestToolkit = 12;
inline constexpr unsigned NewestToolkit = 13;

} // namespace cudatidy

#endif
