#include "tool/fix/Rewrite.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {

std::string withLineEndingOf(StringRef Model, StringRef Text) {
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  for (StringRef &Line : drop_end(Lines))
    Line.consume_back("\r");
  return join(Lines,
              Model.count("\r\n") * 2 > Model.count('\n') ? "\r\n" : "\n");
}

std::string rewrite(StringRef Text, ArrayRef<Edit> Edits) {
  std::string Result;
  size_t Copied = 0;
  for (const Edit &Change : Edits) {
    Result += Text.slice(Copied, Change.Offset);
    Result += withLineEndingOf(Text, Change.Text);
    Copied = Change.Offset + Change.Length;
  }
  return Result.append(Text.substr(Copied));
}

} // namespace cudatidy
