// What ties cuda-tidy to the machine and to the user's other tools.

#ifndef CUDA_TIDY_TOOL_INTEGRATE_COMMANDS_H
#define CUDA_TIDY_TOOL_INTEGRATE_COMMANDS_H

#include "tool/cli/CommandLine.h"

namespace cudatidy {

class Linter;

ExitStatus runDoctor(CommandArguments Arguments);
ExitStatus runExport(CommandArguments Arguments);

/// Writes \p Path, as in `x.d`: a Make rule by which `x` depends on the files
/// and configurations that \p Source reads.
llvm::Error writeDepfile(Linter &Source, llvm::StringRef Path);

/// The major versions of the CUDA Toolkit that are supported.
inline constexpr unsigned OldestToolkit = 12;
inline constexpr unsigned NewestToolkit = 13;

} // namespace cudatidy

#endif
