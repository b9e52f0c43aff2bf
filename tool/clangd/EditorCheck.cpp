#include "tool/clangd/EditorCheck.h"

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "tool/clangd/Background.h"
#include "tool/clangd/CheckOptions.h"
#include "tool/clangd/CompileCommands.h"
#include "tool/clangd/Findings.h"
#include "tool/clangd/OpenFile.h"
#include "tool/clangd/ParseWatch.h"
#include "tool/clangd/ReparseTrigger.h"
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

bool isHalfTyped(const ParseWatch &Parse, const OpenFile &Open,
                 StringRef File) {
  return Open.SettledErrors &&
         !std::ranges::includes(*Open.SettledErrors, Parse.errors()) &&
         expectedToOptional(readFile(File)) != Parse.text();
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
    if (!Parse || Config.Enabled.empty())
      return;

    bool NeedsRun = false;
    OpenFile Shown;
    OpenFile::with(File, [&](OpenFile &Open) {
      Open.follow(File, Parse->text());
      if (!isHalfTyped(*Parse, Open, File)) {
        Open.SettledErrors = Parse->errors();
        NeedsRun = !std::exchange(Open.HasNews, false);
      }
      Shown = Open;
    });
    if (NeedsRun && Parse->defersChecks())
      runLater(Config, Shown.Text);
    else if (NeedsRun)
      Shown.Findings = runNow(File, Config, *Result.Context, *Parse);

    if (!Shown.Failure.empty())
      Tidy.diag("cuda-tidy",
                Result.SourceManager->getLocForStartOfFile(
                    Result.SourceManager->getMainFileID()),
                "this file was not analysed: %0")
          << Shown.Failure;
    showFindings(Shown.Findings, File, *Result.SourceManager, Tidy);
  }

  void runLater(const CheckConfig &Config, StringRef Text,
                std::optional<std::string> Probed = {}) {
    std::optional<LintRequest> Request = lintRequestFor(Tidy.getCurrentFile());
    if (!Request)
      return;
    Request->Source.Config = Config;
    Request->Text = Text;
    Request->Probed = std::move(Probed);
    lintInBackground(std::move(*Request));
  }

  std::vector<Finding> runNow(StringRef File, const CheckConfig &Config,
                              ASTContext &Context, const ParseWatch &Parse) {
    std::chrono::nanoseconds Start = timeOfThread();
    std::string Linkable;
    std::vector<Finding> Found =
        findInParse(File, Config, Context, Parse, Linkable);
    bool IsProbed = true;
    OpenFile::with(File, [&](OpenFile &Open) {
      Open.Findings = Found;
      Open.IsSlow = timeOfThread() - Start > patience();
      IsProbed = Linkable.empty() || Linkable == Open.Probed;
    });
    if (!IsProbed && canTriggerReparse() && llvm::sys::fs::exists(File))
      runLater(Config, Parse.text(), Linkable);
    return Found;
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
  return IsSlow && canTriggerReparse() && llvm::sys::fs::exists(File) &&
         commandProblem(File).empty() && lintRequestFor(File);
}

} // namespace cudatidy
