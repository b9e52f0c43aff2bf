#include "tool/support/Version.h"

#include "tool/support/Files.h"
#include "clang/Basic/Version.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace cudatidy {

StringRef version() { return CUDA_TIDY_VERSION; }

const std::string &buildIdentity() {
  static const std::string Identity = [] {
    auto Program = MemoryBuffer::getFile("/proc/self/exe", /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
    return (Program ? digest((*Program)->getBuffer()) : version().str()) +
           clang::getClangFullVersion();
  }();
  return Identity;
}

} // namespace cudatidy
