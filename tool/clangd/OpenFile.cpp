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

void OpenFile::forEach(function_ref<void(StringRef, OpenFile &)> Use) {
  std::scoped_lock Held(OpenFilesLock);
  for (auto &[File, Open] : OpenFiles)
    Use(File, Open);
}

void OpenFile::forget(StringRef File) {
  std::scoped_lock Held(OpenFilesLock);
  OpenFiles.erase(File);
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

  if (Unchecked) {
    Head = std::min<size_t>(Head, Unchecked->Begin);
    Tail = std::min(Tail, Text.size() - Unchecked->End);
  }
  Unchecked = {static_cast<unsigned>(Head),
               static_cast<unsigned>(Edited.size() - Tail)};
  Text = Edited;
  Request.reset();
  Ticket = 0;
  Answer.clear();
}

bool OpenFile::take(LintReply Reply, std::string Digest) {
  Ticket = 0;
  Probed = Linkable;
  Read = std::move(Reply.Read);
  Told = Reply.Told ? std::make_shared<Links>(std::move(*Reply.Told)) : nullptr;
  const bool WasLinked = std::exchange(IsLinked, Reply.IsLinked);
  // The parse itself has then found all that there is.
  if ((!IsSlow && !IsLinked && !WasLinked) || Digest == Answer)
    return false;
  Findings = std::move(Reply.Findings);
  Failure = std::move(Reply.Failure);
  Answer = std::move(Digest);
  Unchecked.reset();
  ++Revision;
  return true;
}

} // namespace cudatidy
