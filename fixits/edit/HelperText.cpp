#include "fixits/edit/HelperText.h"

using namespace clang;

namespace cudatidy {

std::vector<WrittenPart> findHelperParts(const RawText &File) {
  std::vector<WrittenPart> Parts;
  WrittenPart Open;
  for (const RawToken &Each : File.tokens()) {
    if (Each.Kind != tok::hash || !Each.StartsLine)
      continue;
    const ByteRange Line{Each.Begin, File.lineAt(Each.Begin).End};
    StringRef Text = File.text(Line);
    if (Text.consume_front("#ifndef ") && Text.starts_with("HELPER_")) {
      Open = {Line, Text.str()};
    } else if (Text.consume_front("#endif") && !Open.Guard.empty() &&
               Text.ltrim(" /") == Open.Guard) {
      Open.End = Line.End;
      Parts.push_back(std::exchange(Open, {}));
    }
  }
  return Parts;
}

} // namespace cudatidy
