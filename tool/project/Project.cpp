#include "tool/project/Project.h"

#include "tool/compile/Database.h"
#include "tool/compile/HeaderCommand.h"
#include "tool/project/Changes.h"
#include "tool/project/Config.h"
#include "tool/project/FileKind.h"
#include "tool/project/Git.h"
#include "tool/project/Includes.h"
#include "tool/project/Tree.h"
#include "tool/project/Variants.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace cudatidy {
namespace {

/// How sure it is that a file is compiled by itself, from most to least.
enum class Role : uint8_t { Certain, Source, Header };

bool mentions(StringRef File, ArrayRef<StringRef> Words) {
  std::string Text = sourceTextOrEmpty(File);
  return any_of(Words,
                [&](StringRef Word) { return StringRef(Text).contains(Word); });
}

class Discovery {
public:
  explicit Discovery(const Settings &Given)
      : Given(Given), Configs(Given.Checking) {}

  Expected<Project> run() {
    if (!Given.BuildPath.empty())
      if (Error Failure = Commands.load(Given.BuildPath))
        return Failure;
    std::vector<std::string> Paths = Given.Paths;
    if (Given.PathsAreChanges)
      for (const std::string &Path : std::exchange(Paths, {"."}))
        Changes.addChanged(realPath(Path));
    for (const std::string &Path : Paths)
      if (Error Failure = addPath(Path))
        return Failure;
    if (Candidates.empty() && !Given.followsChanges())
      return createStringError("found no CUDA source file in '" +
                               join(Paths, "', '") + "'");
    Found.Excludes = {Given.Excludes, {Roots.begin(), Roots.end()}};
    if (std::erase_if(Candidates,
                      [&](const auto &Candidate) {
                        return Found.Excludes.contains(Candidate.first);
                      }) > 0 &&
        Candidates.empty())
      return createStringError(
          "no file is linted: every CUDA source file in '" +
          join(Paths, "', '") + "' is excluded");

    if (Error Failure =
            findToolkit(Given, Commands.compiler()).moveInto(Found.Cuda))
      return Failure;
    IncludeScanner Scanner(Found.Cuda);
    for (const std::string &Root : Roots)
      Scanner.addTree(Root);
    std::map<std::string, std::vector<Unit>> ByFile;
    for (const auto &[File, Is] : Candidates)
      if (Error Failure = addUnits(File, Scanner, ByFile[File]))
        return Failure;
    select(std::move(ByFile));
    if (lacksHostHeaders())
      return createStringError(
          "cannot find the headers of the C++ library; get them with:\n  " +
          headerCommand({.Host = true}));
    return std::move(Found);
  }

private:
  bool lacksHostHeaders() const {
    auto BringsItsOwn = [](const Unit &Each) {
      std::vector<std::string> Arguments;
      for (const std::string &Folder : concat<const std::string>(
               Each.Flags.Includes, Each.Flags.SystemIncludes))
        Arguments.push_back("-I" + Folder);
      return findsHostHeaders(Arguments);
    };
    return !Found.Cuda.Host.Found && !Found.Units.empty() &&
           none_of(Found.Units, BringsItsOwn);
  }

  void select(std::map<std::string, std::vector<Unit>> ByFile) {
    const bool TakesAll = !Given.followsChanges() ||
                          (!Given.Baseline.empty() &&
                           Changes.hasChanged(realPath(Given.Baseline)));
    Found.IsWhole &= TakesAll;
    const std::set<std::string> Affected =
        TakesAll ? std::set<std::string>() : Changes.affected(Roots);
    auto IsWanted = [&](const std::string &File) {
      return TakesAll || Affected.contains(File);
    };
    for (auto &[File, Units] : ByFile) {
      const std::set<std::string> &Readers = Includers[File];
      if (!isPartOfAnother(File)) {
        if (IsWanted(File))
          append_range(Found.Units, Units);
      } else if (all_of(Readers, IsWanted)) {
        Found.Included.push_back(
            {std::move(Units), {Readers.begin(), Readers.end()}});
      }
    }
  }

  Error addPath(const std::string &Path) {
    fs::file_status Status;
    if (std::error_code Failure = fs::status(Path, Status))
      return createStringError("cannot read '" + Path +
                               "': " + Failure.message());
    std::string Real = realPath(Path);
    bool IsFolder = fs::is_directory(Status);
    if (Error Failure = enterTree(IsFolder ? Real : path::parent_path(Real)))
      return Failure;
    if (IsFolder)
      return addFolder(Real);
    Found.IsWhole = false;
    addCandidate(Real, isHeader(Real) ? Role::Header : Role::Certain);
    return Error::success();
  }

  Error enterTree(StringRef Folder) {
    std::string Root = treeRoot(Folder);
    if (Roots.insert(Root).second && !Given.ChangedSince.empty()) {
      std::string Checkout = checkoutRoot(Root);
      if (Checkout.empty())
        return createStringError("--changed-since needs a git checkout, and '" +
                                 Root + "' is in none");
      Expected<Difference> Changed =
          differenceSince(Checkout, Given.ChangedSince);
      if (!Changed)
        return Changed.takeError();
      for (const std::string &File : Changed->Files)
        Changes.addChanged(File);
      Changes.addRemoved(Changed->Removed);
    }
    return Given.BuildPath.empty() ? Commands.search(Folder, Root)
                                   : Error::success();
  }

  Error addFolder(const std::string &Folder) {
    std::set<std::string> Paths;
    if (Error Failure = walkTree(
            Folder, [&](const std::string &Path) { Paths.insert(Path); }))
      return Failure;
    if (!checkoutRoot(Folder).empty())
      addTracked(Folder, Paths);
    for (const std::string &Path : Paths) {
      if (!isCode(Path) && Commands.files().empty())
        continue;
      std::string File = realPath(Path);
      if (Commands.files().contains(File))
        addCandidate(File, Role::Certain);
      else if (isCudaSource(Path))
        addCandidate(File, Role::Source);
      else if (isCode(Path) && hasKernelOrLaunch(sourceTextOrEmpty(File)))
        addCandidate(File, isHeader(Path) ? Role::Header : Role::Source);
    }
    return Error::success();
  }

  /// What git tracks is part of the project, whatever a `.gitignore` says.
  static void addTracked(const std::string &Folder,
                         std::set<std::string> &Paths) {
    Expected<std::vector<std::string>> Tracked = trackedFiles(Folder);
    if (!Tracked) {
      WithColor::warning(errs(), "cuda-tidy")
          << "tracked files that .gitignore matches are not linted: "
          << toString(Tracked.takeError()) << "\n";
      return;
    }
    for (const std::string &Path : *Tracked)
      if (!Paths.contains(Path) && !StringRef(Path).contains("/CMakeFiles/") &&
          fs::is_regular_file(Path))
        Paths.insert(Path);
  }

  void addCandidate(const std::string &File, Role Is) {
    Role &Known = Candidates.try_emplace(File, Is).first->second;
    Known = std::min(Known, Is);
  }

  Error addUnits(const std::string &File, IncludeScanner &Scanner,
                 std::vector<Unit> &Units) {
    auto Loaded = Configs.forFolder(path::parent_path(File));
    if (!Loaded)
      return Loaded.takeError();
    auto Listed = Commands.files().find(File);
    for (CompileFlags Flags : Listed == Commands.files().end()
                                  ? std::vector{Commands.nearestFlags(File)}
                                  : Listed->second) {
      Flags.add(Loaded->Flags, workingDirectory());
      Flags.add(Given.ExtraFlags, workingDirectory());
      Reach Reached = Scanner.follow(File, Flags);
      record(File, Flags, Reached);
      Unit Usual{File,
                 std::move(Flags),
                 Loaded->Config,
                 {Reached.ToolkitHeaders.begin(), Reached.ToolkitHeaders.end()},
                 Listed != Commands.files().end()};
      Units.push_back(Usual);
      Reached.Files.insert(File);
      for (const std::string &Other : Variants.of(Usual.Flags, Reached.Files))
        Units.emplace_back(Usual).Flags.Variant = Other;
    }
    return Error::success();
  }

  void record(const std::string &File, const CompileFlags &Flags,
              const Reach &Reached) {
    if (Given.followsChanges())
      Changes.addSource(File, Flags,
                        !Commands.files().empty() || !Given.ExtraFlags.empty(),
                        Reached);
    Found.Sources.insert(File);
    Found.Sources.insert(Reached.Files.begin(), Reached.Files.end());
    for (const std::string &Included : Reached.Files)
      if (Candidates.contains(Included))
        Includers[Included].insert(File);
  }

  /// Whether the file is seen through one that includes it. An included program
  /// is also linted alone, since the includer hides its main().
  bool isPartOfAnother(const std::string &File) {
    Role Is = Candidates[File];
    auto Covers = [&](const std::string &Includer) {
      bool IsMutual = Includers[Includer].contains(File);
      return !IsMutual ||
             std::tie(Candidates[Includer], Includer) < std::tie(Is, File);
    };
    return Is != Role::Certain && any_of(Includers[File], Covers) &&
           (Is == Role::Header || !mentions(File, {" main(", " main ("}));
  }

  const Settings &Given;
  ConfigLoader Configs;
  Database Commands;
  std::set<std::string> Roots;
  std::map<std::string, Role> Candidates;
  std::map<std::string, std::set<std::string>> Includers;
  ChangeTracker Changes;
  VariantFinder Variants;
  Project Found;
};

} // namespace

std::string sourceTextOrEmpty(StringRef File) {
  fs::file_status Status;
  if (fs::status(File, Status) || !fs::is_regular_file(Status) ||
      Status.getSize() > MaxSourceBytes)
    return {};
  return expectedToOptional(readText(File)).value_or("");
}

Expected<Toolkit> findToolkit(const Settings &Given, StringRef Compiler) {
  return Given.CudaPath.empty() ? Toolkit::find(Compiler)
                                : Toolkit::at(Given.CudaPath);
}

Expected<Project> discoverProject(const Settings &Given) {
  return Discovery(Given).run();
}

Unit unitBeside(const Unit &Like, const std::string &File,
                IncludeScanner &Scanner) {
  Unit Added{File, Like.Flags, Like.Config};
  Added.Flags.Variant.clear();
  const Reach Reached = Scanner.follow(File, Added.Flags);
  Added.ToolkitHeaders.assign(Reached.ToolkitHeaders.begin(),
                              Reached.ToolkitHeaders.end());
  return Added;
}

} // namespace cudatidy
