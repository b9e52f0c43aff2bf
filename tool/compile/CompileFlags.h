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

/// How a file is read.
enum class Pass : uint8_t {
  /// The device pass, with `NDEBUG` left undefined.
  Analysis,
  Device,
  Host,
};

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
  Pass ReadIn = Pass::Analysis;

  /// Adds the arguments, without the compiler's name, of an nvcc or Clang
  /// command that runs in \p Directory. Unknown ones are passed over.
  void add(llvm::ArrayRef<std::string> Arguments, llvm::StringRef Directory,
           Dialect Written = Dialect::Nvcc);

  /// Arguments under which nvcc compiles the file: all but the architecture,
  /// the input and the output.
  std::vector<std::string> nvccArguments() const;

  bool operator==(const CompileFlags &) const = default;
};

} // namespace cudatidy

#endif
