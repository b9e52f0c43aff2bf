#ifndef CUDA_TIDY_TOOL_INTEGRATE_STOCKCOMMAND_H
#define CUDA_TIDY_TOOL_INTEGRATE_STOCKCOMMAND_H

#include "tool/compile/CompileFlags.h"
#include "tool/compile/Toolkit.h"

namespace cudatidy {

/// The command under which any of Clang's tools reads \p File as cuda-tidy
/// does. The headers that it needs are written below \p Folder.
llvm::Expected<std::vector<std::string>> stockCommand(llvm::StringRef File,
                                                      const CompileFlags &Flags,
                                                      const Toolkit &Cuda,
                                                      llvm::StringRef Folder);

} // namespace cudatidy

#endif
