#ifndef CUDA_TIDY_CHECKS_CUDACHECK_H
#define CUDA_TIDY_CHECKS_CUDACHECK_H

#include "analysis/judge/Judge.h"
#include "analysis/unit/Exchange.h"
#include "clang-tidy/ClangTidyCheck.h"
#include "fixits/edit/Fix.h"

namespace cudatidy {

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

private:
  std::shared_ptr<SharedAnalysis> Shared;
  const clang::SourceManager *CheckedSources = nullptr;
};

/// The option, shared by all checks, that AlignedSources::parse() reads.
inline constexpr llvm::StringLiteral AlignedSourcesOption =
    "cuda-unproven-alignment.AlignedSources";

} // namespace cudatidy

#endif
