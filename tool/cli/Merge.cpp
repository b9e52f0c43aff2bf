#include "tool/cli/Commands.h"
#include "tool/cli/Gate.h"
#include "tool/lint/Shards.h"

using namespace llvm;

namespace cudatidy {

ExitStatus runMerge(CommandArguments Arguments) {
  cl::list<std::string> Files(cl::Positional, cl::OneOrMore,
                              cl::desc("SHARD..."));
  Gate Output;
  RunOptions Running;
  if (Error Failure =
          parseOptions(
              Arguments,
              "Joins the outputs of --shard into the report of a single run.\n")
              .takeError())
    return fail(std::move(Failure));
  if (Error Failure = Output.prepare())
    return fail(std::move(Failure));

  std::vector<Shard> Shards;
  for (const std::string &File : Files) {
    Expected<std::string> Text = readText(File);
    if (!Text)
      return fail(Text.takeError());
    if (Error Failure = Shard::parse(*Text).moveInto(Shards.emplace_back()))
      return fail(createStringError("cannot merge '" + File +
                                    "': " + toString(std::move(Failure))));
  }
  Expected<Report> Whole = mergeShards(std::move(Shards), Running.settings());
  return Whole ? Output.conclude(std::move(*Whole)) : fail(Whole.takeError());
}

} // namespace cudatidy
