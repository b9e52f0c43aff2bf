#include "tool/plugin/NvccReading.h"

#include "tool/compile/NvccCompatibility.h"
#include "tool/compile/NvccSyntax.h"
#include "tool/lint/DefaultInstances.h"
#include "tool/plugin/DiagnosticFilter.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaConsumer.h"

using namespace clang;

namespace cudatidy {
namespace {

class HarmlessErrorFilter : public DiagnosticFilter {
  void judge(Level Severity, const Diagnostic &Info) override {
    if (!isHarmless(Info.getID()))
      pass(Severity, Info);
  }
};

void respell(SourceManager &Sources, FileEntryRef File) {
  std::optional<llvm::MemoryBufferRef> Written =
      Sources.getMemoryBufferForFileOrNone(File);
  if (!Written)
    return;
  std::string Text = Written->getBuffer().str();
  respellForClang(Text);
  if (Text != Written->getBuffer())
    Sources.overrideFileContents(
        File, llvm::MemoryBuffer::getMemBufferCopy(Text, File.getName()));
}

class HeaderRespeller : public PPCallbacks {
public:
  explicit HeaderRespeller(SourceManager &Sources) : Sources(Sources) {}

private:
  void InclusionDirective(SourceLocation, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    // A file that was read before may be under the lexer still.
    if (File && !SrcMgr::isSystem(Kind) && !Sources.hasFileInfo(*File))
      respell(Sources, *File);
  }

  SourceManager &Sources;
};

class DefaultKernelInstantiator : public SemaConsumer {
  void InitializeSema(Sema &Given) override { Semantics = &Given; }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Semantics || Semantics->TUKind != TU_Complete)
      return;
    std::vector<Decl *> Own;
    for (Decl *Top : Context.getTranslationUnitDecl()->noload_decls())
      if (!Context.getSourceManager().isInSystemHeader(Top->getLocation()))
        Own.push_back(Top);

    DiagnosticsEngine &Engine = Context.getDiagnostics();
    std::vector<Decl *> Scope = Context.getTraversalScope();
    bool Suppressed = Engine.getSuppressAllDiagnostics();
    Context.setTraversalScope(Own);
    Engine.setSuppressAllDiagnostics(true);
    instantiateDefaultKernels(*Semantics);
    Engine.setSuppressAllDiagnostics(Suppressed);
    Context.setTraversalScope(Scope);
  }

  Sema *Semantics = nullptr;
};

} // namespace

bool NvccReading::ParseArgs(const CompilerInstance &Compiler,
                            const std::vector<std::string> &) {
  return Compiler.getLangOpts().CUDA;
}

std::unique_ptr<ASTConsumer>
NvccReading::CreateASTConsumer(CompilerInstance &Compiler, StringRef) {
  DiagnosticFilter::install(Compiler.getDiagnostics(),
                            std::make_unique<HarmlessErrorFilter>());
  SourceManager &Sources = Compiler.getSourceManager();
  if (OptionalFileEntryRef Main =
          Sources.getFileEntryRefForID(Sources.getMainFileID()))
    respell(Sources, *Main);
  Compiler.getPreprocessor().addPPCallbacks(
      std::make_unique<HeaderRespeller>(Sources));
  acceptBracedShapes(Compiler.getPreprocessor());
  return std::make_unique<DefaultKernelInstantiator>();
}

} // namespace cudatidy
