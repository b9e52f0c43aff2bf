#ifndef CUDA_TIDY_ANALYSIS_TRACE_FRAME_H
#define CUDA_TIDY_ANALYSIS_TRACE_FRAME_H

#include "analysis/trace/machine/State.h"
#include "clang/AST/Expr.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudatidy {

/// A function that is being traced.
struct Frame {
  const clang::FunctionDecl *Function = nullptr;
  /// The address of each variable, or of what a reference refers to.
  llvm::DenseMap<const clang::ValueDecl *, Scalar> Variables;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Scalar> Shared;
  Scalar This;
  Scalar Result;
  std::vector<State> Returns;
  std::vector<std::pair<const clang::LabelDecl *, State>> Jumps;
  llvm::SmallPtrSet<const clang::LabelDecl *, 2> PassedLabels;
  std::vector<State> *Breaks = nullptr;
  std::vector<State> *Continues = nullptr;
};

} // namespace cudatidy

#endif
