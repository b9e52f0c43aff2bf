#ifndef CUDA_TIDY_CHECKS_CUDACHECK_H
#define CUDA_TIDY_CHECKS_CUDACHECK_H

#include "analysis/judge/Judge.h"
#include "analysis/unit/Exchange.h"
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

  /// Results of exportLaunches() for other translation units.
  std::vector<LaunchSummaries> ForeignLaunches;
  /// What the checks have reported on, and where a `NOLINT` has held them back.
  std::vector<CoveredSite> Covered;
  std::vector<clang::SourceLocation> Silenced;

  explicit SharedAnalysis(clang::tidy::ClangTidyContext &Context)
      : Context(Context) {}

private:
  clang::tidy::ClangTidyContext &Context;
  std::unique_ptr<Analysis> Current;
  std::optional<Judge> Verdicts;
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

} // namespace cudatidy

#endif
