#include "tool/compile/ClangCommand.h"
#include "gtest/gtest.h"

using namespace cudatidy;

namespace {

using Words = std::vector<std::string>;

CompileFlags read(const Words &Arguments, Dialect Written = Dialect::Nvcc) {
  CompileFlags Flags;
  Flags.add(Arguments, "/no/such/build", Written);
  return Flags;
}

TEST(CompileFlags, ReadsEverySpellingOfAFolder) {
  CompileFlags Flags =
      read({"-Ia", "-I", "../b", "-I=/c", "--include-path", "d,e",
            "--include-path=f", "-isystem=/g", "-isystem/h", "--system-include",
            "/i", "-iquote", "."});
  EXPECT_EQ(Flags.Includes,
            (Words{"/no/such/build/a", "/no/such/b", "/c", "/no/such/build/d",
                   "/no/such/build/e", "/no/such/build/f"}));
  EXPECT_EQ(Flags.SystemIncludes, (Words{"/g", "/h", "/i"}));
  EXPECT_EQ(Flags.QuoteIncludes, Words{"/no/such/build"});
}

TEST(CompileFlags, SplitsListsOnlyForNvcc) {
  EXPECT_EQ(read({"-DA=1,B", "-DF(x,y)=x", "-DL=1\\,2", "-U", "C"}).Macros,
            (Words{"-DA=1", "-DB", "-DF(x,y)=x", "-DL=1,2", "-UC"}));
  EXPECT_EQ(read({"-DA=x,y"}, Dialect::Clang).Macros, Words{"-DA=x,y"});
}

TEST(CompileFlags, LooksInsideHostFlagsOnly) {
  CompileFlags Flags =
      read({"-Xcompiler", "-fPIC,-DA", "-Xcompiler=\"-Wall -funsigned-char\"",
            "--compiler-options=/DB /std:c++20", "-Xlinker", "-DNO", "-Xptxas",
            "-Ino", "--no-such-flag", "-dc"});
  EXPECT_EQ(Flags.Macros, (Words{"-DA", "-DB"}));
  EXPECT_EQ(Flags.HostSwitches, Words{"-funsigned-char"});
  EXPECT_EQ(Flags.Standard, "c++20");
  EXPECT_TRUE(Flags.Includes.empty());
}

TEST(CompileFlags, KeepsTheWarningsOfBothCompilers) {
  EXPECT_EQ(
      read({"-Werror", "all-warnings,reorder", "-diag-suppress=177",
            "-Xcompiler", "-Wall,-Werror,-Wl,x", "-Werror", "-DA"})
          .Warnings,
      (Words{"-Werror=all-warnings", "-Werror=reorder", "-diag-suppress=177",
             "-Xcompiler=-Wall", "-Xcompiler=-Werror"}));
  CompileFlags Flags = read({"-Wall", "-Werror", "-DA"}, Dialect::Clang);
  EXPECT_EQ(Flags.Warnings, Words{});
  EXPECT_EQ(Flags.Macros, Words{"-DA"});
}

TEST(CompileFlags, ChoosesOneArchitecture) {
  auto Chosen = [](const Words &Arguments) {
    return chooseArchitecture(read(Arguments).Architectures);
  };
  EXPECT_EQ(Chosen({"-arch=native"}), "sm_90");
  EXPECT_EQ(Chosen({"-arch", "compute_75"}), "sm_75");
  EXPECT_EQ(Chosen({"-gencode", "arch=compute_80,code=sm_86",
                    "--generate-code=arch=compute_120,code=[sm_120]"}),
            "sm_86");
  EXPECT_EQ(Chosen({"--offload-arch=sm_120a", "--cuda-gpu-arch=sm_100f"}),
            "sm_100");
  EXPECT_EQ(Chosen({"-arch=sm_999"}), "sm_90");
}

TEST(CompileFlags, GivesNvccWhatItRead) {
  CompileFlags Flags =
      read({"-std=gnu++1z", "-I/a", "-isystem", "/b", "-include", "c.h",
            "-DL=1,2", "-ffast-math", "--expt-extended-lambda",
            "--maxrregcount", "32", "-arch=sm_80", "-c", "-o", "x.o"},
           Dialect::Clang);
  EXPECT_EQ(
      Flags.nvccArguments(),
      (Words{"-std=c++17", "-I/a", "-isystem=/b", "-include=c.h", "-DL=1\\,2",
             "--use_fast_math", "--extended-lambda", "-maxrregcount=32"}));
}

} // namespace
