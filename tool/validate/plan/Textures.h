#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_TEXTURES_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_TEXTURES_H

#include "analysis/model/KernelModel.h"
#include "runtime-validate/format/Manifest.h"

namespace cudatidy::validate {

/// Whether \p Type is spelled with the toolkit's name \p Alias for an integer.
bool isHandleType(clang::QualType Type, llvm::StringRef Alias);

inline bool isTexture(const Parameter &Formal) {
  return isHandleType(Formal.Type, "cudaTextureObject_t");
}

/// A texture that suits every fetch of \p Kernel, for arrays of up to \p Length
/// elements. Nothing unless those are all `tex1Dfetch`, or all `tex2D`, of one
/// type.
std::optional<runtime::Buffer> makeTexture(const KernelModel &Kernel,
                                           int64_t Length);

} // namespace cudatidy::validate

#endif
