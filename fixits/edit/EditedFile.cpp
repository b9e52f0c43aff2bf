#include "fixits/edit/EditedFile.h"

using namespace clang;

namespace cudatidy {

bool EditedFile::amend(ArrayRef<TextEdit> More) {
  if (More.empty())
    return true;
  tooling::Replacements Later;
  for (const auto &[Where, Text] : More)
    if (llvm::errorToBool(Later.add(
            tooling::Replacement("file", Where.Begin, Where.size(), Text))))
      return false;
  Changes = Changes.merge(Later);

  Patches.clear();
  std::string Text;
  size_t Copied = 0;
  for (const tooling::Replacement &Change : Changes) {
    Text += Old.text({Copied, Change.getOffset()});
    Copied = Change.getOffset() + Change.getLength();
    const size_t Start = Text.size();
    Text += Change.getReplacementText();
    Patches.push_back({{Change.getOffset(), Copied}, {Start, Text.size()}});
  }
  New = RawText(Text.append(Old.text().substr(Copied)));
  return true;
}

const EditedFile::Patch *EditedFile::patchAt(size_t Offset) const {
  const Patch *Found = llvm::find_if(
      patches(), [&](const Patch &Each) { return Each.Old.contains(Offset); });
  return Found == patches().end() ? nullptr : Found;
}

} // namespace cudatidy
