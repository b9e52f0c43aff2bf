#include "tool/validate/Bundle.h"

#include "tool/compile/ClangCommand.h"
#include "tool/project/Includes.h"
#include "tool/support/Embedded.h"
#include "tool/validate/KernelDiff.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;
namespace path = llvm::sys::path;

namespace cudatidy {
ArrayRef<EmbeddedFile> runtimeSources();
} // namespace cudatidy

namespace cudatidy::validate {
namespace {

constexpr StringLiteral RuntimeFolder = "runtime-validate";
constexpr StringLiteral SourcesFolder = "sources";
constexpr StringLiteral RunScript = "run";

Error writeAnywhere(const std::string &Path, StringRef Text) {
  runtime::Status Written = runtime::writeFile(Path, Text);
  return Written ? Error::success() : createStringError(Written.message());
}

/// Gives \p Added the flags of \p Each, other than folders and files.
void addFlags(runtime::Unit &Added, const Unit &Each) {
  const CompileFlags &Flags = Each.Flags;
  std::vector<std::string> Dropped = Flags.Unknown;
  for (const std::string &Switch : Flags.nvccSwitches())
    (isPlainWord(Switch) ? Added.Flags : Dropped).push_back(Switch);
  // These only permit more, and this file has come without its flags.
  for (const char *Lenient : {"--extended-lambda", "--expt-relaxed-constexpr"})
    if ((!Each.IsListed || Flags.IsClang) &&
        !is_contained(Added.Flags, Lenient))
      Added.Flags.emplace_back(Lenient);

  // nvcc includes headers ahead of the file, which only an argument can
  // precede.
  MapVector<StringRef, std::string> LastByName;
  for (const std::string &Macro : Flags.Macros)
    LastByName[StringRef(Macro).substr(2).split('=').first.split('(').first] =
        Macro;
  for (const std::string &Macro : make_second_range(LastByName))
    if (isPlainWord(Macro))
      Added.Flags.push_back(Macro);
    else
      Added.Macros += directiveFor(Macro);

  if (!isPlainWord(Flags.HostCompiler))
    Dropped.push_back("-ccbin=" + Flags.HostCompiler);
  else if (!Flags.HostCompiler.empty())
    Added.HostCompiler = Flags.HostCompiler;
  if (!Dropped.empty())
    Added.Dropped = std::move(Dropped);
  Added.Architectures = Flags.Architectures;
}

/// What nvcc reads for one unit, besides the headers of the system.
struct UnitFiles {
  std::set<std::string> Files;
  std::vector<std::string> Forced;
  std::vector<std::string> IncludeFolders;
};

class BundleWriter {
public:
  BundleWriter(StringRef Folder, runtime::Manifest Outline,
               const Linter &Source, const Revisions &Tree)
      : Folder(Folder), Made(std::move(Outline)), Source(Source), Tree(Tree),
        Scanner(Source.toolkit()) {}

  Error write(ArrayRef<UnitPlan> Plans) {
    std::vector<UnitFiles> Read(Plans.size());
    for (auto [Each, Plan, Files] : zip_equal(Source.units(), Plans, Read))
      if (!Plan.Kernels.empty())
        Files = filesOf(Each);
    for (size_t I = 1; I < Tree.All.size(); ++I)
      Diffs.emplace_back(Tree.changes(I));
    for (auto [Each, Plan, Files] : zip_equal(Source.units(), Plans, Read))
      if (Error Failure = addKernels(Each, Plan, Files))
        return Failure;
    return writeAnywhere(joinPath(Folder, runtime::ManifestName),
                         manifestText(Made));
  }

private:
  bool isSystemFolder(StringRef Path) const {
    return Path == "/usr/include" || Path == "/usr/local/include" ||
           Source.toolkit().holds(Path);
  }

  /// The parse saw one architecture, so all that is named anywhere is taken.
  UnitFiles filesOf(const Unit &Each) {
    UnitFiles Read;
    const CompileFlags &Flags = Each.Flags;
    for (const std::string &Given : concat<const std::string>(
             Flags.Includes, Flags.QuoteIncludes, Flags.SystemIncludes))
      if (std::string Real = realPath(Given); !isSystemFolder(Real))
        Read.IncludeFolders.push_back(Real);
    CompileFlags Searched{.Includes = Read.IncludeFolders,
                          .ForcedIncludes = Flags.ForcedIncludes};
    Read.Files = Scanner.follow(Each.File, Searched).Files;
    Read.Files.insert(Each.File);
    for (const auto &[File, Digest] : Source.resultOf(Each).OwnFiles)
      if (sys::fs::exists(File))
        Read.Files.insert(File);
    Read.Files.insert(Tree.OnceRead.begin(), Tree.OnceRead.end());
    for (StringRef Name : Flags.ForcedIncludes)
      for (const std::string &File : Read.Files)
        if (File == realPath(Name) ||
            StringRef(File).ends_with("/" + Name.str()))
          Read.Forced.push_back(File);
    erase_if(Read.IncludeFolders, [](const std::string &Path) {
      return !sys::fs::is_directory(Path);
    });

    if (Root.empty())
      Root = path::parent_path(Each.File);
    for (const std::string &Path :
         concat<const std::string>(Read.Files, Read.IncludeFolders))
      while (!isWithin(Path, Root) && Root != "/")
        Root = path::parent_path(Root).str();
    return Read;
  }

  /// Relative to the bundle.
  std::string placeOf(StringRef Copy, StringRef Path) const {
    return joinPath(Copy, Path.drop_front(Root.size()).ltrim('/'));
  }

  /// A header may be included through a symbolic link.
  void copyLinks(StringRef Copy, StringRef From, const UnitFiles &Read) const {
    std::error_code Failure;
    for (sys::fs::directory_iterator Entry(From, Failure, false), End;
         !Failure && Entry != End; Entry.increment(Failure)) {
      if (Entry->type() != sys::fs::file_type::symlink_file)
        continue;
      std::string Target = realPath(Entry->path());
      if (isWithin(Target, Root) && any_of(Read.Files, [&](StringRef File) {
            return isWithin(File, Target);
          }))
        // It is there already if another unit reads the folder.
        std::ignore = sys::fs::create_link(
            std::filesystem::path(Target)
                .lexically_relative(From.str())
                .c_str(),
            joinPath(Folder, placeOf(Copy, Entry->path())));
    }
  }

  Error copySources(StringRef Copy, const UnitFiles &Read,
                    const FileTexts &Replaced) {
    std::set<std::string> Folders(Read.IncludeFolders.begin(),
                                  Read.IncludeFolders.end());
    for (const std::string &File : Read.Files) {
      Folders.insert(path::parent_path(File).str());
      std::string Path = joinPath(Folder, placeOf(Copy, File));
      if (!Written.insert(Path).second)
        continue;
      auto Own = Replaced.find(File);
      Expected<std::string> Text =
          Own == Replaced.end() ? readFile(File) : Own->second;
      if (!Text)
        return Text.takeError();
      if (Error Failure = writeAnywhere(Path, *Text))
        return Failure;
    }
    for (const std::string &Each : Folders) {
      std::string Path = joinPath(Folder, placeOf(Copy, Each));
      if (std::error_code Failure = sys::fs::create_directories(Path))
        return createFileError(Path, Failure);
      copyLinks(Copy, Each, Read);
    }
    return Error::success();
  }

  Error addUnit(const Unit &Each, const Compilation &Wanted,
                const UnitFiles &Read) {
    const Revision &From = Tree.All[Wanted.Origin];
    std::string Copy = joinPath(SourcesFolder, From.Label);
    std::ranges::replace(Copy, ' ', '-');
    FileTexts Replaced = From.Texts;
    for (const ReducedFile &Reduced : Wanted.Reduced)
      Replaced[Reduced.File] = Reduced.Text;
    if (!Wanted.Reduced.empty())
      Copy += "-reduced" + std::to_string(Source.indexOf(Each));

    runtime::Unit &Added = Made.Units.emplace_back();
    addFlags(Added, Each);
    Added.Macros += Wanted.Prologue;
    for (const std::string &File : Read.Forced)
      Added.Sources.push_back(placeOf(Copy, File));
    Added.Sources.push_back(placeOf(Copy, Each.File));
    Added.Epilogue = Wanted.Epilogue;
    for (const std::string &Path : Read.IncludeFolders)
      Added.IncludeFolders.push_back(placeOf(Copy, Path));
    return copySources(Copy, Read, Replaced);
  }

  Error addKernels(const Unit &Each, const UnitPlan &Plan,
                   const UnitFiles &Read) {
    std::map<uint32_t, uint32_t> UnitOf;
    for (PlannedKernel Kernel : Plan.Kernels) {
      for (auto [Code, Origin] : zip_equal(Kernel.Versions, Kernel.Origins)) {
        auto [Known, IsNew] = UnitOf.emplace(Code.UnitIndex, Made.Units.size());
        if (IsNew)
          if (Error Failure =
                  addUnit(Each, Plan.Compilations[Code.UnitIndex], Read))
            return Failure;
        Code.UnitIndex = Known->second;
        if (Origin > 0)
          Code.Diff = Diffs[Origin - 1].touching(Kernel.Lines);
      }
      Made.Kernels.push_back(std::move(Kernel));
    }
    return Error::success();
  }

  StringRef Folder;
  runtime::Manifest Made;
  const Linter &Source;
  const Revisions &Tree;
  IncludeScanner Scanner;
  /// The folder that each copy under `sources/` stands for.
  std::string Root;
  std::vector<KernelDiffs> Diffs;
  std::set<std::string> Written;
};

} // namespace

Error clearBundle(StringRef Folder) {
  namespace fs = std::filesystem;
  std::error_code Failure;
  fs::path Top = Folder.str();
  bool IsBundle = fs::exists(Top / runtime::ManifestName, Failure) &&
                  fs::exists(Top / RuntimeFolder.str(), Failure);
  if (!IsBundle && fs::exists(Top, Failure) &&
      !(fs::is_directory(Top, Failure) && fs::is_empty(Top, Failure)))
    return createStringError("'" + Folder +
                             "' is neither an empty folder nor a bundle");
  for (const char *Name : {SourcesFolder.data(), "build", runtime::ResultsName,
                           runtime::BundledRecordingName})
    fs::remove_all(Top / Name, Failure);
  return Error::success();
}

Error writeBundle(StringRef Folder, runtime::Manifest Outline,
                  const Linter &Source, const Revisions &Tree,
                  ArrayRef<UnitPlan> Plans) {
  std::ignore = sys::fs::remove_directories(joinPath(Folder, RuntimeFolder));
  if (Error Failure = writeRuntime(Folder))
    return Failure;
  return BundleWriter(Folder, std::move(Outline), Source, Tree).write(Plans);
}

Error writeRuntime(StringRef Folder) {
  std::string Script = joinPath(Folder, RunScript);
  for (const EmbeddedFile &File : runtimeSources())
    if (Error Failure = writeAnywhere(
            File.Name == RunScript
                ? Script
                : joinPath(Folder, RuntimeFolder + "/" + File.Name),
            File.Contents))
      return Failure;
  using namespace sys::fs;
  return errorCodeToError(
      setPermissions(Script, perms(all_read | all_exe | owner_write)));
}

std::string runtimeDigest() {
  std::string All;
  for (const EmbeddedFile &File : runtimeSources())
    All += File.Contents;
  return digest(All);
}

} // namespace cudatidy::validate
