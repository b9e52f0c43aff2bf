#include "tool/project/Project.h"

#include "tool/compile/Database.h"
#include "tool/project/Changes.h"
#include "tool/project/Config.h"
#include "tool/project/Git.h"
#include "tool/project/Includes.h"
#include "tool/project/PathFilter.h"
#include "tool/project/Tree.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace cudatidy {
namespace {

/// How sure it is that a file is compiled by itself, from most to least.
enum class Role : uint8_t { Certain, Source, Header };

bool isHeader(StringRef File) {
  return is_contained({".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl"},
                      path::extension(File));
}

bool mentions(StringRef File, ArrayRef<StringRef> Words) {
  std::string Text = sourceTextOrEmpty(File);
  return any_of(Words,
                [&](StringRef Word) { return StringRef(Text).contains(Word); });
}

/// In a header for any language, `<<<` is more often a drawing than a launch.
bool mayHoldKernelOrLaunch(StringRef Header) {
  return mentions(Header, {"__global__"}) ||
         (path::extension(Header) == ".cuh" && mentions(Header, {"<<<"}));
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
    erase_if(Candidates, [&](const auto &Candidate) {
      return isExcluded(Candidate.first, Given.Excludes);
    });

    Project Found;
    if (Error Failure =
            findToolkit(Given, Commands.compiler()).moveInto(Found.Cuda))
      return Failure;
    IncludeScanner Scanner(Found.Cuda);
    for (const std::string &Root : Roots)
      Scanner.addTree(Root);
    for (const auto &[File, Is] : Candidates)
      if (Error Failure = addUnits(File, Scanner, Found.Units))
        return Failure;
    erase_if(Found.Units,
             [&](const Unit &Each) { return isPartOfAnother(Each.File); });
    if (Given.followsChanges())
      erase_if(Found.Units, [Affected = Changes.affected()](const Unit &Each) {
        return !Affected.contains(Each.File);
      });
    return Found;
  }

private:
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
      auto Files = changedFiles(Checkout, Given.ChangedSince);
      if (!Files)
        return Files.takeError();
      for (const std::string &File : *Files)
        Changes.addChanged(File);
    }
    return Given.BuildPath.empty() ? Commands.search(Folder, Root)
                                   : Error::success();
  }

  Error addFolder(const std::string &Folder) {
    return walkTree(Folder, [&](const std::string &Path) {
      bool IsSource = path::extension(Path) == ".cu";
      if (!IsSource && !isHeader(Path) && Commands.files().empty())
        return;
      std::string File = realPath(Path);
      if (Commands.files().contains(File))
        addCandidate(File, Role::Certain);
      else if (IsSource)
        addCandidate(File, Role::Source);
      else if (isHeader(Path) && mayHoldKernelOrLaunch(File))
        addCandidate(File, Role::Header);
    });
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
      record(File, Reached);
      Units.push_back(
          {File,
           std::move(Flags),
           Loaded->Config,
           {Reached.ToolkitHeaders.begin(), Reached.ToolkitHeaders.end()},
           Listed != Commands.files().end()});
    }
    return Error::success();
  }

  void record(const std::string &File, const Reach &Reached) {
    if (Given.followsChanges())
      Changes.addSource(File, Reached);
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

} // namespace cudatidy
