#ifndef CUDA_TIDY_ANALYSIS_JUDGE_REQUIREMENT_H
#define CUDA_TIDY_ANALYSIS_JUDGE_REQUIREMENT_H

#include "analysis/domain/Term.h"
#include <vector>

namespace cudatidy {

/// `Value % Modulus == 0`.
struct Requirement {
  Term Value;
  int64_t Modulus = 1;
  /// Value is multiplied by an index: it is a distance between rows.
  bool IsStride = false;

  Term condition() const;
  bool operator==(const Requirement &) const = default;
};

/// What makes the bytes of \p Address past its base a multiple of \p Alignment
/// for every thread. For `x + 4*row*cols + 16*q` and 16 it is `cols % 4 == 0`.
std::vector<Requirement> requirementsOf(Term Address, unsigned Alignment);

/// \p All, simplest first, without those that follow from the others.
std::vector<Requirement> withoutImplied(std::vector<Requirement> All);

} // namespace cudatidy

#endif
