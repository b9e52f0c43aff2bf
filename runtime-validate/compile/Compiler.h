#ifndef CUDA_TIDY_RUNTIME_VALIDATE_COMPILE_COMPILER_H
#define CUDA_TIDY_RUNTIME_VALIDATE_COMPILE_COMPILER_H

#include "runtime-validate/compile/Resources.h"

namespace cudatidy::runtime {

struct Toolchain {
  std::string Nvcc;
  std::string Release;
  /// What `--list-gpu-code` prints.
  std::string KnownCode;

  /// Tries `$NVCC`, \p Preferred, `$PATH` and the usual folders, in that order.
  static Result<Toolchain> find(const std::string &Preferred = "");
  bool supports(const std::string &Architecture) const;
  /// The folder above nvcc's.
  std::string root() const;
  /// Another of the toolkit's programs.
  std::optional<std::string> program(const std::string &Name) const;
};

struct Binary {
  /// The first error, if it did not compile.
  std::string Error;
  std::string Cubin;
  ResourceTable Kernels;
  /// Why it cannot be loaded, if it has relocatable code.
  std::string LinkError;

  /// The entry of the kernel that Clang calls \p Symbol, or null.
  const ResourceTable::value_type *find(const std::string &Symbol) const;
};

struct CompileJob {
  Unit Source;
  /// The arguments that choose the architecture; none to compile nothing.
  Command Target;
  /// Made anew for this job.
  std::string Folder;
};

/// `sm_90` for `sm_90a`.
std::string plainArchitecture(const std::string &Name);

/// The arguments for \p Architecture, in the form in which the project of \p
/// Source builds it. If it does not, and \p AsItRuns, they compile the PTX that
/// the driver would take from the project's program.
Command targetFor(const Unit &Source, const std::string &Architecture,
                  const Toolchain &Tools, bool AsItRuns);

bool hasHostCompiler(const Unit &Source);

/// Compiles the device code of each job, on all cores.
std::vector<Binary> compileAll(const Toolchain &Tools,
                               const std::string &Bundle,
                               const std::vector<CompileJob> &Jobs);

} // namespace cudatidy::runtime

#endif
