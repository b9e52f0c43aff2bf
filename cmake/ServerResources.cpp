// For a file that is not CUDA, clangd looks for Clang's headers in `lib/clang`
// beside itself. A self-contained server has them elsewhere.

#include "tool/compile/ClangCommand.h"

namespace cudatidy {

/// Is called in place of `clang::GetResourcesPath`.
std::string serverResources(const char *Program, void *Address) asm(
    "__wrap__ZN5clang16GetResourcesPathB5cxx11EPKcPv");

std::string serverResources(const char * /*Program*/, void * /*Address*/) {
  return resourceDirectory();
}

} // namespace cudatidy
