#ifndef CUDA_TIDY_RUNTIME_VALIDATE_COMPILE_RESOURCES_H
#define CUDA_TIDY_RUNTIME_VALIDATE_COMPILE_RESOURCES_H

#include "runtime-validate/format/Results.h"
#include <map>

namespace cudatidy::runtime {

/// By the kernel's symbol.
using ResourceTable = std::map<std::string, ResourceUse>;

/// Reads what `ptxas -v` prints.
ResourceTable parsePtxasReport(const std::string &Report);

/// Adds the widths of the loads and stores in \p Ptx that may be global.
void addAccessWidths(const std::string &Ptx, ResourceTable &Kernels);

/// The most threads that one block has registers for.
uint64_t largestBlockFor(const ResourceUse &Use);

/// Nothing for an architecture whose limits are not known here.
std::optional<double> occupancyOf(const ResourceUse &Use,
                                  const KernelCall &Call,
                                  const std::string &Architecture);

} // namespace cudatidy::runtime

#endif
