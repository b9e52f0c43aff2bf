#ifndef CUDA_TIDY_TOOL_COMPILE_COMPILEFLAGS_H
#define CUDA_TIDY_TOOL_COMPILE_COMPILEFLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace cudatidy {

/// Both accept the flags of either compiler. They differ in that nvcc reads a
/// value with commas as a list.
enum class Dialect : uint8_t { Nvcc, Clang };

enum class Pass : uint8_t { Device, Host };

/// What a compile command says about the meaning of a source file, whichever
/// compiler it was written for. Folders are absolute.
struct CompileFlags {
  std::vector<std::string> Includes;
  /// Searched only for `#include "..."`.
  std::vector<std::string> QuoteIncludes;
  std::vector<std::string> SystemIncludes;
  std::vector<std::string> ForcedIncludes;
  /// `-DNAME`, `-DNAME=VALUE` and `-UNAME`, in order.
  std::vector<std::string> Macros;
  /// As in `c++17`; empty for the default.
  std::string Standard;
  /// As in `sm_90a`.
  std::vector<std::string> Architectures;
  /// Switches of nvcc that change the language or the arithmetic.
  std::vector<std::string> NvccSwitches;
  /// Switches of the host compiler that change the language.
  std::vector<std::string> HostSwitches;
  /// The command compiles its input as CUDA, whatever the file's name.
  bool ForcesCuda = false;
  /// Arguments of nvcc that choose its and the host compiler's warnings, and
  /// make errors of them. Only the check of a fix uses them.
  std::vector<std::string> Warnings;
  /// The other arguments of nvcc that bear on the code that it makes, such as
  /// `-Xptxas=-O1`. The analysis does not need them.
  std::vector<std::string> CodeSwitches;
  /// The value of `-ccbin`.
  std::string HostCompiler;
  /// Arguments of nvcc that none of the above stands for, and that may matter.
  std::vector<std::string> Unknown;
  /// All options files that are named, and those that could not be read.
  std::vector<std::string> OptionsFiles, UnreadFiles;
  /// The project compiles the file with Clang.
  bool IsClang = false;

  Pass ReadIn = Pass::Device;
  /// The one of Architectures that is read, if it is not the usual choice.
  std::string Variant;

  /// The flags of a whole command, with those that the environment gives it.
  static CompileFlags ofCommand(llvm::ArrayRef<std::string> Arguments,
                                llvm::StringRef Directory, Dialect Written);

  /// Adds the arguments, without the compiler's name, of an nvcc or Clang
  /// command that runs in \p Directory.
  void add(llvm::ArrayRef<std::string> Arguments, llvm::StringRef Directory,
           Dialect Written = Dialect::Nvcc);

  /// Arguments under which nvcc compiles the file: all but the architecture,
  /// the input and the output.
  std::vector<std::string> nvccArguments() const;

  /// The same without folders, files and macros, and with CodeSwitches.
  std::vector<std::string> nvccSwitches() const;
  /// Whether Macros leave \p Name defined.
  bool defines(llvm::StringRef Name) const;

  bool operator==(const CompileFlags &) const = default;
};

/// The variables of the environment that add to every compiler's search path.
std::string searchPathVariables();

/// nvcc hands its arguments to a shell, so it must get none that mean anything
/// to one.
bool isPlainWord(llvm::StringRef Word);

} // namespace cudatidy

#endif
