// The list of checks.

#include "checks/MisalignedAccessCheck.h"
#include "checks/MissingRemainderCheck.h"
#include "checks/UnprovenAlignmentCheck.h"
#include "checks/UnrollCandidateCheck.h"
#include "checks/VectorizeAccessCheck.h"
#include "clang-tidy/ClangTidyModule.h"

using namespace clang::tidy;

namespace cudatidy {
namespace {

class CudaModule : public ClangTidyModule {
public:
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    Factories.registerCheck<MisalignedAccessCheck>("cuda-misaligned-access");
    Factories.registerCheck<MissingRemainderCheck>("cuda-missing-remainder");
    Factories.registerCheck<UnprovenAlignmentCheck>("cuda-unproven-alignment");
    Factories.registerCheck<UnrollCandidateCheck>("cuda-unroll-candidate");
    Factories.registerCheck<VectorizeAccessCheck>("cuda-vectorize-access");
  }
};

const ClangTidyModuleRegistry::Add<CudaModule>
    Registration("cuda-module", "Checks for memory accesses in CUDA kernels.");

} // namespace
} // namespace cudatidy
