// Holds the verdicts on random programs to a model that runs them: a proof is
// never violated, and a witness really fails. CUDA_TIDY_SEED gives others.

#include "analysis/judge/Judge.h"
#include "analysis/unit/Analysis.h"
#include "test/unit/RandomKernel.h"
#include "tool/compile/ClangCommand.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/Process.h"
#include "gtest/gtest.h"

namespace cudatidy {
namespace {

/// As much of the toolkit as the programs use, which parses in no time.
constexpr llvm::StringLiteral Toolkit = R"(
# 1 "toolkit.h" 3
#define __global__ __attribute__((global))
#include <__clang_cuda_builtin_vars.h>
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
struct alignas(16) float4 { float x, y, z, w; };
int cudaMalloc(void **, unsigned long);
int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
# 1 "programs.cu"
)";

constexpr int ProgramCount = 200;

class Verdicts : public testing::Test {
protected:
  void SetUp() override {
    unsigned Seed = 1;
    llvm::to_integer(llvm::sys::Process::GetEnv("CUDA_TIDY_SEED").value_or("1"),
                     Seed);
    std::mt19937 Engine(Seed);
    std::string Source = Toolkit.str();
    for (int Index = 0; Index < ProgramCount; ++Index)
      Source +=
          Programs.emplace_back(Engine).source("k" + std::to_string(Index));
    Parsed = clang::tooling::buildASTFromCodeWithArgs(
        Source,
        {"-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-w",
         "-Xclang", "-target-sdk-version=12.0",
         "-resource-dir=" + resourceDirectory()},
        "programs.cu");
    ASSERT_TRUE(Parsed && !Parsed->getDiagnostics().hasErrorOccurred());
    Unit.emplace(Parsed->getASTContext());
    Judged.emplace(*Unit);
    ASSERT_EQ(Unit->kernels().size(), Programs.size());
  }

  const RandomKernel &modelOf(const clang::FunctionDecl &Kernel) const {
    return Programs[std::stoul(Kernel.getName().drop_front().str())];
  }

  std::vector<RandomKernel> Programs;
  std::unique_ptr<clang::ASTUnit> Parsed;
  std::optional<Analysis> Unit;
  std::optional<Judge> Judged;
};

bool failsForSomeInput(llvm::function_ref<bool(int64_t, int64_t)> Fails) {
  for (int64_t N = 0; N < 40; ++N)
    for (int64_t Shift = 0; Shift < 8; ++Shift)
      if (Fails(N, Shift))
        return true;
  return false;
}

TEST_F(Verdicts, AlignmentProofsHoldAndWitnessesFail) {
  int Proved = 0, Refuted = 0;
  for (const clang::FunctionDecl *Kernel : Unit->kernels()) {
    const RandomKernel &Model = modelOf(*Kernel);
    SCOPED_TRACE(Model.source("kernel"));
    const AlignmentVerdicts &Found = Judged->alignment(*Kernel);
    for (const Misalignment &Fault : Found.Refuted) {
      const int64_t N = Fault.Failing.Arguments[1].value();
      const int64_t Shift = Fault.Failing.Arguments[2].value();
      EXPECT_TRUE(Model.run(N, Shift).IsMisaligned)
          << "n = " << N << ", shift = " << Shift;
    }
    Refuted += !Found.Refuted.empty();
    if (!Found.Refuted.empty() || !Found.Unknown.empty() ||
        !Found.Unjudged.empty())
      continue;
    ++Proved;
    EXPECT_FALSE(failsForSomeInput([&](int64_t N, int64_t Shift) {
      return Model.run(N, Shift).IsMisaligned;
    }));
  }
  // Answering "unknown" throughout must not pass.
  EXPECT_GT(Proved, ProgramCount / 4);
  EXPECT_GT(Refuted, ProgramCount / 5);
  EXPECT_GT(Proved + Refuted, ProgramCount * 9 / 10);
}

TEST_F(Verdicts, RemainderWitnessesFail) {
  int Faulty = 0, Found = 0;
  for (const clang::FunctionDecl *Kernel : Unit->kernels()) {
    const RandomKernel &Model = modelOf(*Kernel);
    SCOPED_TRACE(Model.source("kernel"));
    for (const RemainderFault &Fault : Judged->remainders(*Kernel)) {
      const int64_t N = Fault.Failing.Arguments[1].value();
      const int64_t Shift = Fault.Failing.Arguments[2].value();
      EXPECT_FALSE(Model.coversExactly(N, Shift))
          << "n = " << N << ", shift = " << Shift;
    }
    const bool Drops = failsForSomeInput([&](int64_t N, int64_t Shift) {
      const Outcome Result = Model.run(N, Shift);
      return Result.IsLaunched && std::ssize(Result.Written) < N;
    });
    Faulty += Drops;
    Found += Drops && !Judged->remainders(*Kernel).empty();
  }
  EXPECT_GT(Faulty, ProgramCount / 5);
  // One size is varied at a time, so checks that tie two together hide some.
  EXPECT_GT(Found, Faulty * 2 / 5);
}

TEST_F(Verdicts, SmallProgramsReachNoBound) {
  EXPECT_EQ(Judged->allAlignment().size(), Programs.size());
  for (const RemainderVerdicts *Found : Judged->allRemainders())
    EXPECT_TRUE(Found->Unknown.empty());
  for (const auto &[Kernel, Why] : Judged->gaps())
    ADD_FAILURE() << Why.Cause << "\n" << modelOf(*Kernel).source("kernel");
}

TEST(KernelVerdicts, KeepsNotJudgedApartFromProved) {
  AlignmentVerdicts Filed;
  Filed.add(Proved());
  Filed.add(NoFaultFound());
  Filed.add(NotJudged{"a bound"});
  EXPECT_TRUE(Filed.Refuted.empty() && Filed.Unknown.empty());
  ASSERT_EQ(Filed.Unjudged.size(), 1U);
  EXPECT_EQ(Filed.Unjudged[0].Cause, "a bound");
}

} // namespace
} // namespace cudatidy
