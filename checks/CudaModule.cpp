// The list of checks.

#include "checks/UnrollCandidateCheck.h"
#include "checks/VectorizeAccessCheck.h"
#include "clang-tidy/ClangTidyModule.h"

using namespace clang::tidy;

namespace cudatidy {
namespace {

class CudaModule : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    Factories.registerCheck<UnrollCandidateCheck>("cuda-unroll-candidate");
    Factories.registerCheck<VectorizeAccessCheck>("cuda-vectorize-access");
  }
};

const ClangTidyModuleRegistry::Add<CudaModule>
    Registration("cuda-module", "Checks for memory accesses in CUDA kernels.");

} // namespace
} // namespace cudatidy
