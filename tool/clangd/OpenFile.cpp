#include "tool/clangd/OpenFile.h"

#include "llvm/ADT/StringMap.h"
#include <mutex>

using namespace llvm;

namespace cudatidy {

static std::mutex OpenFilesLock;
static StringMap<OpenFile> OpenFiles;

void OpenFile::with(StringRef File, function_ref<void(OpenFile &)> Use) {
  std::scoped_lock Held(OpenFilesLock);
  Use(OpenFiles[File]);
}

void OpenFile::follow(StringRef File, StringRef Edited) {
  if (Text == Edited)
    return;
  size_t Head = std::ranges::mismatch(Text, Edited).in2 - Edited.begin();
  size_t Tail = 0;
  while (Head + Tail < std::min(Text.size(), Edited.size()) &&
         Text.rbegin()[Tail] == Edited.rbegin()[Tail])
    ++Tail;

  auto IsLost = [&](const Remark &Said) {
    return Said.Where.File == File && Said.Where.Offset >= Head &&
           Said.Where.Offset < Text.size() - Tail;
  };
  auto Shift = [&](Remark &Said) {
    if (Said.Where.File == File && Said.Where.Offset >= Head)
      Said.Where.Offset += Edited.size() - Text.size();
  };
  erase_if(Findings, [&](const Finding &Each) { return IsLost(Each.Message); });
  for (Finding &Each : Findings) {
    Each.Fix.clear();
    erase_if(Each.Notes, IsLost);
    Shift(Each.Message);
    for_each(Each.Notes, Shift);
  }
  Text = Edited;
  HasNews = false;
}

} // namespace cudatidy
