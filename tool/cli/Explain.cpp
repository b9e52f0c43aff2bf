#include "tool/cli/Commands.h"
#include "tool/project/Config.h"
#include "tool/report/CheckPages.h"
#include "tool/support/Suggest.h"

using namespace llvm;

namespace cudatidy {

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
  if (pageOf(Check).empty())
    return fail(createStringError("unknown check '" + Check + "'" +
                                  suggest(Check, checkNames())));
  outs() << pageOf(Check);
  return ExitStatus::Clean;
}

} // namespace cudatidy
