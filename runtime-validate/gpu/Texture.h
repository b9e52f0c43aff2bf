#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_TEXTURE_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_TEXTURE_H

#include "runtime-validate/gpu/Device.h"

namespace cudatidy::runtime {

/// The handle of a texture object that reads \p Texels, destroyed with its last
/// copy. Coordinates are clamped, and in two dimensions floats are
/// interpolated.
std::shared_ptr<const uint64_t> createTexture(Device &Gpu, const Span &Texels,
                                              const TextureShape &Shape);

} // namespace cudatidy::runtime

#endif
