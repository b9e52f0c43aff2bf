#include "tool/compile/Database.h"

#include "tool/support/Codec.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace cudatidy {
namespace {

constexpr StringLiteral DatabaseName = "compile_commands.json";

struct Command {
  std::string Directory;
  std::string File;
  std::vector<std::string> Arguments;
};

bool isWindowsPath(StringRef Path) {
  return path::is_absolute(Path, path::Style::windows) &&
         !Path.starts_with("/");
}

/// Leaves the backslashes that escape a quote or a comma.
void useForwardSlashes(std::string &Text) {
  for (size_t I = 0; I < Text.size(); ++I)
    if (Text[I] == '\\' && Text[I + 1] != '"' && Text[I + 1] != ',')
      Text[I] = '/';
}

Expected<Command> readCommand(const json::Value &Entry) {
  const json::Object *Members = Entry.getAsObject();
  if (!Members)
    return createStringError("is not an object");
  std::optional<StringRef> Directory = Members->getString("directory");
  std::optional<StringRef> File = Members->getString("file");
  if (!Directory || !File)
    return createStringError("lacks \"directory\" or \"file\"");
  Command Read{Directory->str(), File->str(), {}};
  bool FromWindows = isWindowsPath(*Directory);

  const json::Value *Arguments = Members->get("arguments");
  if (!Arguments || !decode(*Arguments, Read.Arguments)) {
    std::optional<StringRef> Line = Members->getString("command");
    if (!Line)
      return createStringError("lacks \"command\" or \"arguments\"");
    BumpPtrAllocator Memory;
    StringSaver Saver(Memory);
    SmallVector<const char *> Tokens;
    (FromWindows ? cl::TokenizeWindowsCommandLine : cl::TokenizeGNUCommandLine)(
        *Line, Saver, Tokens, /*MarkEOLs=*/false);
    Read.Arguments.assign(Tokens.begin(), Tokens.end());
  }
  if (FromWindows) {
    useForwardSlashes(Read.Directory);
    useForwardSlashes(Read.File);
    for_each(Read.Arguments, useForwardSlashes);
  }
  if (!path::is_absolute(Read.File) && !isWindowsPath(Read.File))
    Read.File = joinPath(Read.Directory, Read.File);
  return Read;
}

bool mayBeCuda(const Command &Entry) {
  return path::extension(Entry.File) == ".cu" ||
         any_of(Entry.Arguments, [](StringRef Argument) {
           return Argument.ends_with("cu") || Argument.ends_with("cuda");
         });
}

void replaceAll(std::string &Text, StringRef From, StringRef To) {
  Text = join(split(Text, From), To);
}

/// A database that was written on another machine, or before the tree moved,
/// is mapped to the folder above \p Folder that has the longest end of the
/// file's path.
void relocate(Command &Entry, StringRef Folder) {
  SmallString<256> Old(Entry.File);
  path::remove_dots(Old, /*remove_dot_dot=*/true);
  for (size_t Cut = Old.find('/', 1); Cut != StringRef::npos;
       Cut = Old.find('/', Cut + 1)) {
    StringRef OldRoot = Old.substr(0, Cut);
    // If it is here too, the tree has not moved: the file is merely gone.
    if (isWithin(Folder, OldRoot) && fs::is_directory(Entry.Directory))
      return;
    for (StringRef Root = Folder; Root.size() > 1;
         Root = path::parent_path(Root)) {
      std::string File = joinPath(Root, Old.substr(Cut));
      if (!fs::is_regular_file(File))
        continue;
      Entry.File = File;
      replaceAll(Entry.Directory, OldRoot, Root);
      for (std::string &Argument : Entry.Arguments)
        replaceAll(Argument, OldRoot, Root);
      return;
    }
  }
}

/// The compiler may come after ccache, sccache or a wrapper script.
StringRef findNvcc(const Command &Entry) {
  for (StringRef Word : Entry.Arguments) {
    if (Word.starts_with("-"))
      break;
    if (path::stem(Word).starts_with("nvcc"))
      return Word;
  }
  return {};
}

std::vector<std::string> subfolders(StringRef Folder) {
  std::vector<std::string> Found;
  std::error_code Failure;
  for (fs::directory_iterator Each(Folder, Failure), End;
       !Failure && Each != End; Each.increment(Failure))
    if (fs::is_directory(Each->path()))
      Found.push_back(Each->path());
  sort(Found);
  return Found;
}

/// \p Folder, its build folders, and the presets' folders in those.
std::vector<std::string> usualPlaces(StringRef Folder) {
  std::vector<std::string> Places = {Folder.str()};
  for (const std::string &Child : subfolders(Folder)) {
    StringRef Name = path::filename(Child);
    if (!Name.contains_insensitive("build") && Name != "out")
      continue;
    Places.push_back(Child);
    append_range(Places, subfolders(Child));
  }
  append_range(Places, subfolders(joinPath(Folder, "out/build")));
  return Places;
}

/// Joining the fragments of Clang's `-MJ` leaves one, and Clang's tools take
/// it.
std::string withoutLastComma(StringRef Json) {
  StringRef Entries = Json.rtrim();
  if (Entries.consume_back("]") && Entries.rtrim().ends_with(","))
    return (Entries.rtrim().drop_back() + "]").str();
  return Json.str();
}

} // namespace

Error Database::parse(StringRef Json, StringRef Folder) {
  Expected<json::Value> Root = parseJson(withoutLastComma(Json));
  if (!Root)
    return Root.takeError();
  const json::Array *Entries = Root->getAsArray();
  if (!Entries)
    return createStringError("it is not a list of commands");
  for (const auto &[Index, Value] : enumerate(*Entries)) {
    Expected<Command> Entry = readCommand(Value);
    if (!Entry)
      return createStringError(
          formatv("entry {0} {1}", Index + 1, toString(Entry.takeError())));
    if (!mayBeCuda(*Entry))
      continue;
    if (!fs::exists(absolutePath(Entry->File, Folder)))
      relocate(*Entry, Folder);
    StringRef Nvcc = findNvcc(*Entry);
    CompileFlags Flags = CompileFlags::ofCommand(
        Entry->Arguments, absolutePath(Entry->Directory, Folder),
        Nvcc.empty() ? Dialect::Clang : Dialect::Nvcc);
    if (!Flags.ForcesCuda && path::extension(Entry->File) != ".cu")
      continue;
    if (Commands++ == 0)
      Origin = Folder;
    if (Compiler.empty())
      Compiler = Nvcc;
    auto &Known = Files[realPath(absolutePath(Entry->File, Folder))];
    if (!is_contained(Known, Flags))
      Known.push_back(std::move(Flags));
  }
  return Error::success();
}

Error Database::load(StringRef Path) {
  std::string File = absolutePath(
      fs::is_directory(Path) ? joinPath(Path, DatabaseName) : Path.str());
  Expected<std::string> Text = readText(File);
  if (!Text)
    return Text.takeError();
  if (Error Failure = parse(*Text, path::parent_path(File)))
    return createStringError(
        "'" + displayPath(File) +
        "' is not a compilation database: " + toString(std::move(Failure)));
  return Error::success();
}

Error Database::search(StringRef Start, StringRef Root) {
  for (StringRef Folder = Start; !Folder.empty() && isWithin(Folder, Root);
       Folder = path::parent_path(Folder)) {
    auto [Known, IsNew] = Searched.try_emplace(Folder.str(), false);
    unsigned Before = Commands;
    if (IsNew)
      for (const std::string &Place : usualPlaces(Folder))
        if (Commands == Before && fs::exists(joinPath(Place, DatabaseName)))
          if (Error Failure = load(Place))
            return Failure;
    Known->second |= Commands != Before;
    if (Known->second)
      break;
  }
  return Error::success();
}

CompileFlags Database::nearestFlags(StringRef File) const {
  if (Files.empty())
    return CompileFlags::ofCommand({}, workingDirectory(), Dialect::Nvcc);
  // In sorted order, the longest shared prefix is next door.
  auto Nearest = Files.lower_bound(File.str());
  if (Nearest == Files.end() ||
      (Nearest != Files.begin() &&
       sharedFolders(std::prev(Nearest)->first, File) >
           sharedFolders(Nearest->first, File)))
    --Nearest;
  return Nearest->second.front();
}

} // namespace cudatidy
