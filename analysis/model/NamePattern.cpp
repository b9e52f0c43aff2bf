#include "analysis/model/NamePattern.h"

#include "llvm/ADT/StringExtras.h"

namespace cudatidy {

llvm::Expected<NamePattern> NamePattern::parse(llvm::StringRef Text) {
  constexpr size_t MaxAlternatives = 256;
  Text = Text.trim();
  Text.consume_front("::");
  Text.consume_back("()");
  if (Text.empty() || Text.find_first_of(" \t()") != llvm::StringRef::npos)
    return llvm::createStringError("'" + Text + "' is not a name");
  NamePattern Made;
  Made.Text = std::make_shared<const std::string>(Text);
  if (llvm::Error Failure =
          llvm::GlobPattern::create(*Made.Text, MaxAlternatives)
              .moveInto(Made.Glob))
    return llvm::createStringError(
        "'" + Text + "' is not a name: " + llvm::toString(std::move(Failure)));
  return Made;
}

bool NamePattern::matches(llvm::StringRef Qualified) const {
  for (; !Qualified.empty(); Qualified = Qualified.split("::").second)
    if (Glob.match(Qualified))
      return true;
  return false;
}

llvm::SmallVector<llvm::StringRef> entriesOf(llvm::StringRef List) {
  llvm::SmallVector<llvm::StringRef> Entries;
  for (const llvm::StringRef Line : llvm::split(List, '\n'))
    for (const llvm::StringRef Entry : llvm::split(Line.split('#').first, ';'))
      if (!Entry.trim().empty())
        Entries.push_back(Entry.trim());
  return Entries;
}

} // namespace cudatidy
