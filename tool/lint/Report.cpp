#include "tool/lint/Report.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace cudatidy {

unsigned Place::characterColumn() const {
  StringRef Before = StringRef(LineText).take_front(Column - 1);
  if (!json::isUTF8(Before))
    return Column;
  return Column -
         count_if(Before, [](char Byte) { return (Byte & 0xC0) == 0x80; });
}

std::string codeOf(StringRef Line) {
  std::string Code;
  while (!Line.empty() && !Line.starts_with("//")) {
    if (Line.consume_front("/*")) {
      Line = Line.split("*/").second;
      continue;
    }
    if (!isSpace(Line.front()))
      Code += Line.front();
    Line = Line.drop_front();
  }
  return Code;
}

bool overlap(const Edit &First, const Edit &Second) {
  return First.File == Second.File &&
         (First.Offset == Second.Offset ||
          (First.Offset < Second.Offset + Second.Length &&
           Second.Offset < First.Offset + First.Length));
}

bool Report::isComplete() const {
  return none_of(Files,
                 [](const FileStatus &Status) { return Status.isGap(); });
}

} // namespace cudatidy
