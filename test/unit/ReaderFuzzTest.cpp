// Damaged input is refused with a reason, or is read and can then be used.

#include "test/unit/Mutator.h"
#include "tool/compile/ClangCommand.h"
#include "tool/compile/Database.h"
#include "tool/compile/NvccSyntax.h"
#include "tool/lint/Shards.h"
#include "tool/report/Baseline.h"
#include "tool/report/Formats.h"
#include "llvm/Support/Path.h"
#include "gtest/gtest.h"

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
  Report Whole = combine(Unit{"/tree/a.cu"}, resultWithFinding(), {});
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
