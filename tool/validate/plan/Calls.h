// The arguments that each version of a kernel gets for one input.

#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_CALLS_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_CALLS_H

#include "runtime-validate/format/Manifest.h"
#include "tool/validate/plan/BufferExtents.h"

namespace cudatidy::validate {

/// One launch in every version of the source; the original's comes first.
using LaunchVersions = std::vector<LaunchModel>;

/// The parameter of \p Original that \p Formal of a later version stands for:
/// the one of that name, or in a renamed but like signature, of that place.
const clang::ParmVarDecl *counterpart(const clang::ParmVarDecl &Formal,
                                      const clang::FunctionDecl &Original);
/// Its place in the `Parameters` of \p Original.
std::optional<size_t> counterpart(const Parameter &Formal,
                                  const KernelModel &Original);

/// Why no arguments can be made up for \p Later, or nothing if they can.
llvm::Error checkSignature(const KernelModel &Later,
                           const KernelModel &Original);

/// \p Later for the input that gave \p Original the launch \p Before.
std::optional<ConcreteLaunch> bindLike(const LaunchModel &Later,
                                       Assignment &Values,
                                       const KernelModel &Original,
                                       const ConcreteLaunch &Before);

/// Where each of the original's pointer parameters points, by its index.
using Placement = std::map<size_t, runtime::Pointer>;

runtime::KernelCall makeCall(const KernelModel &Version,
                             const ConcreteLaunch &Start,
                             const KernelModel &Original,
                             const Placement &Pointers,
                             const KernelHints &Hints);

} // namespace cudatidy::validate

#endif
