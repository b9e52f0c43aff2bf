// Makes the models of kernels and launches, by running functions on symbols.

#ifndef CUDA_TIDY_ANALYSIS_TRACE_TRACE_H
#define CUDA_TIDY_ANALYSIS_TRACE_TRACE_H

#include "analysis/model/Launch.h"
#include "analysis/model/LaunchSummary.h"
#include "analysis/trace/machine/TraceContext.h"

namespace cudatidy {

struct HostOptions {
  /// Whether a caller may choose the root's integer arguments freely.
  bool FreeParameters = true;
  /// Trace for Analysis::launchForms(), with these variables as inputs.
  std::optional<llvm::DenseSet<const clang::VarDecl *>> FormVariables;
  View Of = View::Local;
  /// The call from another translation unit that the root is traced for.
  const Launch *Caller = nullptr;
};

struct HostResult {
  std::vector<Launch> Launches;
  llvm::DenseSet<const clang::FunctionDecl *> Entered;
  /// Why the trace ended before the function did, so that later launches are
  /// not seen; empty if it did not.
  std::string CutShort;
  /// The virtual functions that it calls on objects of unknown classes.
  llvm::SetVector<const clang::CXXMethodDecl *> Unresolved;
  std::vector<Claim> Claims;
  /// The trace of the other view would be the same.
  bool ServesBothViews = true;
};

/// With a \p Focus, the model is for a rewrite: it has a Flow, and its Values
/// also cover the functions along those calls.
KernelModel traceKernel(TraceContext &Unit, const clang::FunctionDecl &Kernel,
                        const std::optional<CallStack> &Focus = {});

HostResult traceHost(TraceContext &Unit, const clang::FunctionDecl &Root,
                     const HostOptions &Options);

struct Summarised {
  FunctionSummary Summary;
  std::vector<UnseenCall> UnseenCalls;
};

/// Nothing if \p Function is too large.
std::optional<Summarised> summariseHost(TraceContext &Unit,
                                        const clang::FunctionDecl &Function);

} // namespace cudatidy

#endif
