#include "tool/clangd/Companions.h"

#include "tool/clangd/WorkspaceFix.h"
#include "tool/project/FileKind.h"
#include "tool/project/NameIndex.h"
#include "tool/project/Tree.h"
#include "tool/support/Files.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {

/// An edit of a header has each of them parsed again.
constexpr size_t MaxCompanions = 16;

static std::string spelledName(const std::string &Symbol) {
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()))
    return Symbol;
  const std::unique_ptr<char, decltype(&std::free)> Name(
      Demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return Name ? Name.get() : Symbol;
}

/// Those of \p Definers that a launch in \p File may mean.
static std::vector<std::string> nearestTo(const std::string &File,
                                          std::vector<std::string> Definers) {
  size_t Nearest = 0;
  for (const std::string &Each : Definers)
    Nearest = std::max(Nearest, sharedFolders(Each, File));
  std::erase_if(Definers, [&](const std::string &Each) {
    return sharedFolders(Each, File) < Nearest;
  });
  return Definers;
}

/// The files that define or launch a kernel which \p File defines or launches.
static std::set<std::string> sharersOfKernels(const std::string &File,
                                              const UnitResult &Alone,
                                              const std::string &Root) {
  std::set<std::string> Foreign, Names;
  for (const LaunchSummary &Made : Alone.Launches)
    Foreign.insert(spelledName(Made.Kernel));
  for (const std::string &Symbol : Alone.Linkable)
    if (const std::string Name = spelledName(Symbol);
        any_of(Alone.Kernels, [&](const KernelStatus &Kernel) {
          return Kernel.Where.File == File &&
                 StringRef(Kernel.Name).ends_with(Name);
        }))
      Names.insert(Name);
  Names.insert(Foreign.begin(), Foreign.end());
  if (Names.empty())
    return {};

  NameIndex Index(Root, {});
  Index.lookFor(Names);
  std::set<std::string> Sharers;
  for (const std::string &Name : Names) {
    std::vector<std::string> Definers;
    for (const Mention &Each : Index.mentionsOf(Name))
      if (Each.IsDefined && Each.File != File && isCudaSource(Each.File))
        Definers.push_back(Each.File);
    if (!Foreign.contains(Name))
      Definers.push_back(File);
    const std::vector<std::string> Homes = nearestTo(File, Definers);
    if (Foreign.contains(Name))
      Sharers.insert(Homes.begin(), Homes.end());
    for (const Mention &Each : Index.mentionsOf(Name))
      if (Each.IsUsed && (!Each.IsDefined || Each.IsQualified) &&
          Each.File != File && isCode(Each.File) &&
          any_of(nearestTo(Each.File, Definers), [&](const std::string &Home) {
            return is_contained(Homes, Home);
          }))
        Sharers.insert(Each.File);
  }
  return Sharers;
}

/// Whether the command line would take \p File for a unit.
static bool isLinted(const std::string &File) {
  return isCudaSource(File) || hasKernelOrLaunch(sourceTextOrEmpty(File));
}

Companions companionsOf(const Unit &Open, const UnitResult &Alone,
                        const Toolkit &Cuda) {
  const std::string Root = treeRoot(sys::path::parent_path(Open.File));
  std::set<std::string> Wanted = sharersOfKernels(Open.File, Alone, Root);
  if (isHeader(Open.File))
    Wanted.insert(Open.File);
  for (const Finding &Found : atEntryPoints(Alone.Findings))
    if (anchorOf(Found, Open.File))
      for (const Edit &Change : Found.Fix)
        if (Change.File != Open.File)
          Wanted.insert(Change.File);

  Settings Search{.CudaPath = Cuda.Root};
  if (any_of(Wanted, isHeader))
    Search.Paths = {Root};
  else
    copy_if(Wanted, std::back_inserter(Search.Paths), isLinted);
  if (Search.Paths.empty())
    return {};
  std::optional<Project> Tree = expectedToOptional(discoverProject(Search));
  if (!Tree)
    return {};

  Companions Found{.Editable = Wanted};
  IncludeScanner Scanner(Cuda);
  std::set<std::string> Files;
  for (Unit &Each : Tree->Units) {
    std::set<std::string> Reached = Scanner.follow(Each.File, Each.Flags).Files;
    Reached.insert(Each.File);
    if (Each.File == Open.File || none_of(Wanted, [&](const std::string &File) {
          return Reached.contains(File);
        }))
      continue;
    if (Files.insert(Each.File); Files.size() > MaxCompanions)
      return {};
    // The editor may have flags that the command line cannot find.
    if (!Each.IsListed) {
      Unit Like = unitBeside(Open, Each.File, Scanner);
      Like.Flags.Variant = Each.Flags.Variant;
      Like.Config = Each.Config;
      Each = std::move(Like);
    }
    Found.Units.push_back(std::move(Each));
  }
  Found.Editable.merge(Files);
  return Found;
}

Project Companions::projectWith(const Unit &Open, const Toolkit &Cuda) const {
  Project Whole{.Cuda = Cuda, .Units = Units};
  if (isHeader(Open.File))
    Whole.Included.push_back({.Units = {Open}});
  else
    Whole.Units.insert(
        std::ranges::upper_bound(Whole.Units, Open.File, {}, &Unit::File),
        Open);
  return Whole;
}

} // namespace cudatidy
