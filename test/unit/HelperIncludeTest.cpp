#include "tool/fix/HelperInclude.h"
#include "gtest/gtest.h"

using namespace cudatidy;

namespace {

/// \p Text, in which each `@` is a helper part, once it includes the header.
std::string withInclude(llvm::StringRef Text) {
  std::string Whole;
  for (const char Next : Text)
    Whole += Next == '@'
                 ? "namespace a {\n#ifndef HELPER_A_B\n#if 1\nint b;\n#endif\n"
                   "#endif // HELPER_A_B\n}\n\n"
                 : std::string(1, Next);
  return includeInPlaceOfParts(RawText(Whole), "/p/src/a.cu", "/p/w.cuh");
}

TEST(HelperInclude, FollowsTheIncludesAtTheTop) {
  EXPECT_EQ(
      withInclude("#include <a> /* Two\nlines. */\nint n;\n@@k\n"),
      "#include <a> /* Two\nlines. */\n#include \"../w.cuh\"\nint n;\nk\n");
  EXPECT_EQ(
      withInclude("#include <a>\n#if X\n#include <b>\n#endif\n@k\n"),
      "#include <a>\n#include \"../w.cuh\"\n#if X\n#include <b>\n#endif\nk\n");
}

TEST(HelperInclude, StaysOutOfNamespacesAndInItsBranch) {
  EXPECT_EQ(withInclude("namespace n {\n#include <a>\n}\n@k\n"),
            "namespace n {\n#include <a>\n}\n#include \"../w.cuh\"\n\nk\n");
  EXPECT_EQ(withInclude("#include <a>\n#if X\n@k\n#else\n@l\n#endif\n"),
            "#include <a>\n#if X\n#include \"../w.cuh\"\n\nk\n#else\n"
            "#include \"../w.cuh\"\n\nl\n#endif\n");
}

TEST(HelperInclude, IsNotRepeated) {
  EXPECT_EQ(withInclude("#include \"../w.cuh\"\n#if X\n@k\n#endif\n"),
            "#include \"../w.cuh\"\n#if X\nk\n#endif\n");
}

} // namespace
