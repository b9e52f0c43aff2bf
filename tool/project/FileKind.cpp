#include "tool/project/FileKind.h"

#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {

static bool hasExtension(StringRef File, StringRef Extensions) {
  return is_contained(split(Extensions, ' '),
                      sys::path::extension(File).lower());
}

bool isOtherSource(StringRef File) {
  return hasExtension(File, ".c .cc .cpp .cxx .c++ .cp .hip");
}

bool isCudaSource(StringRef File) {
  return hasExtension(File, ".cu") ||
         (isOtherSource(File) && hasExtension(sys::path::stem(File), ".cu"));
}

bool isHeader(StringRef File) {
  return hasExtension(File, ".cuh .h .hh .hpp .hxx .h++ .hu .cuhpp .cuinl .inl "
                            ".inc .ipp .tpp .tcc .txx .icc .def");
}

bool hasKernelOrLaunch(const std::string &Text) {
  if (!StringRef(Text).contains("__global__") &&
      !StringRef(Text).contains("<<<"))
    return false;
  clang::LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus14 = Language.LineComment =
      Language.RawStringLiterals = Language.CUDA = true;
  clang::Lexer Tokens({}, Language, Text.data(), Text.data(),
                      Text.data() + Text.size());
  StringRef Before;
  for (clang::Token Next;
       Tokens.LexFromRawLexer(Next), Next.isNot(clang::tok::eof);) {
    const StringRef Word =
        Next.is(clang::tok::raw_identifier) ? Next.getRawIdentifier() : "";
    // A build for the CPU defines the keyword away.
    if ((Word == "__global__" &&
         !is_contained({"define", "undef", "ifdef", "ifndef", "defined"},
                       Before)) ||
        (Next.is(clang::tok::lesslessless) && Before != "operator"))
      return true;
    if (Next.isNot(clang::tok::l_paren))
      Before = Word;
  }
  return false;
}

bool isBuildFile(StringRef File) {
  return hasExtension(File, ".cmake .mk .mak .bazel .bzl .ninja .gn .gni .ac "
                            ".am .in .rsp .props .vcxproj") ||
         is_contained(
             split("cmakelists.txt cmakepresets.json makefile gnumakefile "
                   "meson.build meson.options meson_options.txt build "
                   "workspace .bazelrc setup.py setup.cfg pyproject.toml "
                   "configure sconstruct sconscript xmake.lua "
                   "compile_commands.json",
                   ' '),
             sys::path::filename(File).lower());
}

bool isInOtherLanguage(StringRef File) {
  return hasExtension(
      File, ".py .pyx .pxd .rs .go .jl .java .cs .lua .zig .f .f90 .cuf");
}

} // namespace cudatidy
