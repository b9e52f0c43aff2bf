#include "tool/clangd/Buffers.h"

#include "tool/clangd/Clangd.h"
#include <mutex>

using namespace llvm;

namespace cudatidy {
namespace {

struct BufferHistory {
  EditorBuffer Current;
  std::string Whole;
  TypingWatch Typing;
};

std::mutex BuffersLock;
StringMap<BufferHistory> Buffers;

} // namespace

bool TypingWatch::isWhole(StringRef File, StringRef Text,
                          const std::set<std::string> &Errors) {
  if (Settled && !std::ranges::includes(*Settled, Errors) &&
      expectedToOptional(readText(File)) != Text)
    return false;
  Settled = Errors;
  return true;
}

std::string fileOfUri(StringRef Uri) {
  const std::optional<std::string> Path =
      expectedToOptional(clang::clangd::URI::resolve(Uri, ""));
  return Path ? realPath(*Path) : "";
}

bool noteBuffer(StringRef File, EditorBuffer Current) {
  std::scoped_lock Held(BuffersLock);
  auto [Known, IsNew] = Buffers.try_emplace(File);
  if (IsNew)
    Known->second.Whole = Current.Text;
  const bool Differs = IsNew || Known->second.Current.Text != Current.Text;
  Known->second.Current = std::move(Current);
  return Differs;
}

void forgetBuffer(StringRef File) {
  std::scoped_lock Held(BuffersLock);
  Buffers.erase(File);
}

std::optional<EditorBuffer> bufferAt(StringRef File) {
  std::scoped_lock Held(BuffersLock);
  const auto Known = Buffers.find(File);
  if (Known == Buffers.end())
    return std::nullopt;
  return Known->second.Current;
}

bool noteErrors(StringRef File, std::optional<int64_t> Version,
                const std::set<std::string> &Errors) {
  std::scoped_lock Held(BuffersLock);
  const auto Known = Buffers.find(File);
  if (Known == Buffers.end())
    return false;
  auto &[Current, Whole, Typing] = Known->second;
  return (!Current.Version || Version == Current.Version) &&
         Typing.isWhole(File, Current.Text, Errors) &&
         std::exchange(Whole, Current.Text) != Current.Text;
}

FileTexts wholeTexts() {
  std::scoped_lock Held(BuffersLock);
  FileTexts Texts;
  for (const auto &[File, History] : Buffers)
    Texts[File.str()] = History.Whole;
  return Texts;
}

} // namespace cudatidy
