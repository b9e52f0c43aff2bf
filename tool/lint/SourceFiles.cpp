#include "tool/lint/SourceFiles.h"

#include "tool/compile/NvccSyntax.h"

using namespace llvm;

namespace cudatidy {
namespace {

class OpenedFile : public vfs::File {
public:
  OpenedFile(const vfs::Status &OnDisk, std::string Text)
      : Status(vfs::Status::copyWithNewSize(OnDisk, Text.size())),
        Text(std::move(Text)) {}

  ErrorOr<vfs::Status> status() override { return Status; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name, int64_t,
                                                   bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(Text, Name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Status;
  std::string Text;
};

} // namespace

ErrorOr<vfs::Status> SourceFiles::statusOfNew(const std::string &Path,
                                              std::error_code Missing) const {
  std::string Future = futurePath(Path);
  auto Held = find_if(
      Replaced, [&](const auto &Each) { return isWithin(Each.first, Future); });
  if (Held == Replaced.end())
    return Missing;
  // All spellings of the path are one file, on a device that no other is on.
  sys::fs::UniqueID Id(~uint64_t{0}, hash_value(Future));
  return vfs::Status(Path, Id, {}, /*User=*/0, /*Group=*/0, Held->second.size(),
                     Held->first == Future ? sys::fs::file_type::regular_file
                                           : sys::fs::file_type::directory_file,
                     sys::fs::all_all);
}

ErrorOr<vfs::Status> SourceFiles::status(const Twine &Path) {
  ErrorOr<vfs::Status> Status = ProxyFileSystem::status(Path);
  if (!Status)
    Inputs.try_emplace(Path.str());
  if (Replaced.empty())
    return Status;
  if (!Status)
    return statusOfNew(Path.str(), Status.getError());
  auto Text = Replaced.find(realPath(Path.str()));
  return Text == Replaced.end()
             ? Status
             : vfs::Status::copyWithNewSize(*Status, Text->second.size());
}

ErrorOr<std::unique_ptr<vfs::File>>
SourceFiles::openFileForRead(const Twine &Path) {
  ErrorOr<vfs::Status> Status = status(Path);
  if (!Status)
    return Status.getError();
  // Reading a pipe or a device might never end.
  if (!Status->isRegularFile())
    return std::make_error_code(Status->isDirectory()
                                    ? std::errc::is_a_directory
                                    : std::errc::invalid_argument);
  std::string Name = Path.str();
  std::string Text;
  if (auto Known = Replaced.find(Replaced.empty() ? Name : futurePath(Name));
      Known != Replaced.end())
    Text = Known->second;
  else if (auto Read = getUnderlyingFS().getBufferForFile(Name))
    Text = (*Read)->getBuffer();
  else
    return Read.getError();
  Inputs[Name] = digest(Text);
  respellForClang(Text);
  return std::make_unique<OpenedFile>(*Status, std::move(Text));
}

StringRef SourceFiles::textOf(const std::string &RealPath) {
  auto [Known, IsNew] = Replaced.try_emplace(RealPath);
  if (IsNew)
    Known->second = expectedToOptional(readFile(RealPath)).value_or("");
  return Known->second;
}

} // namespace cudatidy
