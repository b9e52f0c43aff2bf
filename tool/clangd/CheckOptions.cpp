#include "tool/clangd/CheckOptions.h"

#include "clang-tidy/GlobList.h"
#include "tool/clangd/EditorCheck.h"
#include "tool/project/Config.h"
#include "tool/support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using clang::tidy::GlobList;

namespace cudatidy {

static constexpr StringLiteral GlobsOption = "editor-cuda-tidy.Globs";

static Expected<CheckConfig> configurationOf(StringRef File) {
  ConfigLoader Loader({});
  auto Loaded = Loader.forFolder(sys::path::parent_path(realPath(File)));
  if (!Loaded)
    return Loaded.takeError();
  return Loaded->Config;
}

/// The globs of \p Checks that name our checks. They may be from a `.clangd`
/// file, which the command line does not read.
static std::string cudaGlobs(StringRef Checks) {
  std::string Ours = "*";
  GlobList All(Checks);
  for (const auto &Glob : All.getItems())
    if (Glob.Text.starts_with("cuda"))
      Ours += ((Glob.IsPositive ? "," : ",-") + Glob.Text).str();
  return Ours;
}

void enableEditorCheck(clang::tidy::ClangTidyOptions &Options) {
  std::string Checks = Options.Checks.value_or("");
  Options.CheckOptions[GlobsOption] = StringRef(cudaGlobs(Checks));
  Options.Checks = Checks + ",-cuda-*," + EditorCheckName.str();
}

CheckConfig checkConfigFor(StringRef File,
                           const clang::tidy::ClangTidyOptions &Options) {
  CheckConfig Config =
      expectedToOptional(configurationOf(File)).value_or(CheckConfig());
  std::string Globs = Options.CheckOptions.lookup(GlobsOption).Value;
  GlobList Allowed(Globs);
  erase_if(Config.Enabled,
           [&](StringRef Check) { return !Allowed.contains(Check); });
  for (const auto &Option : Options.CheckOptions)
    if (Option.getKey().starts_with("cuda"))
      Config.Options[Option.getKey().str()] = Option.getValue().Value;
  return Config;
}

std::string configurationProblem(StringRef File) {
  return toString(configurationOf(File).takeError());
}

} // namespace cudatidy
