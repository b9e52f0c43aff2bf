#include "tool/fix/Rewrite.h"

#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace cudatidy {

static std::string withLineEnding(StringRef Text, StringRef Ending) {
  SmallVector<StringRef> Lines;
  Text.split(Lines, '\n');
  for (StringRef &Line : llvm::drop_end(Lines))
    Line.consume_back("\r");
  return llvm::join(Lines, Ending);
}

static std::string reformat(const std::string &Text, StringRef File,
                            ArrayRef<tooling::Range> Changed) {
  std::optional<format::FormatStyle> Style = llvm::expectedToOptional(
      format::getStyle("file", File, /*FallbackStyle=*/"none", /*Code=*/"",
                       /*FS=*/nullptr, /*AllowUnknownOptions=*/true,
                       [](const llvm::SMDiagnostic &, void *) {}));
  if (!Style || Style->DisableFormat)
    return Text;
  Style->LineEnding = format::FormatStyle::LE_DeriveLF;
  return llvm::expectedToOptional(
             tooling::applyAllReplacements(
                 Text, format::reformat(*Style, Text, Changed, File)))
      .value_or(Text);
}

std::string rewrite(StringRef Text, ArrayRef<Edit> Edits) {
  StringRef Ending = Text.count("\r\n") * 2 > Text.count('\n') ? "\r\n" : "\n";
  std::string Result;
  std::vector<tooling::Range> Changed;
  size_t Copied = 0;
  for (const Edit &Change : Edits) {
    Result += Text.slice(Copied, Change.Offset);
    std::string Added = withLineEnding(Change.Text, Ending);
    // A range that ends in a line break would take in the next line.
    Changed.emplace_back(Result.size(), StringRef(Added).rtrim().size());
    Result += Added;
    Copied = Change.Offset + Change.Length;
  }
  Result += Text.substr(Copied);
  return Edits.empty() ? Result : reformat(Result, Edits.front().File, Changed);
}

} // namespace cudatidy
