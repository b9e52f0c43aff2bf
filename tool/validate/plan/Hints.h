// The file behind `--inputs`, in which the user says what the analysis cannot
// know.

#ifndef CUDA_TIDY_TOOL_VALIDATE_PLAN_HINTS_H
#define CUDA_TIDY_TOOL_VALIDATE_PLAN_HINTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <vector>

namespace cudatidy::validate {

struct ValueRange {
  double Low = 0;
  double High = 0;
};

/// All by the name of a parameter, or of a variable that the launch uses.
struct KernelHints {
  /// Of the kernels' names, without template arguments.
  std::string Glob;
  /// The sizes at which to time it.
  std::map<std::string, int64_t> Sizes;
  /// What is the same in every case.
  std::map<std::string, double> Values;
  /// For an array: its made-up values, and the number of its elements.
  std::map<std::string, ValueRange> Ranges;
  std::map<std::string, int64_t> Lengths;

  bool matches(llvm::StringRef Kernel) const;
};

llvm::Expected<std::vector<KernelHints>> readHints(llvm::StringRef Path);

/// The entries for \p Kernel in one; an earlier entry wins.
KernelHints hintsFor(llvm::StringRef Kernel,
                     const std::vector<KernelHints> &Entries);

} // namespace cudatidy::validate

#endif
