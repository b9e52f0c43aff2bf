#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_CALLINDEX_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_CALLINDEX_H

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace cudatidy {

/// Which function names which, outside system headers. A lambda counts as part
/// of the function around it. All keys are first declarations.
class CallIndex {
public:
  using Functions = llvm::SetVector<const clang::FunctionDecl *>;

  explicit CallIndex(clang::ASTContext &Context);

  /// The definitions of kernels.
  llvm::ArrayRef<const clang::FunctionDecl *> kernels() const {
    return Kernels;
  }
  /// The functions that name \p Function, to call it or to take its address.
  llvm::ArrayRef<const clang::FunctionDecl *>
  users(const clang::FunctionDecl &Function) const;
  bool isCalled(const clang::FunctionDecl &Function) const {
    return Called.contains(Function.getCanonicalDecl());
  }
  /// The host functions from which a kernel is named, however indirectly.
  const Functions &leadingToKernels() const { return LeadToKernels; }
  /// Whether \p Function leads to a kernel's name or to a launch.
  bool mayLaunch(const clang::FunctionDecl &Function) const;
  /// Whether some function names a kernel that is only declared here.
  bool namesForeignKernel() const { return NamesForeignKernel; }

private:
  class Builder;
  Functions closure(Functions Seeds) const;

  std::vector<const clang::FunctionDecl *> Kernels;
  llvm::MapVector<const clang::FunctionDecl *, Functions> Users;
  llvm::DenseSet<const clang::FunctionDecl *> Called;
  Functions LeadToKernels;
  Functions LeadToLaunches;
  bool NamesForeignKernel = false;
};

bool isKernel(const clang::FunctionDecl &Function);

} // namespace cudatidy

#endif
