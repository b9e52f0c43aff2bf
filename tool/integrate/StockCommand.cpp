#include "tool/integrate/StockCommand.h"

#include "tool/compile/ClangCommand.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {

/// A header that is written again makes clangd parse all its includers again.
static Error writeIfChanged(StringRef Path, StringRef Text) {
  if (expectedToOptional(readFile(Path)) == Text)
    return Error::success();
  StringRef Folder = sys::path::parent_path(Path);
  if (std::error_code Failure = sys::fs::create_directories(Folder))
    return createStringError("cannot create '" + Folder +
                             "': " + Failure.message());
  return writeFile(Path, Text);
}

Expected<std::vector<std::string>> stockCommand(StringRef File,
                                                const CompileFlags &Flags,
                                                const Toolkit &Cuda,
                                                StringRef Folder) {
  ClangCommand Command = translate(Flags, Cuda);
  auto OnDisk = [&](StringRef Word) {
    for (StringRef Flag : {"", "--cuda-path="})
      if (StringRef Path = Word;
          Path.consume_front(Flag) && isWithin(Path, ShimRoot))
        return (Flag + Folder + Path.drop_front(ShimRoot.size())).str();
    return Word.str();
  };
  for (const auto &[Path, Text] : Command.Shims)
    if (Error Failure = writeIfChanged(OnDisk(Path), Text))
      return Failure;

  std::vector<std::string> Words;
  for (const std::string &Word :
       concat<std::string>(Command.Platform, Command.Project))
    Words.push_back(OnDisk(Word));
  Words.push_back(File.str());
  return Words;
}

} // namespace cudatidy
