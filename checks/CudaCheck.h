#ifndef CUDA_TIDY_CHECKS_CUDACHECK_H
#define CUDA_TIDY_CHECKS_CUDACHECK_H

#include "analysis/judge/Judge.h"
#include "analysis/model/Compiled.h"
#include "analysis/model/Links.h"
#include "analysis/unit/Exchange.h"
#include "checks/Advice.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/NoLintDirectiveHandler.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

/// One of the accesses and launches that a finding stands for.
struct CoveredSite {
  std::string Check;
  clang::SourceLocation Finding;
  /// The access, then the launch and the calls that lead to it.
  llvm::SmallVector<clang::SourceLocation, 2> Places;
};

/// What an entry point would have to require of its caller.
struct EntryNeeds {
  EntryPoint Entry;
  std::vector<Need> Needs;
};

/// What a driver can learn of a finding besides its text.
struct Annotation {
  std::string Check;
  clang::SourceLocation Finding;
  /// No launch is known to make it with values from the program's own code.
  bool IsFromOutside = false;
  /// If it is only a missing precondition, of these entry points.
  std::vector<EntryNeeds> Preconditions;
  /// Assumptions that would settle it: one out of each.
  std::vector<Alternatives> Settlers;
  /// Of an optimisation: its kernel's predicted speed, in percent of what it
  /// is.
  unsigned SpeedPercent = 0;
};

/// The one analysis that all checks of a translation unit share. It lives as
/// long as someone holds it, so a driver that takes it before the checks are
/// created can feed it and read it.
class SharedAnalysis {
public:
  static std::shared_ptr<SharedAnalysis>
  of(clang::tidy::ClangTidyContext &Context);

  Analysis &get(clang::ASTContext &Unit);
  /// The verdicts on what get() returned last.
  Judge &judge() { return *Verdicts; }
  /// The same in View::Local, which a repair rests on.
  Judge &localJudge() { return *LocalVerdicts; }

  /// What the other files of the program tell.
  Links Linked;
  /// Empty unless the driver has run ptxas.
  CompiledUnit Compiled;
  /// The driver moves missing preconditions to their entry points itself, since
  /// one may lead to the kernels of several files.
  bool DriverGroups = false;
  std::vector<Annotation> Annotations;
  /// What the checks have reported on, and where a `NOLINT` has held them back.
  std::vector<CoveredSite> Covered;
  std::vector<clang::SourceLocation> Silenced;

  explicit SharedAnalysis(clang::tidy::ClangTidyContext &Context)
      : Context(Context) {}

private:
  clang::tidy::ClangTidyContext &Context;
  std::unique_ptr<Analysis> Current;
  std::optional<Judge> Verdicts;
  std::optional<Judge> LocalVerdicts;
};

/// A check that is called once per CUDA translation unit.
class CudaCheck : public clang::tidy::ClangTidyCheck {
public:
  CudaCheck(llvm::StringRef Name, clang::tidy::ClangTidyContext *Context);

  bool
  isLanguageVersionSupported(const clang::LangOptions &Language) const final {
    return Language.CUDA;
  }
  void registerMatchers(clang::ast_matchers::MatchFinder *Finder) final;
  void check(const clang::ast_matchers::MatchFinder::MatchResult &Result) final;

protected:
  virtual void checkUnit(Analysis &Unit) = 0;
  Judge &judge() { return Shared->judge(); }
  SharedAnalysis &shared() { return *Shared; }

  /// The fix-its of \p Fix after layOut(), which may turn it into a refusal;
  /// none if it is one.
  std::vector<clang::FixItHint> hintsOf(llvm::Expected<Edits> &Fix) const;

  /// Whether a `NOLINT` for this check covers \p Place.
  bool isSilenced(clang::SourceLocation Place);
  /// The same for the head of \p Kernel, or else for each of its launches.
  bool isSilenced(const clang::FunctionDecl &Kernel);
  /// The same for the kernel of \p Where, or for its launch.
  bool isLaunchSilenced(const Occurrence &Where);
  /// Whether one covers the access itself.
  bool isAccessSilenced(const Occurrence &Where);

  /// Records that the finding at \p Place stands for \p Site too.
  void cover(clang::SourceLocation Place, const Occurrence &Site);

private:
  bool isHeadSilenced(const clang::FunctionDecl &Kernel);
  bool isSilenced(const Launch &Start);

  clang::tidy::NoLintDirectiveHandler Comments;
  std::shared_ptr<SharedAnalysis> Shared;
  const clang::SourceManager *CheckedSources = nullptr;
};

/// The option, shared by all checks, that AlignedSources::parse() reads.
inline constexpr llvm::StringLiteral AlignedSourcesOption =
    "cuda-unproven-alignment.AlignedSources";

/// The option that `--ptxas` sets.
inline constexpr llvm::StringLiteral PtxasOption =
    "cuda-register-pressure.Ptxas";

/// The options that Assumptions::parse() and TensorTypes::parse() read.
inline constexpr llvm::StringLiteral AssumeOption = "cuda-tidy.Assume";
inline constexpr llvm::StringLiteral TensorTypesOption =
    "cuda-tidy.TensorTypes";

/// Refuses a value of one of those three that cannot be read.
llvm::Error checkSharedOption(llvm::StringRef Name, llvm::StringRef Value);

} // namespace cudatidy

#endif
