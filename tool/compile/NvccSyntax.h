#ifndef CUDA_TIDY_TOOL_COMPILE_NVCCSYNTAX_H
#define CUDA_TIDY_TOOL_COMPILE_NVCCSYNTAX_H

#include <string>

namespace cudatidy {

/// Rewrites what only nvcc accepts: launches written as `<< <grid, block >> >`,
/// and operands of `asm` with no comma between them. All else stays at its
/// offset.
void respellForClang(std::string &Source);

} // namespace cudatidy

#endif
