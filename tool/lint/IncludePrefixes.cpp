#include "tool/lint/IncludePrefixes.h"

#include "tool/project/Unit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {

/// With fewer, a shorter include prefix that more files have is the better
/// choice.
static constexpr size_t MinSharers = 4;
/// Larger batches would save little more, and leave workers idle at the end.
static constexpr size_t MaxBatchSize = 16;
static constexpr unsigned MaxOpeningDepth = 4;
static constexpr size_t MaxOpeningLength = 32;

static StringRef dropComments(StringRef Text) {
  while (true) {
    Text = Text.ltrim();
    if (Text.consume_front("//"))
      Text = Text.split('\n').second;
    else if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else
      return Text;
  }
}

/// What the `#include`s at the top of \p Text name, as it is written.
static IncludePrefix leadingIncludes(StringRef Text) {
  IncludePrefix Headers;
  auto Take = [&](StringRef Word) {
    Text = Text.ltrim(" \t");
    return Text.consume_front(Word);
  };
  while (Headers.size() < MaxOpeningLength &&
         (Text = dropComments(Text)).consume_front("#")) {
    if (Take("pragma")) {
      if (Take("once"))
        continue;
      break;
    }
    if (!Take("include") || !(Take("<") || Take("\"")))
      break;
    const char *Begin = Text.begin() - 1;
    size_t End = Text.find_first_of(*Begin == '<' ? ">\n" : "\"\n");
    if (End == StringRef::npos || Text[End] == '\n')
      break;
    Headers.emplace_back(Begin, End + 2);
    Text = Text.substr(End + 1);
  }
  return Headers;
}

/// The path of \p Header as Clang spells it, if it lies beside \p Includer.
static std::string findBeside(StringRef Header, StringRef Includer) {
  if (!Header.consume_front("\""))
    return {};
  std::string Path =
      joinPath(sys::path::parent_path(Includer), Header.drop_back());
  return sys::fs::is_regular_file(Path) ? Path : "";
}

std::vector<IncludePrefix> includePrefixesOf(const std::string &File,
                                             const FileTexts &Replaced) {
  std::vector<IncludePrefix> Choices;
  std::string Next = File;
  for (unsigned Depth = 0; Depth < MaxOpeningDepth && !Next.empty(); ++Depth) {
    std::string Includer = std::exchange(Next, "");
    auto Known = Replaced.find(realPath(Includer));
    IncludePrefix Headers = leadingIncludes(
        Known == Replaced.end() ? sourceTextOrEmpty(Includer) : Known->second);
    // Backwards, so that the first header is the one that is entered next.
    for (std::string &Header : reverse(Headers))
      if (Next = findBeside(Header, Includer); !Next.empty())
        Header = '"' + Next + '"';
    for (; !Headers.empty(); Headers.pop_back())
      Choices.push_back(Headers);
  }
  Choices.emplace_back();
  return Choices;
}

std::vector<PrefixBatch> batchByPrefix(ArrayRef<PrefixChoices> Files,
                                       size_t Workers) {
  using Key = std::pair<StringRef, IncludePrefix>;
  std::map<Key, size_t> Sharers;
  for (const PrefixChoices &File : Files)
    for (const IncludePrefix &Choice : File.Choices)
      ++Sharers[{File.Setup, Choice}];

  std::map<Key, std::vector<size_t>> Groups;
  for (const auto &[Index, File] : enumerate(Files)) {
    auto Best =
        find_if(drop_end(File.Choices), [&](const IncludePrefix &Choice) {
          return Sharers[{File.Setup, Choice}] >= MinSharers;
        });
    Groups[{File.Setup, *Best}].push_back(Index);
  }

  std::vector<PrefixBatch> Batches;
  for (const auto &[Shared, Members] : Groups) {
    size_t Count = std::clamp<size_t>(
        Workers, divideCeil(Members.size(), MaxBatchSize), Members.size());
    size_t First = Batches.size();
    Batches.resize(First + Count, {Shared.second, {}});
    for (const auto &[Position, Member] : enumerate(Members))
      Batches[First + Position % Count].Members.push_back(Member);
  }
  // Short ones last, so that the workers finish together.
  sort(Batches, [](const PrefixBatch &A, const PrefixBatch &B) {
    return A.Members.size() > B.Members.size();
  });
  return Batches;
}

} // namespace cudatidy
