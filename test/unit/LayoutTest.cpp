#include "fixits/edit/Layout.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "gtest/gtest.h"

using namespace cudatidy;

namespace {

/// Replaces the first Old, or with Inserts puts New in front of it.
struct Substitution {
  std::string Old;
  std::string New;
  bool Inserts = false;
};

/// \p Code after the edits, or the reason for refusing them.
std::string laidOut(std::string Code, const std::vector<Substitution> &Changes,
                    const char *Format = nullptr) {
  auto Disk = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Disk->addFile("/a.cu", 0, llvm::MemoryBuffer::getMemBufferCopy(Code));
  if (Format)
    Disk->addFile("/.clang-format", 0,
                  llvm::MemoryBuffer::getMemBuffer(Format));
  clang::FileManager Files({}, Disk);
  clang::DiagnosticOptions Options;
  clang::DiagnosticsEngine Diagnostics(clang::DiagnosticIDs::create(), Options);
  clang::SourceManager Sources(Diagnostics, Files);
  const clang::FileID File = Sources.createFileID(
      *Files.getOptionalFileRef("/a.cu"), {}, clang::SrcMgr::C_User);
  Edits Fix;
  for (const auto &[Old, New, Inserts] : Changes) {
    const size_t Begin = Code.find(Old);
    Fix.push_back(
        {Sources.getComposedLoc(File, Begin),
         Sources.getComposedLoc(File, Begin + (Inserts ? 0 : Old.size())),
         New});
  }
  llvm::Expected<Edits> Result = layOut(Fix, Sources);
  if (!Result)
    return llvm::toString(Result.takeError());
  for (const auto &[Begin, End, Text] : llvm::reverse(*Result))
    Code.replace(Sources.getFileOffset(Begin),
                 Sources.getFileOffset(End) - Sources.getFileOffset(Begin),
                 Text);
  return Code;
}

constexpr const char *GuardedKernel = R"(
void k() {
  if (i < n) {
    y[i]  =  x[i];
  }
}
)";

const std::vector<Substitution> ToLambda = {
    {"if (i < n) {",
     "wide::each(wide::grid(i, n), [&](int i, const float &x_i, "
     "const float &z_i, float &y_i) {"},
    {"}", "}, wide::in(the_first_input), wide::in(the_second_input), "
          "wide::out(the_only_output));"}};

TEST(Layout, WrapsAroundALambdaWhoseBodyStays) {
  EXPECT_EQ(laidOut(GuardedKernel, ToLambda), R"(
void k() {
  wide::each(wide::grid(i, n),
             [&](int i, const float &x_i, const float &z_i, float &y_i) {
    y[i]  =  x[i];
  }, wide::in(the_first_input), wide::in(the_second_input),
      wide::out(the_only_output));
}
)");
}

TEST(Layout, FollowsTheProjectsFormatInFewLines) {
  EXPECT_EQ(laidOut(GuardedKernel, ToLambda,
                    "{ColumnLimit: 60, PointerAlignment: Left, "
                    "BinPackArguments: false, BinPackParameters: false}"),
            R"(
void k() {
  wide::each(wide::grid(i, n),
             [&](int i, const float& x_i, const float& z_i,
                 float& y_i) {
    y[i]  =  x[i];
  }, wide::in(the_first_input), wide::in(the_second_input),
      wide::out(the_only_output));
}
)");
}

TEST(Layout, LeavesLongLinesWhereTheProjectDoes) {
  auto Lines = [](const std::string &Text) { return llvm::count(Text, '\n'); };
  const std::string Kernel = GuardedKernel;
  EXPECT_EQ(Lines(laidOut(Kernel, ToLambda, "DisableFormat: true")), 6);
  EXPECT_EQ(Lines(laidOut(Kernel, ToLambda, "ColumnLimit: 0")), 6);
  EXPECT_EQ(Lines(laidOut("// clang-format off" + Kernel, ToLambda)), 6);
  EXPECT_EQ(Lines(laidOut("//" + std::string(90, '-') + Kernel, ToLambda)), 6);
  // One long line among many is no habit.
  std::string Short;
  for (int I = 0; I < 60; ++I)
    Short += "//\n";
  EXPECT_EQ(
      Lines(laidOut(Short + "//" + std::string(90, '-') + Kernel, ToLambda)),
      68);
}

TEST(Layout, WrapsOnlyWhatTheFixMakesTooLong) {
  constexpr const char *Narrow = "ColumnLimit: 30";
  EXPECT_EQ(laidOut("\tcall(first, second, n);\n", {{"n)", "n / 4)"}},
                    "{ColumnLimit: 30, TabWidth: 4}"),
            "\tcall(first, second,\n\t     n / 4);\n");
  EXPECT_EQ(
      laidOut("  call(first, second, third, n);\n", {{"n)", "n / 4)"}}, Narrow),
      "  call(first, second, third, n / 4);\n");
  EXPECT_EQ(
      laidOut("#define CALL call(first, n)\n", {{"n)", "n / 1024)"}}, Narrow),
      "#define CALL call(first, n / 1024)\n");
  const std::string Helper =
      "namespace a {\n#ifndef HELPER_A_B\nvoid long_one(int  first, int "
      "second);\n#endif // HELPER_A_B\n}\n";
  EXPECT_EQ(laidOut("int a;\n", {{"i", Helper + "i"}}, Narrow),
            Helper + "int a;\n");
}

TEST(Layout, BreaksTheShapeOfALaunch) {
  EXPECT_EQ(laidOut("  kernel<float><<<blocks, threads>>>(x, y,\n",
                    {{"blocks", "(blocks + more + 3) / 4"}}, "ColumnLimit: 44"),
            "  kernel<float><<<(blocks + more + 3) / 4,\n"
            "                  threads>>>(x, y,\n");
}

TEST(Layout, BreaksAnAddedMessageOrComment) {
  EXPECT_EQ(
      laidOut("  go();\n",
              {{"go",
                "// Four elements are read at a time here.\n"
                "  check(ok, \"the size must be a multiple of four\");\n  ",
                true}},
              "ColumnLimit: 36"),
      R"(  // Four elements are read at a
  // time here.
  check(ok, "the size must be a "
            "multiple of four");
  go();
)");
}

TEST(Layout, KeepsALintCommentAboveItsLine) {
  EXPECT_EQ(laidOut("  // NOLINT_NEXT_LINE(spaces)\n  // Why.\n  go();\n",
                    {{"go", "check();\n  ", true}}),
            "  check();\n  // NOLINT_NEXT_LINE(spaces)\n  // Why.\n  go();\n");
  EXPECT_EQ(laidOut("  // cppcheck-suppress x\n  go(n);\n",
                    {{"go(n);", "check(n);\n  go(n / 4);"}}),
            "  check(n);\n  // cppcheck-suppress x\n  go(n / 4);\n");
  EXPECT_EQ(laidOut("  // NOLINTNEXTLINE\n  call(first, second, n);\n",
                    {{"n)", "n / 1024)"}}, "ColumnLimit: 30"),
            "  // NOLINTNEXTLINE\n  call(first, second,\n"
            "       // NOLINTNEXTLINE\n       n / 1024);\n");
}

TEST(Layout, KeepsALintCommentOnItsLine) {
  EXPECT_EQ(laidOut("  y = x; // NOLINT(a)\n", {{";", ";\n});"}}),
            "  y = x; // NOLINT(a)\n});\n");
  EXPECT_EQ(laidOut("  call(first, n); // NOLINT\n", {{"n)", "n / 1024)"}},
                    "ColumnLimit: 30"),
            "  call(first, n / 1024); // NOLINT\n");
}

TEST(Layout, RefusesToSplitOrDropALintedLine) {
  for (const Substitution &Change :
       {Substitution{"y =", "{\n    y ="}, {"x; // NOLINT", "z;"}})
    EXPECT_TRUE(laidOut("  if (c) y = x; // NOLINT\n", {Change})
                    .starts_with("it would part this lint comment"));
}

TEST(Layout, RefusesEditsThatOverlap) {
  EXPECT_EQ(laidOut("a + b;\n", {{"a +", "c -"}, {"+ b", "* d"}}),
            "two of its edits change the same text");
}

} // namespace
