#include "tool/clangd/CheckOptions.h"

#include "clang-tidy/GlobList.h"
#include "tool/project/Config.h"
#include "tool/support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using clang::tidy::GlobList;

namespace cudatidy {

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

void addCudaChecks(clang::tidy::ClangTidyOptions &Options, StringRef File) {
  std::string Checks = Options.Checks.value_or("");
  std::string Ours = cudaGlobs(Checks);
  GlobList Allowed(Ours);
  Checks += ",-cuda-*";
  CheckConfig Config =
      expectedToOptional(configurationOf(File)).value_or(CheckConfig());
  for (const std::string &Check : Config.Enabled)
    if (Allowed.contains(Check))
      Checks += "," + Check;
  Options.Checks = Checks;
  for (const auto &[Name, Value] : Config.Options)
    if (StringRef(Name).starts_with("cuda"))
      Options.CheckOptions.try_emplace(Name, StringRef(Value));
}

std::string configurationProblem(StringRef File) {
  return toString(configurationOf(File).takeError());
}

} // namespace cudatidy
