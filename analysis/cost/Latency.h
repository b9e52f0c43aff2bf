// Loops that wait for each load before they ask for the next.
//
// nvcc unrolls a small loop by four, and issues the four loads together, if it
// can count the iterations. It cannot for `int i; i += blockDim.x`: that sum is
// unsigned, so it may wrap around. A pragma alone does not help, since every
// copy of the body then keeps its own exit.

#ifndef CUDA_TIDY_ANALYSIS_COST_LATENCY_H
#define CUDA_TIDY_ANALYSIS_COST_LATENCY_H

#include "analysis/model/KernelModel.h"

namespace clang {
class ForStmt;
class VarDecl;
} // namespace clang

namespace cudatidy {

class Analysis;

struct StalledLoop {
  const clang::ForStmt *Statement = nullptr;
  /// The function that holds it.
  const clang::FunctionDecl *Function = nullptr;
  /// Signed.
  const clang::VarDecl *Index = nullptr;
  /// Unsigned, and known only at run time.
  const clang::Expr *Step = nullptr;
  /// A load that no earlier iteration has to precede.
  const clang::Expr *Load = nullptr;
};

/// Leaves out the loops that wider accesses serve better, with the same result.
std::vector<StalledLoop> findStalledLoops(const KernelModel &Kernel,
                                          Analysis &Unit);

} // namespace cudatidy

#endif
