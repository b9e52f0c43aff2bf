// What would settle a finding, as plain data.

#ifndef CUDA_TIDY_CHECKS_ADVICE_H
#define CUDA_TIDY_CHECKS_ADVICE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <string>
#include <vector>

namespace cudatidy {

/// That something is a multiple of a number, or aligned to it.
struct Need {
  /// An expression, a name, or a kind of memory such as `shared arrays`.
  std::string Subject;
  int64_t Multiple = 1;
  bool IsOfPointer = false;

  auto operator<=>(const Need &) const = default;
};

/// Needs of which any one is enough.
using Alternatives = std::vector<Need>;

/// Adds \p More to \p All, where each subject stands once.
void addNeed(std::vector<Need> &All, const Need &More);

/// The sentence of the option `Assume` that meets \p Wanted.
std::string assumptionFor(const Need &Wanted);

/// The message of the finding at the entry point \p Entry. \p Consequence is
/// that of the first of the \p Count faults that it stands for.
std::string describePrecondition(llvm::StringRef Entry,
                                 llvm::ArrayRef<Need> Needs,
                                 llvm::StringRef Consequence, size_t Count);

} // namespace cudatidy

#endif
