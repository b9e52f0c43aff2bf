#include "tool/clangd/CompileCommands.h"

#include "tool/cli/CommandLine.h"
#include "tool/compile/Database.h"
#include "tool/integrate/StockCommand.h"
#include "tool/project/Config.h"
#include "tool/project/Includes.h"
#include "tool/project/Tree.h"
#include "tool/support/Files.h"
#include "tool/support/Version.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <mutex>

using namespace llvm;
using clang::tooling::CompileCommand;
namespace path = llvm::sys::path;

namespace cudatidy {
namespace {

using Words = std::vector<std::string>;

/// What a translation is made from. clangd asks for a command at every edit.
struct Request {
  CompileCommand Command;
  Words Configured;
  sys::TimePoint<> Saved;

  bool operator==(const Request &) const = default;
};

struct Translation {
  Request From;
  /// Empty if there is a problem.
  Words Arguments;
  Words FinalArguments;
  LintRequest Lint;
  std::string Problem;
};

std::mutex Lock;
StringMap<Translation> Translations;

bool isGuessed(const CompileCommand &Command) {
  return !Command.Heuristic.empty();
}

bool runsNvcc(const CompileCommand &Command) {
  return path::stem(Command.CommandLine.front()).starts_with("nvcc");
}

CompileFlags flagsOf(const CompileCommand &Command) {
  CompileFlags Flags;
  Flags.add(Command.CommandLine, Command.Directory,
            runsNvcc(Command) ? Dialect::Nvcc : Dialect::Clang);
  return Flags;
}

bool isCuda(const CompileCommand &Command, StringRef File) {
  if (is_contained(Command.CommandLine, "-xhip") ||
      path::stem(Command.CommandLine.front()) == "hipcc")
    return false;
  return is_contained({".cu", ".cuh"}, path::extension(File)) ||
         runsNvcc(Command) || flagsOf(Command).ForcesCuda ||
         (isGuessed(Command) &&
          StringRef(sourceTextOrEmpty(File)).contains("__global__"));
}

/// Looks in more places than clangd does, and then beside the command.
Error searchDatabase(Database &Commands, const CompileCommand &Command,
                     StringRef File) {
  StringRef Folder = path::parent_path(File);
  if (Error Failure = Commands.search(Folder, treeRoot(Folder)))
    return Failure;
  if (Commands.files().empty() &&
      StringRef(Command.Heuristic).starts_with("inferred"))
    return Commands.search(realPath(Command.Directory), "/");
  return Error::success();
}

Expected<Words> withShims(StringRef File, const CompileFlags &Flags,
                          const Toolkit &Cuda) {
  if (std::string Cache = defaultCacheDirectory(); !Cache.empty()) {
    std::string Folder =
        absolutePath("shims-" + digest(buildIdentity()), absolutePath(Cache));
    if (auto Written =
            expectedToOptional(stockCommand(File, Flags, Cuda, Folder)))
      return *Written;
  }
  static const ErrorOr<std::string> Scratch = []() -> ErrorOr<std::string> {
    SmallString<128> Folder;
    if (std::error_code Failure =
            sys::fs::createUniqueDirectory("cuda-tidy-shims", Folder))
      return Failure;
    return std::string(Folder);
  }();
  if (!Scratch)
    return createStringError(
        "cannot write to the cache or to a temporary folder: " +
        Scratch.getError().message());
  return stockCommand(File, Flags, Cuda, *Scratch);
}

/// Fills in the rest of \p Result from its request.
Error translateRequest(Translation &Result, StringRef File) {
  const CompileCommand &Command = Result.From.Command;
  std::string Real = realPath(File);
  // clangd infers a command with Clang's option parser, which garbles nvcc's.
  Database Commands;
  if (isGuessed(Command))
    if (Error Failure = searchDatabase(Commands, Command, Real))
      return Failure;
  bool Listed = !Commands.files().empty();
  CompileFlags Flags = Listed ? Commands.nearestFlags(Real) : flagsOf(Command);
  Flags.add(Result.From.Configured, workingDirectory());

  Expected<Toolkit> Cuda = Toolkit::find(
      Listed ? Commands.compiler() : StringRef(Command.CommandLine.front()));
  if (!Cuda) {
    consumeError(Cuda.takeError());
    return createStringError("cannot find a CUDA Toolkit; install one, or set "
                             "CUDA_PATH for the editor");
  }
  Reach Included = IncludeScanner(*Cuda).follow(Real, Flags);
  Result.Lint = {{.File = Real, .Flags = Flags}, Cuda->Root};
  append_range(Result.Lint.Source.ToolkitHeaders, Included.ToolkitHeaders);
  Error Failure = withShims(File, Flags, *Cuda).moveInto(Result.Arguments);
  // An editor is where "did you mean" earns its time.
  erase(Result.Arguments, "-fno-spell-checking");
  return Failure;
}

Request requestFor(const CompileCommand &Command, StringRef File) {
  Request From{.Command = Command};
  if (sys::fs::file_status Status; !sys::fs::status(File, Status))
    From.Saved = Status.getLastModificationTime();
  ConfigLoader Loader({});
  if (auto Loaded = Loader.forFolder(path::parent_path(realPath(File))))
    From.Configured = Loaded->Flags;
  else
    consumeError(Loaded.takeError());
  return From;
}

Translation lookUp(StringRef File) {
  std::scoped_lock Held(Lock);
  return Translations.lookup(File);
}

} // namespace

void translateCudaCommand(CompileCommand &Command, StringRef File) {
  if (Command.CommandLine.empty() || !isCuda(Command, File))
    return;
  Request From = requestFor(Command, File);
  Translation Result = lookUp(File);
  if (Result.From != From || !Result.Problem.empty()) {
    Result = {.From = From};
    Result.Problem = toString(translateRequest(Result, File));
    std::scoped_lock Held(Lock);
    Translations[File] = Result;
  }
  if (Result.Problem.empty())
    Command.CommandLine = std::move(Result.Arguments);
}

void noteFinalCommand(const CompileCommand &Command, StringRef File) {
  std::scoped_lock Held(Lock);
  if (auto Known = Translations.find(File); Known != Translations.end())
    Known->second.FinalArguments = Command.CommandLine;
}

std::optional<LintRequest> lintRequestFor(StringRef File) {
  Translation Known = lookUp(File);
  if (Known.Arguments.empty())
    return std::nullopt;
  CompileFlags Before, After;
  Before.add(Known.Arguments, Known.From.Command.Directory, Dialect::Clang);
  After.add(Known.FinalArguments, Known.From.Command.Directory, Dialect::Clang);
  CompileFlags &Flags = Known.Lint.Source.Flags;
  for (auto List : {&CompileFlags::Includes, &CompileFlags::QuoteIncludes,
                    &CompileFlags::SystemIncludes,
                    &CompileFlags::ForcedIncludes, &CompileFlags::Macros})
    for (const std::string &Word : After.*List)
      if (!is_contained(Before.*List, Word))
        (Flags.*List).push_back(Word);
  if (After.Standard != Before.Standard)
    Flags.Standard = After.Standard;
  return Known.Lint;
}

std::string commandProblem(StringRef File) { return lookUp(File).Problem; }

} // namespace cudatidy
