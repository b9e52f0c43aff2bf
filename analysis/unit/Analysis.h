#ifndef CUDA_TIDY_ANALYSIS_UNIT_ANALYSIS_H
#define CUDA_TIDY_ANALYSIS_UNIT_ANALYSIS_H

#include "analysis/domain/Substitution.h"
#include "analysis/model/AlignedSources.h"
#include "analysis/model/Launch.h"
#include "analysis/unit/HostTraces.h"
#include "llvm/Support/Error.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace cudatidy {

struct KernelSelection {
  std::vector<const clang::FunctionDecl *> Taken;
  std::vector<KernelGap> LeftOut;
};

/// The facts of one translation unit, each computed when first asked for.
class Analysis {
public:
  explicit Analysis(clang::ASTContext &Context, AlignedSources Trusted = {},
                    const Target &Arch = {}, Program Whole = {});
  ~Analysis();

  clang::ASTContext &context() const;
  const Target &target() const;
  TermPool &terms();
  TraceContext &tracing();

  /// The kernels defined outside system headers: plain ones and instantiations,
  /// never template patterns.
  llvm::ArrayRef<const clang::FunctionDecl *> kernels();
  /// All of kernels(), except that a template with many large instantiations
  /// is represented by some of them. Only for advice, never for faults.
  llvm::ArrayRef<const clang::FunctionDecl *> sampledKernels();
  /// Those of kernels() that must be judged for faults. One that is neither
  /// taken nor left out has no wide access.
  const KernelSelection &kernelsToJudge();
  /// Makes kernelsToJudge() leave none out, at any cost. Call it first.
  void judgeAllInstantiations();
  /// Makes it list none as left out, where all are only guesses. Call it first.
  void judgeSomeInstantiations();
  /// Also for a device function, whose parameters are then the symbols.
  const KernelModel &model(const clang::FunctionDecl &Kernel);
  /// A trace of its own, with other symbols, whose Values also cover the
  /// functions along \p Focus.
  const KernelModel &model(const clang::FunctionDecl &Kernel,
                           const CallStack &Focus);

  /// The launches of \p Kernel as the program makes them: traced from the
  /// outermost callers, with the constants and checks on the way.
  llvm::ArrayRef<const Launch *> launches(const clang::FunctionDecl &Kernel,
                                          View Of = View::Local);
  /// All that the trace of the host has found.
  const HostTraces &host(View Of);
  /// The other launches that are reached from the same host function.
  std::vector<const Launch *> launchesBeside(const Launch &Start);
  /// Whether any host function names \p Kernel, even where no launch is found.
  bool isNamed(const clang::FunctionDecl &Kernel);

  /// The launches of \p Kernel as formulas: traced from the function that names
  /// the kernel. That function's parameters, and the constant variables that
  /// feed the kernel's integer arguments, are Input symbols. After
  /// `int n = 50000;` a grid is thus still `(n + 255) / 256`.
  llvm::ArrayRef<const Launch *> launchForms(const clang::FunctionDecl &Kernel);

  /// The kernels that are launched here but only declared.
  std::vector<const clang::FunctionDecl *> foreignKernels();
  /// Adds a launch that another translation unit makes of one of kernels().
  /// It counts in both views, or \p Only in one.
  void addForeignLaunch(Launch Start, std::optional<View> Only);

private:
  struct Cache;
  std::unique_ptr<Cache> Known;
};

} // namespace cudatidy

#endif
