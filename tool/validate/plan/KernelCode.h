#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_KERNELCODE_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_KERNELCODE_H

#include "analysis/unit/Analysis.h"
#include "runtime-validate/support/Mapping.h"
#include "tool/lint/Report.h"

namespace cudatidy::validate {

struct LineRange {
  /// The real path.
  std::string File;
  uint32_t First = 0;
  uint32_t Last = 0;

  bool overlaps(llvm::StringRef Other, uint32_t From, uint32_t To) const {
    return File == Other && From <= Last && To >= First;
  }
  template <typename Visitor> void fields(Visitor Field) {
    Field("file", File);
    Field("first", First);
    Field("last", Last);
  }
};

/// The source that decides what one kernel does.
struct KernelCode {
  KernelCode(const clang::FunctionDecl &Kernel, Analysis &Unit);

  /// Whether \p Found is about this kernel, or its fix changes it.
  bool isSubjectOf(const Finding &Found) const;

  /// The kernel itself, then the helpers and variables that it uses, and its
  /// launches.
  std::vector<LineRange> Lines;
  /// Equal for two versions that differ only in layout, comments and launches.
  std::string Digest;
};

/// With its namespaces and template arguments.
std::string fullName(const clang::FunctionDecl &Kernel);

} // namespace cudatidy::validate

#endif
