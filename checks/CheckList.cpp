// The one list of checks, and the clang-tidy module that offers them.

#include "checks/CheckInfo.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"

using namespace clang;

namespace cudatidy {

CheckFactory createBrokenAssumptionCheck;
CheckFactory createIndexOverflowCheck;
CheckFactory createMisalignedAccessCheck;
CheckFactory createMissingRemainderCheck;
CheckFactory createNarrowedAccessCheck;
CheckFactory createRegisterPressureCheck;
CheckFactory createUnprovenAlignmentCheck;
CheckFactory createUnrollCandidateCheck;
CheckFactory createVectorizeAccessCheck;

static constexpr FixVariant RegisterVariants[] = {
    {"a quarter of the factor or the blocks", {{"Divisor", "4"}}},
    {"a factor of 1, or one block", {{"Divisor", "1024"}}},
};
static constexpr FixVariant VectorVariants[] = {
    {"8-byte vectors", {{"VectorBytes", "8"}}},
    {"2 vectors per thread", {{"VectorsPerThread", "2"}}},
    {"4 vectors per thread", {{"VectorsPerThread", "4"}}},
    {"4 vectors unrolled", {{"VectorsPerThread", "4"}, {"UnrollFactor", "4"}}},
};

static constexpr CheckInfo Checks[] = {
    {.Name = BrokenAssumptionCheckName,
     .Kind = CheckKind::Fault,
     .Create = createBrokenAssumptionCheck,
     .IsOfHostCode = true},
    {"cuda-index-overflow", CheckKind::Fault, createIndexOverflowCheck},
    {"cuda-misaligned-access", CheckKind::Fault, createMisalignedAccessCheck,
     /*HasUnsafeFixes=*/true},
    {"cuda-missing-remainder", CheckKind::Fault, createMissingRemainderCheck,
     /*HasUnsafeFixes=*/true},
    {.Name = "cuda-narrowed-access",
     .Kind = CheckKind::Optimisation,
     .Create = createNarrowedAccessCheck,
     .FixRestsOnLaunches = true},
    {"cuda-register-pressure", CheckKind::Optimisation,
     createRegisterPressureCheck, /*HasUnsafeFixes=*/true,
     /*FixNeedsEveryUse=*/false, RegisterVariants},
    {"cuda-unproven-alignment", CheckKind::Doubt, createUnprovenAlignmentCheck,
     /*HasUnsafeFixes=*/true},
    {"cuda-unroll-candidate", CheckKind::Optimisation,
     createUnrollCandidateCheck, /*HasUnsafeFixes=*/true},
    {"cuda-vectorize-access", CheckKind::Optimisation,
     createVectorizeAccessCheck, /*HasUnsafeFixes=*/true,
     /*FixNeedsEveryUse=*/true, VectorVariants},
};

ArrayRef<CheckInfo> allChecks() {
  assert(
      llvm::is_sorted(llvm::map_range(Checks, std::mem_fn(&CheckInfo::Name))) &&
      "the list is sorted by name");
  return Checks;
}

CheckInfo checkNamed(StringRef Name) {
  const CheckInfo *Found = llvm::find_if(
      Checks, [&](const CheckInfo &Check) { return Check.Name == Name; });
  return Found == std::end(Checks) ? CheckInfo() : *Found;
}

void addCheckFactories(tidy::ClangTidyCheckFactories &Factories) {
  for (const CheckInfo &Check : allChecks())
    Factories.registerCheckFactory(Check.Name, Check.Create);
}

namespace {

class CudaModule : public tidy::ClangTidyModule {
public:
  void addCheckFactories(tidy::ClangTidyCheckFactories &Factories) override {
    cudatidy::addCheckFactories(Factories);
  }
};

const tidy::ClangTidyModuleRegistry::Add<CudaModule>
    Registration("cuda-module", "Checks for memory accesses in CUDA kernels.");

} // namespace

} // namespace cudatidy
