#include "tool/compile/HostHeaders.h"

#include "tool/compile/ClangCommand.h"
#include "tool/compile/Prefixes.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cudatidy {

bool findsHostHeaders(ArrayRef<std::string> Arguments) {
  const std::string Compiler = clangProgram();
  std::vector<const char *> Command = {Compiler.c_str(), "-xc++", "-"};
  for (const std::string &Argument : Arguments)
    Command.push_back(Argument.c_str());
  clang::DiagnosticOptions Options;
  clang::IgnoringDiagConsumer Ignored;
  std::unique_ptr<clang::CompilerInvocation> Invocation =
      clang::createInvocation(
          Command, {.Diags = clang::CompilerInstance::createDiagnostics(
                        *vfs::getRealFileSystem(), Options, &Ignored,
                        /*ShouldOwnClient=*/false)});
  auto Finds = [&](StringRef Name) {
    return any_of(Invocation->getHeaderSearchOpts().UserEntries,
                  [&](const clang::HeaderSearchOptions::Entry &Folder) {
                    return sys::fs::exists(joinPath(Folder.Path, Name));
                  });
  };
  return Invocation && Finds("cstdlib") && Finds("features.h");
}

HostHeaders HostHeaders::find(StringRef ToolkitRoot) {
  if (findsHostHeaders({}))
    return {.Found = true};
  const std::string Target =
      Triple(sys::getProcessTriple()).getArchName().str() + "-conda-linux-gnu";
  std::vector<std::string> Prefixes = condaPrefixes();
  if (!ToolkitRoot.empty())
    Prefixes.insert(Prefixes.begin(), ToolkitRoot.str());
  for (const std::string &Prefix : Prefixes)
    for (const std::string &Gcc :
         entriesOf(joinPath(Prefix, "lib/gcc/" + Target))) {
      HostHeaders Candidate{true, realPath(Gcc),
                            realPath(joinPath(Prefix, Target + "/sysroot"))};
      if (findsHostHeaders(Candidate.arguments()))
        return Candidate;
    }
  return {};
}

std::vector<std::string> HostHeaders::arguments() const {
  if (Gcc.empty())
    return {};
  return {"--gcc-install-dir=" + Gcc, "--sysroot=" + Sysroot};
}

} // namespace cudatidy
