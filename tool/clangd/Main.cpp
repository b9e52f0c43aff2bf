// cuda-tidy-clangd: clangd itself, with the checks linked in.

#include "tool/clangd/CheckOptions.h"
#include "tool/clangd/Clangd.h"
#include "tool/clangd/CompileCommands.h"
#include "tool/clangd/EditorCheck.h"
#include "tool/clangd/HeaderBodies.h"
#include "tool/clangd/ParseWatch.h"
#include "tool/clangd/Request.h"
#include "tool/compile/EndOfFileChecks.h"
#include "tool/plugin/NvccReading.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace clang::clangd {

class SymbolIndex {};

namespace remote {
/// Leaves out the remote index, and gRPC with it.
std::unique_ptr<SymbolIndex> getClient(StringRef, StringRef) { return nullptr; }
} // namespace remote

} // namespace clang::clangd

namespace cudatidy {
namespace {

class EditorReading : public NvccReading {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    // Only the parse of an open file comes after a preamble.
    if (!Compiler.getPreprocessorOpts().ImplicitPCHInclude.empty()) {
      // Few users read a server's log. This diagnostic is bare text.
      for (const std::string &Problem :
           {commandProblem(File), configurationProblem(File)})
        if (!Problem.empty())
          Compiler.getDiagnostics().Report(diag::err_pp_hash_error)
              << "cuda-tidy: " + Problem;
      bool Deferred = checksRunLater(File);
      if (Deferred)
        Consumers.push_back(skipHeaderBodies());
      DiagnosticFilter::install(
          Compiler.getDiagnostics(),
          std::make_unique<ParseWatch>(Compiler, Deferred));
    }
    Consumers.push_back(dropSystemEndOfFileChecks());
    Consumers.push_back(NvccReading::CreateASTConsumer(Compiler, File));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }
};

const FrontendPluginRegistry::Add<EditorReading>
    Registration("cuda-tidy", "Reads CUDA in an editor as nvcc does.");

} // namespace
} // namespace cudatidy

int main(int Count, char **Arguments) {
  if (Count == 3 && Arguments[1] == cudatidy::ServeRequestFlag)
    return cudatidy::serveRequest(Arguments[2]);
  return clang::clangd::clangdMain(Count, Arguments);
}
