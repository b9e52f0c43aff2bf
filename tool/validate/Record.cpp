#include "runtime-validate/record/Record.h"
#include "tool/compile/Toolkit.h"
#include "tool/project/Project.h"
#include "tool/validate/Bundle.h"
#include "tool/validate/Commands.h"
#include "tool/validate/Record.h"
#include "tool/validate/WorkFolder.h"

using namespace llvm;

namespace cudatidy {

Expected<int> validate::record(const std::vector<std::string> &Words,
                               const Settings &Given) {
  auto Folder = validate::WorkFolder::open(Given.CacheDirectory,
                                           validate::runtimeDigest());
  if (!Folder)
    return Folder.takeError();
  Folder->keep();
  if (Error Failure = validate::writeRuntime(Folder->path()))
    return Failure;
  Toolkit Cuda = expectedToOptional(findToolkit(Given)).value_or(Toolkit());
  runtime::Result<int> State =
      runtime::recordProgram(Words, Folder->path(), Cuda.Nvcc, {});
  if (!State)
    return createStringError(State.message());
  return *State;
}

ExitStatus runRecord(CommandArguments Arguments) {
  Expected<int> State =
      validate::record({Arguments.begin() + 1, Arguments.end()},
                       {.CacheDirectory = defaultCacheDirectory()});
  if (!State)
    return fail(State.takeError());
  runtime::exitLike(*State);
}

} // namespace cudatidy
