// What the worker does for each Task.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_TASKS_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_TASKS_H

#include "runtime-validate/gpu/Device.h"

namespace cudatidy::runtime {

Reply comparePrograms(Device &Gpu, const Job &Work);
Reply probeProgram(Device &Gpu, const Job &Work);
Reply sanitizeProgram(Device &Gpu, const Job &Work);
Reply timePrograms(Device &Gpu, const Job &Work);
/// In GB/s, counting the bytes read and the bytes written.
double measureCopy(Device &Gpu);

} // namespace cudatidy::runtime

#endif
