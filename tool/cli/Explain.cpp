#include "tool/cli/Commands.h"
#include "tool/project/Config.h"
#include "tool/support/Embedded.h"
#include "tool/support/Suggest.h"

using namespace llvm;

namespace cudatidy {

ArrayRef<EmbeddedFile> checkPages();

ExitStatus runExplain(CommandArguments Arguments) {
  cl::opt<std::string> Check(cl::Positional, cl::desc("[CHECK]"));
  if (Error Failure =
          parseOptions(Arguments,
                       "Prints the page of a check, or lists the checks.\n")
              .takeError())
    return fail(std::move(Failure));
  if (Check.empty()) {
    for (const std::string &Name : checkNames())
      outs() << Name << "\n";
    return ExitStatus::Clean;
  }
  for (const EmbeddedFile &Page : checkPages()) {
    if (Page.Name == Check + ".md") {
      outs() << Page.Contents;
      return ExitStatus::Clean;
    }
  }
  return fail(createStringError("unknown check '" + Check + "'" +
                                suggest(Check, checkNames())));
}

} // namespace cudatidy
