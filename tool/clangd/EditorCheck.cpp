#include "tool/clangd/EditorCheck.h"

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "tool/clangd/Background.h"
#include "tool/clangd/CheckOptions.h"
#include "tool/clangd/CompileCommands.h"
#include "tool/clangd/Findings.h"
#include "tool/clangd/OpenFile.h"
#include "tool/clangd/ParseWatch.h"
#include "tool/clangd/Transport.h"
#include "tool/support/Files.h"
#include "clang/ASTMatchers/ASTMatchFinder.h"
#include "llvm/Support/Process.h"
#include <chrono>
#include <ctime>

using namespace clang;

namespace cudatidy {
namespace {

constexpr unsigned DefaultPatienceMilliseconds = 50;

/// How long an edit's diagnostics may wait for the checks.
std::chrono::milliseconds patience() {
  unsigned Given = 0;
  bool IsSet = llvm::to_integer(
      llvm::sys::Process::GetEnv("CUDA_TIDY_EDITOR_WAIT_MS").value_or(""),
      Given, /*Base=*/10);
  return std::chrono::milliseconds(IsSet ? Given : DefaultPatienceMilliseconds);
}

/// Unlike the time of day, it does not depend on the machine's load.
std::chrono::nanoseconds timeOfThread() {
  timespec Used{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Used);
  return std::chrono::seconds(Used.tv_sec) +
         std::chrono::nanoseconds(Used.tv_nsec);
}

/// An edit may wait this many times as long for the kernels that it bears on.
constexpr int FocusPatience = 8;

/// Runs all checks on the parse.
void checkWhole(StringRef File, const CheckConfig &Config,
                const ParseWatch &Parse) {
  const std::chrono::nanoseconds Start = timeOfThread();
  ParseFindings Found = findInParse(File, Config, Parse);
  OpenFile::with(File, [&](OpenFile &Open) {
    Open.IsSlow = timeOfThread() - Start > patience();
    Open.SlowKernels = std::move(Found.SlowKernels);
    Open.Linkable = std::move(Found.Linkable);
    // The background may have found that out during this parse.
    if (Open.IsLinked && !Open.Answer.empty())
      return;
    Open.Findings = std::move(Found.Findings);
    Open.Failure.clear();
    Open.Answer.clear();
    Open.Unchecked.reset();
  });
}

/// Brings up to date the findings of the kernels that the last edits bear on.
void checkEdited(StringRef File, const OpenFile &Before,
                 const ParseWatch &Parse) {
  if (!Before.Unchecked || !Before.Told)
    return;
  const std::chrono::nanoseconds Start = timeOfThread();
  const KernelFocus Focus(Parse.sema(), *Before.Unchecked, Before.SlowKernels);
  std::optional<std::vector<Finding>> Found;
  if (!Focus.empty() && !Before.SlowEdits.contains(Focus.name()))
    Found = findInFocus(File, Before.Config, Parse, Focus, *Before.Told);
  OpenFile::with(File, [&](OpenFile &Open) {
    Open.Unchecked.reset();
    if (timeOfThread() - Start > FocusPatience * patience())
      Open.SlowEdits.insert(Focus.name());
    if (!Found || !Open.Answer.empty())
      return;
    std::erase_if(Open.Findings,
                  [&](const Finding &Old) { return Focus.covers(Old, File); });
    std::erase_if(*Found, [&](const Finding &New) {
      return llvm::any_of(Open.Findings, [&](const Finding &Old) {
        return Old.placeAndCheck() == New.placeAndCheck();
      });
    });
    llvm::append_range(Open.Findings, *Found);
  });
}

/// Leaves the rest to the background, unless that has this very request.
void checkLater(OpenFile &Open, LintRequest Request, bool IsDeferred) {
  Request.Source.Config = Open.Config;
  Request.Texts[Request.Source.File] = Open.Text;
  if (!IsDeferred && !Open.IsSlow && Open.Linkable.empty())
    return;
  const bool IsNew = !Open.Request || encode(*Open.Request) != encode(Request);
  Open.Request = std::move(Request);
  if (IsDeferred ? IsNew
                 : Open.Linkable != Open.Probed && (IsNew || Open.Ticket == 0))
    lintInBackground(Open);
}

/// Nothing if no background run can lint \p File.
std::optional<LintRequest> backgroundRequestFor(StringRef File) {
  if (!canTriggerReparse() || !llvm::sys::fs::exists(File) ||
      !commandProblem(File).empty())
    return std::nullopt;
  return lintRequestFor(File);
}

class EditorCheck : public tidy::ClangTidyCheck {
public:
  EditorCheck(StringRef Name, tidy::ClangTidyContext *Tidy)
      : ClangTidyCheck(Name, Tidy), Tidy(*Tidy) {}

private:
  bool isLanguageVersionSupported(const LangOptions &Language) const override {
    return Language.CUDA;
  }

  void registerMatchers(ast_matchers::MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult &Result) override {
    const ParseWatch *Parse = ParseWatch::current();
    std::string File = realPath(Tidy.getCurrentFile());
    CheckConfig Config = checkConfigFor(File, Tidy.getOptions());
    if (!Parse)
      return;

    OpenFile Shown;
    OpenFile::with(File, [&](OpenFile &Open) {
      Open.follow(File, Parse->text());
      Open.Config = Config;
      Open.Errors = Parse->errorSpans();
      Open.IsHalfTyped = !Open.Typing.isWhole(File, Open.Text, Parse->errors());
      Shown = Open;
    });
    if (Config.Enabled.empty())
      return;
    if (!Shown.IsHalfTyped) {
      if (Parse->defersChecks())
        checkEdited(File, Shown, *Parse);
      else
        checkWhole(File, Config, *Parse);
      std::optional<LintRequest> Request =
          backgroundRequestFor(Tidy.getCurrentFile());
      OpenFile::with(File, [&](OpenFile &Open) {
        if (Request)
          checkLater(Open, std::move(*Request), Parse->defersChecks());
        Shown = Open;
      });
    }

    if (!Shown.Failure.empty())
      Tidy.diag("cuda-tidy",
                Result.SourceManager->getLocForStartOfFile(
                    Result.SourceManager->getMainFileID()),
                "this file was not analysed: %0")
          << Shown.Failure;
    showFindings(Shown.Findings, File, *Result.SourceManager, Tidy);
  }

  tidy::ClangTidyContext &Tidy;
};

struct EditorModule : tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories &Factories) override {
    Factories.registerCheck<EditorCheck>(EditorCheckName);
  }
};

const tidy::ClangTidyModuleRegistry::Add<EditorModule>
    EditorRegistration("editor-module", "Runs cuda-tidy's checks in clangd.");

} // namespace

bool checksRunLater(StringRef File) {
  bool IsSlow = false;
  OpenFile::with(realPath(File), [&](OpenFile &Open) {
    IsSlow = Open.IsSlow || Open.IsLinked;
  });
  return IsSlow && backgroundRequestFor(File);
}

} // namespace cudatidy
