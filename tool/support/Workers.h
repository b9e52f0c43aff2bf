// Work runs in forked processes, so that a crash or a hang costs one task.

#ifndef CUDA_TIDY_TOOL_SUPPORT_WORKERS_H
#define CUDA_TIDY_TOOL_SUPPORT_WORKERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <string>

namespace cudatidy {

struct WorkerLimits {
  /// Workers at a time; 0 for one per core.
  unsigned Jobs = 0;
  /// For each task; 0 for no limit.
  unsigned Seconds = 300;
  unsigned MemoryMiB = 8192;

  size_t workerCount() const;
};

/// Calls \p Work for each task below \p Count, in a process of its own. \p Done
/// gets, in this process and in any order, what Work returned or why it did
/// not return. If this process is itself a worker, its time stands still.
void runInWorkers(
    size_t Count, const WorkerLimits &Limits,
    llvm::function_ref<std::string(size_t)> Work,
    llvm::function_ref<void(size_t, llvm::Expected<std::string>)> Done);

/// runInWorkers() for one task.
llvm::Expected<std::string> runInWorker(const WorkerLimits &Limits,
                                        llvm::function_ref<std::string()> Work);

} // namespace cudatidy

#endif
