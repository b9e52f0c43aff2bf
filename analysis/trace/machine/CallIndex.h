#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_CALLINDEX_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_CALLINDEX_H

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace cudatidy {

class Program;

/// Which function names which, outside system headers. A lambda counts as part
/// of the function around it. All keys are first declarations.
class CallIndex {
public:
  using Functions = llvm::SetVector<const clang::FunctionDecl *>;

  CallIndex(clang::ASTContext &Context, Program &Whole);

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

  // The rest also counts the uses that only View::Program follows: through a
  // table, a virtual call or `make_unique`.

  /// The host functions with a body.
  llvm::ArrayRef<const clang::FunctionDecl *> hostFunctions() const {
    return Hosts;
  }
  /// \p Seeds, and the functions that lead to one of them.
  Functions leadingTo(Functions Seeds) const;
  /// The host functions that lead to a kernel or to a watched function.
  const Functions &leadingToTargets() const { return LeadToTargets; }
  /// The watched functions that are named here.
  const Functions &watched() const { return Watched; }
  bool isUsed(const clang::FunctionDecl &Function) const;
  /// Whether its address goes to a library, as when it is bound to Python.
  bool isHandedOut(const clang::FunctionDecl &Function) const {
    return HandedOut.contains(Function.getCanonicalDecl());
  }
  /// Whether some function does more than read \p Variable, a global or a
  /// member. A constructor does not count for the members of its class.
  bool isChanged(const clang::ValueDecl &Variable) const {
    return Changed.contains(Variable.getCanonicalDecl());
  }
  /// Whether View::Program may find other launches than View::Local.
  bool hasIndirectWays() const {
    return LeadToTargets.size() != LeadToKernels.size() || HasHandedOutWay;
  }

private:
  class Builder;
  Functions closure(Functions Seeds) const;

  std::vector<const clang::FunctionDecl *> Kernels;
  llvm::MapVector<const clang::FunctionDecl *, Functions> Users;
  llvm::DenseSet<const clang::FunctionDecl *> Called;
  Functions LeadToKernels;
  Functions LeadToLaunches;
  bool NamesForeignKernel = false;

  std::vector<const clang::FunctionDecl *> Hosts;
  llvm::MapVector<const clang::FunctionDecl *, Functions> IndirectUsers;
  Functions LeadToTargets;
  Functions Watched;
  llvm::DenseSet<const clang::FunctionDecl *> HandedOut;
  llvm::DenseSet<const clang::Decl *> Changed;
  bool HasHandedOutWay = false;
};

bool isKernel(const clang::FunctionDecl &Function);

/// The class that \p Function makes, if it is `make_unique` or `make_shared`.
const clang::CXXRecordDecl *classMadeBy(const clang::FunctionDecl &Function);

} // namespace cudatidy

#endif
