// How Clang is made to read a file as nvcc does.

#ifndef CUDA_TIDY_TOOL_COMPILE_CLANGCOMMAND_H
#define CUDA_TIDY_TOOL_COMPILE_CLANGCOMMAND_H

#include "tool/compile/CompileFlags.h"
#include "tool/compile/Toolkit.h"
#include "tool/support/Files.h"

namespace cudatidy {

/// The folder, on no disk, of the headers that the commands need.
inline constexpr llvm::StringLiteral ShimRoot = "/cuda-tidy-shims";

struct ClangCommand {
  /// From the compiler's name on, all that can change how the toolkit's and the
  /// system's headers parse. Files that agree in it can share a precompiled
  /// header.
  std::vector<std::string> Platform;
  /// The rest, but for the input file.
  std::vector<std::string> Project;
  /// Files below ShimRoot, which the file system of the parse must offer.
  FileTexts Shims;
};

/// The `#define` or `#undef` that stands for one of CompileFlags::Macros.
std::string directiveFor(llvm::StringRef Macro);

/// A command for the pass of \p Flags. The device pass holds the host code as
/// well.
ClangCommand translate(const CompileFlags &Flags, const Toolkit &Cuda);

/// The shim that declares the most used parts of the missing header \p Name, or
/// nothing.
std::string standInFor(llvm::StringRef Name);

/// The one of \p Wanted that is analysed: the newest up to sm_90, else the
/// oldest.
std::string chooseArchitecture(llvm::ArrayRef<std::string> Wanted);
/// The architecture for which \p Flags are read.
std::string architectureOf(const CompileFlags &Flags);
/// 90 for `sm_90a`.
unsigned capabilityOf(llvm::StringRef Architecture);

/// The folder of Clang's own headers.
std::string resourceDirectory();

/// The compiler that a command names. It need not exist.
std::string clangProgram();

} // namespace cudatidy

#endif
