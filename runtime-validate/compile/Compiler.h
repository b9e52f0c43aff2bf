#ifndef CUDA_TIDY_RUNTIME_VALIDATE_COMPILE_COMPILER_H
#define CUDA_TIDY_RUNTIME_VALIDATE_COMPILE_COMPILER_H

#include "runtime-validate/compile/Resources.h"

namespace cudatidy::runtime {

struct Toolchain {
  std::string Nvcc;
  std::string Release;

  /// Tries `$NVCC`, \p Preferred, `$PATH` and the usual folders, in that order.
  static Result<Toolchain> find(const std::string &Preferred = "");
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

  /// The entry of the kernel that Clang calls \p Symbol, or null.
  const ResourceTable::value_type *find(const std::string &Symbol) const;
};

struct CompileJob {
  Unit Source;
  std::string Architecture;
  /// Made anew for this job.
  std::string Folder;
};

/// Compiles the device code of each job, on all cores.
std::vector<Binary> compileAll(const Toolchain &Tools,
                               const std::string &Bundle,
                               const std::vector<CompileJob> &Jobs);

} // namespace cudatidy::runtime

#endif
