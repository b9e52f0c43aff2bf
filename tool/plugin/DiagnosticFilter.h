#ifndef CUDA_TIDY_TOOL_PLUGIN_DIAGNOSTICFILTER_H
#define CUDA_TIDY_TOOL_PLUGIN_DIAGNOSTICFILTER_H

#include "clang/Basic/Diagnostic.h"

namespace cudatidy {

/// Stands between an engine and its client. Notes share the fate of the
/// diagnostic that they follow.
class DiagnosticFilter : public clang::DiagnosticConsumer {
public:
  using Level = clang::DiagnosticsEngine::Level;

  static void install(clang::DiagnosticsEngine &Engine,
                      std::unique_ptr<DiagnosticFilter> Filter) {
    Filter->Client = Engine.getClient();
    Filter->OwnedClient = Engine.takeClient();
    Engine.setClient(Filter.release(), /*ShouldOwnClient=*/true);
  }

protected:
  /// Calls pass(), or not.
  virtual void judge(Level Severity, const clang::Diagnostic &Info) = 0;

  void pass(Level Severity, const clang::Diagnostic &Info) {
    Passed = true;
    DiagnosticConsumer::HandleDiagnostic(Severity, Info);
    Client->HandleDiagnostic(Severity, Info);
  }

private:
  void HandleDiagnostic(Level Severity, const clang::Diagnostic &Info) final {
    if (Severity != Level::Note) {
      Passed = false;
      judge(Severity, Info);
    } else if (Passed) {
      pass(Severity, Info);
    }
  }
  void BeginSourceFile(const clang::LangOptions &Language,
                       const clang::Preprocessor *Reader) final {
    Client->BeginSourceFile(Language, Reader);
  }
  void EndSourceFile() final { Client->EndSourceFile(); }

  clang::DiagnosticConsumer *Client = nullptr;
  std::unique_ptr<clang::DiagnosticConsumer> OwnedClient;
  bool Passed = false;
};

} // namespace cudatidy

#endif
