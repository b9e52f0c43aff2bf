#include "tool/integrate/Commands.h"
#include "tool/integrate/StockCommand.h"
#include "tool/project/Project.h"
#include "tool/report/JsonText.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cudatidy {

static Error exportCommands(const Settings &Given, StringRef Folder) {
  std::string Database = joinPath(Folder, "compile_commands.json");
  std::string Shims = joinPath(Folder, "cuda-tidy-shims");
  if (sys::fs::exists(Database) && !sys::fs::exists(Shims))
    return createStringError("'" + displayPath(Database) +
                             "' is not from cuda-tidy, and would be lost; name "
                             "another folder with -o");
  Expected<Project> Found = discoverProject(Given);
  if (!Found)
    return Found.takeError();
  if (Found->Units.empty())
    return createStringError("no file is left to write a command for");

  json::Array Commands;
  for (const Unit &Each : Found->Units) {
    auto Words = stockCommand(Each.File, Each.Flags, Found->Cuda, Shims);
    if (!Words)
      return Words.takeError();
    json::Array Arguments;
    for (const std::string &Word : *Words)
      Arguments.push_back(readable(Word));
    Commands.push_back(json::Object{{"directory", readable(workingDirectory())},
                                    {"file", readable(Each.File)},
                                    {"arguments", std::move(Arguments)}});
  }
  std::string Text;
  raw_string_ostream Out(Text);
  printIndented(std::move(Commands), Out);
  if (Error Failure = writeFile(Database, Text))
    return Failure;
  errs() << "wrote " << displayPath(Database) << "\n";
  return Error::success();
}

ExitStatus runExport(CommandArguments Arguments) {
  cl::opt<std::string> Folder(
      "o", cl::value_desc("DIR"), cl::init(".cuda-tidy"),
      cl::desc("Where to write it (default: .cuda-tidy)"));
  Expected<Settings> Given = parseSettings(
      Arguments, "Writes a compile_commands.json under which clang-tidy reads "
                 "the files as\ncuda-tidy does.\n");
  if (!Given)
    return fail(Given.takeError());
  if (Error Failure = exportCommands(*Given, absolutePath(Folder)))
    return fail(std::move(Failure));
  return ExitStatus::Clean;
}

} // namespace cudatidy
