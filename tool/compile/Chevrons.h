#ifndef CUDA_TIDY_TOOL_COMPILE_CHEVRONS_H
#define CUDA_TIDY_TOOL_COMPILE_CHEVRONS_H

#include <string>

namespace cudatidy {

/// Rewrites launches written as `<< <grid, block >> >`, which only nvcc
/// accepts. All else stays at its offset.
void joinChevrons(std::string &Source);

} // namespace cudatidy

#endif
