#ifndef CUDA_TIDY_TOOL_VALIDATE_COMMANDS_H
#define CUDA_TIDY_TOOL_VALIDATE_COMMANDS_H

#include "llvm/ADT/ArrayRef.h"
#include <string>

namespace cudatidy {

/// `cuda-tidy validate` and `cuda-tidy record`. \p Arguments are those after
/// the command's name, and the result is the exit status.
int runValidateCommand(llvm::ArrayRef<std::string> Arguments);
int runRecordCommand(llvm::ArrayRef<std::string> Arguments);

} // namespace cudatidy

#endif
