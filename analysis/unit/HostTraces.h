#ifndef CUDA_TIDY_ANALYSIS_UNIT_HOSTTRACES_H
#define CUDA_TIDY_ANALYSIS_UNIT_HOSTTRACES_H

#include "analysis/trace/Trace.h"
#include <deque>

namespace cudatidy {

/// A kernel or instantiation of which a bound hides something.
struct KernelGap {
  const clang::FunctionDecl *Kernel = nullptr;
  std::string Cause;
};

/// The host code of a translation unit, traced from each place where it can be
/// entered.
class HostTraces {
public:
  HostTraces(TraceContext &Unit, View Of);

  /// With the calls of watched functions, and the driver's launches by name.
  std::deque<Launch> Launches;
  std::vector<KernelGap> Unseen;
  std::vector<Claim> Claims;
  /// The virtual functions that are called on objects of unknown classes.
  llvm::SetVector<const clang::CXXMethodDecl *> Unresolved;
  bool IsCutShort = false;
  /// The other view has the same launches.
  bool ServesBothViews = true;

private:
  using Entered = llvm::DenseSet<const clang::FunctionDecl *>;

  void trace(const clang::FunctionDecl &Root, HostOptions Options,
             Entered &Reached);
  void traceCallers();
  void traceRoots();
  void traceOpenFunctions();
  bool isListed(const clang::FunctionDecl &Function,
                llvm::ArrayRef<std::string> Symbols) const;
  bool isSharedWrapper(const clang::FunctionDecl &Function) const;
  void noteCutShort(const clang::FunctionDecl &Root);

  TraceContext &Unit;
  const View Of;
  const CallIndex::Functions &Leading;
  /// The functions that are reached from here, and from other files.
  Entered FromHere, FromOthers;
  Entered FreeRoots;
};

/// Whether a call of \p Called may run \p Function in its place.
bool overrides(const clang::FunctionDecl &Function,
               const clang::CXXMethodDecl &Called);

} // namespace cudatidy

#endif
