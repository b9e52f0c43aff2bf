// The list of checks.

#include "clang-tidy/ClangTidyModule.h"

using namespace clang::tidy;

namespace cudatidy {
namespace {

class CudaModule : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    (void)Factories;
  }
};

const ClangTidyModuleRegistry::Add<CudaModule>
    Registration("cuda-module", "Checks for memory accesses in CUDA kernels.");

} // namespace
} // namespace cudatidy
