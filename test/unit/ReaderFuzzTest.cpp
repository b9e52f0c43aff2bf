// Damaged input is refused with a reason, or is read and can then be used.

#include "analysis/judge/LaunchContext.h"
#include "analysis/unit/Dump.h"
#include "analysis/unit/Exchange.h"
#include "runtime-validate/format/Recording.h"
#include "runtime-validate/report/Terminal.h"
#include "test/unit/Mutator.h"
#include "tool/compile/ClangCommand.h"
#include "tool/compile/Database.h"
#include "tool/compile/NvccSyntax.h"
#include "tool/lint/Shards.h"
#include "tool/report/Baseline.h"
#include "tool/report/Formats.h"
#include "tool/validate/report/Reports.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "gtest/gtest.h"
#include <fstream>

using namespace cudatidy;

namespace {

/// Gives \p Read damaged copies of \p Valid. Both outcomes must be common, or
/// the damage does not reach the code that matters.
void fuzz(const std::string &Valid,
          llvm::function_ref<llvm::Error(const std::string &)> Read) {
  ASSERT_EQ(llvm::toString(Read(Valid)), "");
  Mutator Damage;
  unsigned long Rounds = Mutator::rounds(1500);
  unsigned long Refused = 0;
  for (unsigned long Round = 0; Round < Rounds; ++Round) {
    std::string Text = Damage.mutate(Valid);
    SCOPED_TRACE(Text);
    if (llvm::Error Failure = Read(Text)) {
      ++Refused;
      ASSERT_NE(llvm::toString(std::move(Failure)), "");
    }
  }
  EXPECT_GT(Refused, Rounds / 50);
  EXPECT_GT(Rounds - Refused, Rounds / 50);
}

/// The same for the validator's readers, which take a file's name.
template <typename Content>
void fuzzFile(const std::string &Valid,
              runtime::Result<Content> (*Read)(const std::string &),
              void (*Use)(const Content &)) {
  llvm::SmallString<128> Path;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("fuzz", "", Path));
  llvm::FileRemover Remover(Path);
  fuzz(Valid, [&](const std::string &Text) -> llvm::Error {
    // Emptying a file, or replacing it, would wait for the disk.
    EXPECT_FALSE(llvm::sys::fs::remove(Path));
    std::ofstream(Path.c_str()) << Text;
    runtime::Result<Content> Found = Read(Path.c_str());
    if (!Found)
      return llvm::createStringError(Found.message());
    Use(*Found);
    return llvm::Error::success();
  });
}

runtime::KernelCall callWithPointer() {
  return {.Arguments = {{.Hex = "0000000000000000", .Pointers = {{}}}}};
}

void expectUsable(const CompileFlags &Flags) {
  for (const std::string &Folder : Flags.Includes)
    EXPECT_TRUE(llvm::sys::path::is_absolute(Folder)) << Folder;
  for (const std::string &Argument : Flags.nvccArguments())
    EXPECT_TRUE(Argument.starts_with("-")) << Argument;
  EXPECT_TRUE(chooseArchitecture(Flags.Architectures).starts_with("sm_"));
  EXPECT_FALSE(translate(Flags, Toolkit()).Platform.empty());
}

UnitResult resultWithFinding() {
  Place Where{"/tree/a.cu", 40, 2, 3, "  out[i] = in[i]; /* copy */"};
  return {.Covered = Coverage::Partial,
          .Causes = {"cannot find 'b.h'"},
          .Findings = {{.Check = "cuda-vectorize-access",
                        .Message = {Where, "narrow"},
                        .Notes = {{Where, "launched here"}},
                        .Function = "copy",
                        .Fix = {{Where.File, 40, 4, "wide", {2, 3, 2, 7}}}}},
          .Kernels = {{.Name = "copy", .Where = Where, .End = 90}},
          .OwnFiles = {{Where.File, "digest"}}};
}

TEST(ReaderFuzz, Flags) {
  const std::vector<std::string> Words = {"-I",
                                          "a,../b",
                                          "-I=\"c d\"",
                                          "-isystem/e",
                                          "-include",
                                          "-DF(x,y)=x\\,",
                                          "-U_A",
                                          "-std=gnu++1z",
                                          "-gencode",
                                          "code=[sm_90a]",
                                          "-arch=sm_100f",
                                          "-x",
                                          "-Xcompiler",
                                          "/DA,-DB -Ic",
                                          "-Wp,-DA,-Xclang",
                                          "--options-file",
                                          "@absent",
                                          "-Xclang",
                                          "-rdc=true",
                                          "-Xcompiler=-Xcompiler"};
  Mutator Damage;
  for (auto Round = Mutator::rounds(1500); Round > 0; --Round) {
    std::vector<std::string> Arguments(Damage.below(10));
    for (std::string &Argument : Arguments) {
      Argument = Words[Damage.below(Words.size())];
      if (Damage.below(2))
        Argument = Damage.mutate(Argument);
    }
    SCOPED_TRACE(testing::PrintToString(Arguments));
    CompileFlags Flags;
    Flags.add(Arguments, "/no/such/build",
              Round % 2 ? Dialect::Nvcc : Dialect::Clang);
    expectUsable(Flags);
  }
}

TEST(ReaderFuzz, Database) {
  fuzz(R"([{"directory":"/no/build","file":"../a.cu",
            "command":"ccache nvcc -I\"x y\" -Xcompiler=-DA,-DB -c ../a.cu"},
           {"directory":"C:\\no\\build","file":"C:\\no\\b.cpp",
            "arguments":["nvcc.exe","-IC:\\no\\include","-x","cu"]}])",
       [](const std::string &Text) {
         Database Commands;
         llvm::Error Failure = Commands.parse(Text, "/no/such/build");
         for (const auto &[File, Configurations] : Commands.files())
           llvm::for_each(Configurations, expectUsable);
         return Failure;
       });
}

TEST(ReaderFuzz, Baseline) {
  Report Whole = combine({.Units = {{"/tree/a.cu"}}}, resultWithFinding());
  fuzz(Baseline::of(Whole, "/tree").text(),
       [&](const std::string &Text) -> llvm::Error {
         llvm::Expected<Baseline> Known = Baseline::parse(Text);
         if (!Known)
           return Known.takeError();
         EXPECT_EQ(llvm::cantFail(Baseline::parse(Known->text())).text(),
                   Known->text());
         Report Left = Whole;
         Known->apply(Left, "/tree");
         return llvm::Error::success();
       });
}

TEST(ReaderFuzz, Shard) {
  Shard Valid{.Root = "/tree",
              .Units = {{"/tree/a.cu"}},
              .Results = {resultWithFinding()}};
  fuzz(Valid.text(), [](const std::string &Text) -> llvm::Error {
    llvm::Expected<Shard> Part = Shard::parse(Text);
    if (!Part)
      return Part.takeError();
    llvm::Expected<Report> Whole = mergeShards({*Part}, {});
    if (!Whole)
      return Whole.takeError();
    for (auto Print : {printJson, printSarif}) {
      std::string Printed;
      llvm::raw_string_ostream Out(Printed);
      Print(*Whole, Out);
      EXPECT_EQ(llvm::toString(llvm::json::parse(Printed).takeError()), "");
    }
    return llvm::Error::success();
  });
}

/// A shard of version 1, with launches of the kernels `clear` and `halve`.
std::string oldShard() { return llvm::cantFail(readFile(CUDA_TIDY_OLD_SHARD)); }

void fuzzLaunches(const std::string &Valid) {
  std::unique_ptr<clang::ASTUnit> Parsed =
      clang::tooling::buildASTFromCodeWithArgs(
          R"(struct float4 { float x; };
         __attribute__((global)) void clear(float4 *rows) { rows->x = 0; }
         __attribute__((global)) void halve(float *x, int n) { x[n] /= 2; })",
          {"-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-w"},
          "kernels.cu");
  ASSERT_TRUE(Parsed && !Parsed->getDiagnostics().hasErrorOccurred());
  size_t Imported = 0;
  fuzz(Valid, [&](const std::string &Text) -> llvm::Error {
    llvm::Expected<Shard> Part = Shard::parse(Text);
    if (!Part)
      return Part.takeError();
    Analysis Facts(Parsed->getASTContext());
    for (const UnitResult &Result : Part->Results)
      if (llvm::Error Failure = importLaunches(Facts, Result.Launches))
        return Failure;
    dumpFacts(Facts, llvm::nulls());
    for (const clang::FunctionDecl *Kernel : Facts.kernels())
      for (const Launch *Start : Facts.launches(*Kernel)) {
        LaunchContext(Facts.model(*Kernel), *Start).accepted();
        ++Imported;
      }
    return llvm::Error::success();
  });
  EXPECT_GT(Imported, 0U);
}

TEST(ReaderFuzz, LaunchesOfVersion1) { fuzzLaunches(oldShard()); }

TEST(ReaderFuzz, Launches) {
  Shard Upgraded = llvm::cantFail(Shard::parse(oldShard()));
  Shard Again = llvm::cantFail(Shard::parse(Upgraded.text()));
  ASSERT_EQ(Upgraded.Results.front().Launches.size(), 2U);
  EXPECT_TRUE(Again.Results.front().Launches ==
              Upgraded.Results.front().Launches);
  fuzzLaunches(Upgraded.text());
}

TEST(ReaderFuzz, Manifest) {
  runtime::KernelPlan Kernel;
  Kernel.Versions.resize(2);
  Kernel.Cases = {{.Buffers = {{.Bytes = 16}},
                   .Calls = {callWithPointer(), callWithPointer()}}};
  fuzzFile<runtime::Manifest>(
      runtime::manifestText({.Units = {{}}, .Kernels = {Kernel}}),
      runtime::readManifest, [](const runtime::Manifest &Plan) {
        for (const runtime::KernelPlan &Each : Plan.Kernels) {
          for (const runtime::Version &Code : Each.Versions)
            EXPECT_LT(Code.UnitIndex, Plan.Units.size());
          for (const runtime::Case &Input : Each.Cases)
            EXPECT_EQ(Input.Calls.size(), Each.Versions.size());
        }
      });
}

TEST(ReaderFuzz, Results) {
  runtime::KernelResult Kernel;
  Kernel.Judged = runtime::Verdict::Faster;
  Kernel.Resources = {{.After = runtime::ResourceUse()}};
  Kernel.Cases.resize(1);
  runtime::Speedup Twice{2, 1.9, 2.1, 20, 10, 9};
  Kernel.Timings = {{"small", 1024, Twice, Twice},
                    {"large", 4096, Twice, Twice}};
  fuzzFile<runtime::Results>(
      runtime::resultsText(
          {.Device = runtime::DeviceInfo{.CopyGigabytesPerSecond = 1},
           .Kernels = {Kernel}}),
      runtime::readResults, [](const runtime::Results &Found) {
        for (auto Print : {runtime::terminalReport, validate::markdownReport,
                           validate::htmlReport})
          EXPECT_NE(Print(Found), "");
      });
}

TEST(ReaderFuzz, Recording) {
  auto Line = [](const runtime::RecordingEntry &Entry) {
    return runtime::toJson(Entry).str() + "\n";
  };
  fuzzFile<runtime::Recording>(
      R"({"format":"cuda-tidy recording","version":1})"
      "\n" +
          Line({.Launch = {{"copy", callWithPointer(), {4}}}}) + "1234" +
          Line({.Time = {{"copy", 9}}}) + Line({.End = true}),
      runtime::readRecording, [](const runtime::Recording &Read) {
        for (const runtime::RecordedLaunch &Launch : Read.Launches) {
          EXPECT_TRUE(Launch.Call.fits(Launch.Allocations.size()));
          for (uint64_t Bytes : Launch.Allocations)
            EXPECT_LE(Launch.ContentAt + Bytes, Read.Bytes);
        }
      });
}

TEST(ReaderFuzz, RespellingKeepsEveryOffset) {
  Mutator Damage;
  for (auto Round = Mutator::rounds(1500); Round > 0; --Round) {
    std::string Source =
        Damage.mutate(R"(k<A<int> > << <a<b<c> > >::n, 2 >> >(R"x(<< <)x");)"
                      R"(asm("" : "=r"(a) "l"(b) :: "memory"); // << <)");
    std::string Respelled = Source;
    respellForClang(Respelled);
    ASSERT_EQ(Respelled.size(), Source.size()) << Source;
  }
}

} // namespace
