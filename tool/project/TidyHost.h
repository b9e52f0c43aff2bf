#ifndef CUDA_TIDY_TOOL_PROJECT_TIDYHOST_H
#define CUDA_TIDY_TOOL_PROJECT_TIDYHOST_H

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "tool/project/Unit.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

namespace cudatidy {

/// What clang-tidy gives its checks: their options, and a place to report that
/// honours `NOLINT` and the header filter.
class TidyHost {
public:
  explicit TidyHost(const CheckConfig &Config)
      : Context(std::make_unique<clang::tidy::DefaultOptionsProvider>(
            clang::tidy::ClangTidyGlobalOptions(), optionsFor(Config))),
        Consumer(Context, /*ExternalDiagEngine=*/nullptr,
                 /*RemoveIncompatibleErrors=*/false),
        Engine(clang::DiagnosticIDs::create(), EngineOptions, &Consumer,
               /*ShouldOwnClient=*/false) {
    Context.setDiagnosticsEngine(nullptr, &Engine);
  }

  /// Call it before the checks run on \p Unit.
  void begin(clang::ASTContext &Unit, llvm::StringRef File) {
    Context.setSourceManager(&Unit.getSourceManager());
    Context.setCurrentFile(File);
    Context.setASTContext(&Unit);
    Consumer.BeginSourceFile(Unit.getLangOpts());
  }

  clang::tidy::ClangTidyContext &context() { return Context; }
  clang::DiagnosticConsumer &consumer() { return Consumer; }
  std::vector<clang::tidy::ClangTidyError> take() { return Consumer.take(); }

private:
  static clang::tidy::ClangTidyOptions optionsFor(const CheckConfig &Config) {
    clang::tidy::ClangTidyOptions Options;
    Options.Checks = "-*," + llvm::join(Config.Enabled, ",");
    Options.HeaderFilterRegex = Config.HeaderFilter;
    Options.ExcludeHeaderFilterRegex = Config.ExcludeHeaderFilter;
    for (const auto &[Name, Value] : Config.Options)
      Options.CheckOptions[Name] = llvm::StringRef(Value);
    return Options;
  }

  clang::tidy::ClangTidyContext Context;
  clang::tidy::ClangTidyDiagnosticConsumer Consumer;
  clang::DiagnosticOptions EngineOptions;
  clang::DiagnosticsEngine Engine;
};

/// Runs the checks that \p Host enables.
void runChecks(TidyHost &Host, clang::ASTContext &Context);

} // namespace cudatidy

#endif
