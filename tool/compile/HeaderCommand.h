#ifndef CUDA_TIDY_TOOL_COMPILE_HEADERCOMMAND_H
#define CUDA_TIDY_TOOL_COMPILE_HEADERCOMMAND_H

#include <string>

namespace cudatidy {

struct MissingHeaders {
  bool Cuda = false;
  /// Those of the C and C++ libraries.
  bool Host = false;
};

/// A line for a shell that gets the \p Missing headers with the package
/// managers of this machine, and puts them where they will be found.
std::string headerCommand(MissingHeaders Missing);

} // namespace cudatidy

#endif
