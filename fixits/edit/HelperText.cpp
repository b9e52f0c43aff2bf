#include "fixits/edit/HelperText.h"

using namespace clang;

namespace cudatidy {

std::vector<WrittenPart> findHelperParts(const RawText &File) {
  constexpr StringRef ByteOrderMark = "\xEF\xBB\xBF";
  std::vector<WrittenPart> Parts;
  WrittenPart Open;
  for (const RawToken &Each : File.tokens()) {
    if (Each.Kind != tok::hash || !Each.StartsLine)
      continue;
    const ByteRange Line{Each.Begin, File.lineAt(Each.Begin).End};
    StringRef Text = File.text(Line);
    if (Text.consume_front("#ifndef ") && Text.starts_with("HELPER_")) {
      Open = {File.lineAt(Line.Begin == 0 ? 0 : Line.Begin - 1), Text.str()};
      if (File.text(Open).starts_with(ByteOrderMark))
        Open.Begin += ByteOrderMark.size();
    } else if (Text.consume_front("#endif") && !Open.Guard.empty() &&
               Text.ltrim(" /") == Open.Guard) {
      const ByteRange Closing = File.lineAt(File.nextLine(Line.End));
      const bool IsWhole = File.text(Open).starts_with("namespace ") &&
                           File.text(Closing).starts_with("}");
      Open.End = Closing.End;
      if (IsWhole)
        Parts.push_back(Open);
      Open = {};
    }
  }
  return Parts;
}

} // namespace cudatidy
