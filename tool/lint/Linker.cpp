#include "tool/lint/Linker.h"

#include "checks/CheckInfo.h"
#include "tool/project/FileKind.h"
#include "tool/project/Tree.h"
#include "tool/support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy {

/// A name that more files use is too common to be worth reading them all.
constexpr size_t MaxUsers = 64;
constexpr size_t MaxWrappers = 32;
/// More than this many rounds are a recursion through several files.
constexpr unsigned MaxRounds = 48;

Linker::Linker(const Project &Files)
    : Files(Files),
      Indices(std::make_shared<std::map<std::string, NameIndex>>()) {
  for (const Unit &Source : Files.Units) {
    ByFile[Source.File].push_back(Nodes.size());
    Nodes.push_back({Source});
  }
}

void Linker::record(size_t Index, const UnitResult &Result) {
  Node &Known = Nodes[Index];
  Known.Offered = Result.Offered;
  Known.Launches = Result.Launches;
  Known.Linkable = Result.Linkable;
  Known.IsSkipped = Result.Covered == Coverage::Skipped;
  // A finding that the callers settle must not take them away again.
  for (const LinkedName &Entry : Result.Offered.Entries) {
    if (!Entry.Header.empty() && !isTestOf(Entry.User, Entry.Header))
      continue;
    Stake &AtStake =
        Known.Entries.try_emplace(Entry.Symbol, Entry).first->second.AtStake;
    AtStake = std::max(AtStake, Entry.AtStake);
  }
  for (const LinkedName &Wanted : Result.Offered.Wanted)
    Known.Wanted.try_emplace(Wanted.Symbol, Wanted);
}

NameIndex &Linker::indexAround(const std::string &File) {
  const std::string Folder = sys::path::parent_path(File).str();
  auto [Root, IsNew] = Roots.try_emplace(Folder);
  if (IsNew)
    Root->second = treeRoot(Folder);
  if (const auto Known = Indices->find(Root->second); Known != Indices->end())
    return Known->second;
  std::set<std::string> Linted;
  for (const Unit &Source : Files.Units)
    Linted.insert(Source.File);
  return Indices->try_emplace(Root->second, Root->second, Linted).first->second;
}

void Linker::lookUpNames() {
  std::map<NameIndex *, std::set<std::string>> Names;
  for (const Node &Each : Nodes)
    for (const auto *Listed : {&Each.Entries, &Each.Wanted})
      for (const LinkedName &Named : make_second_range(*Listed)) {
        std::set<std::string> &InTree = Names[&indexAround(Each.Source.File)];
        InTree.insert(Named.Name);
        if (Named.IsKernel)
          InTree.insert(Named.Symbol);
        if (!Named.Owner.empty())
          InTree.insert(Named.Owner);
      }
  for (const auto &[Index, InTree] : Names)
    Index->lookFor(InTree);
}

/// A tree may hold several programs with the same names. A use then means the
/// file's own function, or else that of the nearest CUDA source.
bool Linker::isSkippedFor(const Mention &Use, size_t Definer,
                          const LinkedName &Entry) {
  const std::string &Home = unit(Definer).File;
  if (Use.IsDefined && !Use.IsQualified)
    return true;
  return any_of(indexAround(Home).mentionsOf(Entry.Name),
                [&](const Mention &Other) {
                  return Other.IsDefined && Other.File != Use.File &&
                         isCudaSource(Other.File) && !Use.IsQualified &&
                         sharedFolders(Other.File, Use.File) >
                             sharedFolders(Home, Use.File);
                });
}

IncludeScanner &Linker::scanner() {
  if (!Scanner)
    Scanner = std::make_shared<IncludeScanner>(Files.Cuda);
  return *Scanner;
}

/// Whether \p File, or one that it includes, may declare \p Name as a member of
/// \p Owner, if there is one. Otherwise it means something else by that name.
bool Linker::canCall(const std::string &File, const std::string &Name,
                     const std::string &Owner, size_t Definer) {
  const auto Known = ByFile.find(File);
  CompileFlags Flags =
      unit(Known == ByFile.end() ? Definer : Known->second.front()).Flags;
  const Reach Reached = scanner().follow(File, Flags);
  const NameIndex &Index = indexAround(unit(Definer).File);
  auto Declares = [&](const std::string &Header, const std::string &Word) {
    const std::vector<Mention> &All = Index.mentionsOf(Word);
    const auto Found =
        std::ranges::lower_bound(All, Header, {}, &Mention::File);
    return Found != All.end() && Found->File == Header && Found->IsDeclared;
  };
  auto IsHome = [&](const std::string &Header) {
    return Declares(Header, Name) && (Owner.empty() || Declares(Header, Owner));
  };
  return Reached.IsOpen || IsHome(File) || any_of(Reached.Files, IsHome);
}

Linker::Users Linker::usersOf(size_t Definer, const LinkedName &Entry) {
  const std::string Home = unit(Definer).File;
  NameIndex &Index = indexAround(Home);
  // A run on some files alone takes their launches to be all that there are.
  const bool IsConfined =
      Entry.IsKernel && !Files.IsWhole && any_of(Nodes, [&](const Node &Each) {
        return any_of(Each.Launches, [&](const LaunchSummary &Made) {
          return Made.Kernel == Entry.Symbol;
        });
      });
  Users Found;
  std::vector<std::string> Names{Entry.Name};
  if (Entry.IsKernel && Entry.Symbol != Entry.Name)
    Names.push_back(Entry.Symbol);
  const size_t OwnNames = Names.size();
  for (size_t Next = 0; Next < Names.size() && Names.size() <= MaxWrappers;
       ++Next) {
    const std::string Name = Names[Next];
    Index.lookFor({Name});
    bool IsUsed = false;
    for (const Mention &Use : Index.mentionsOf(Name)) {
      const bool IsLookedUp =
          Use.IsQuoted && Entry.IsKernel && Name == Entry.Symbol;
      if ((!Use.IsUsed && !IsLookedUp) ||
          (IsConfined && !ByFile.contains(Use.File)) ||
          (Next == 0 && Use.File != Home && !isHeader(Use.File) &&
           isSkippedFor(Use, Definer, Entry)))
        continue;
      IsUsed = true;
      if (Use.File == Home)
        continue;
      const bool IsTest = isTestOf(Use.File, Home);
      if (isInOtherLanguage(Use.File) || StringRef(Use.File).ends_with(".c")) {
        Found.IsExposed |= Entry.Symbol == Entry.Name && !IsTest;
      } else if (isHeader(Use.File) && !IsTest) {
        for (const std::string &Wrapper : Use.Users)
          if (Wrapper.empty() || IsLookedUp)
            Found.Doubt = "'" + displayPath(Use.File) + "' takes its address";
          else if (!is_contained(Names, Wrapper))
            Names.push_back(Wrapper);
      } else if ((!IsTest || (Entry.IsKernel && ByFile.contains(Use.File))) &&
                 Found.Files.size() <= MaxUsers &&
                 (IsLookedUp || Found.Files.contains(Use.File) ||
                  canCall(Use.File, Name, Next == 0 ? Entry.Owner : "",
                          Definer))) {
        Found.Files.insert(Use.File);
      }
    }
    if (IsUsed && Next >= OwnNames)
      Found.Wrappers.insert(Name);
  }
  if (Found.Files.size() > MaxUsers || Names.size() > MaxWrappers)
    return {.Doubt = "too many files or wrappers have its name"};
  return Found;
}

/// A file that is not linted is read with the flags and options of \p Like.
std::vector<size_t> Linker::nodesOf(const std::string &File, size_t Like) {
  auto [Known, IsNew] = ByFile.try_emplace(File);
  if (IsNew) {
    Unit Added = unitBeside(unit(Like), File, scanner());
    std::erase_if(Added.Config.Enabled, [](const std::string &Name) {
      return !checkNamed(Name).IsOfHostCode;
    });
    Known->second.push_back(Nodes.size());
    Nodes.push_back({std::move(Added)});
  }
  return Known->second;
}

/// Where several programs define a kernel, a launch means the nearest
/// definition.
void Linker::planLaunches(std::deque<Plan> &Plans) const {
  const size_t Linted = Files.Units.size();
  StringMap<std::vector<size_t>> Definers;
  for (size_t Index = 0; Index < Linted; ++Index)
    for (const std::string &Kernel : Nodes[Index].Linkable)
      if (!is_contained(Definers[Kernel], Index))
        Definers[Kernel].push_back(Index);
  for (size_t Launcher = 0; Launcher < Linted; ++Launcher) {
    auto Nearness = [&](size_t Definer) {
      return sharedFolders(unit(Definer).File, unit(Launcher).File);
    };
    std::map<size_t, LaunchSummaries> ByDefiner;
    for (const LaunchSummary &Summary : Nodes[Launcher].Launches) {
      size_t Nearest = 0;
      for (size_t Definer : Definers[Summary.Kernel])
        Nearest = std::max(Nearest, Nearness(Definer));
      for (size_t Definer : Definers[Summary.Kernel])
        if (Nearness(Definer) == Nearest)
          ByDefiner[Definer].push_back(Summary);
    }
    for (auto &[Definer, Launches] : ByDefiner)
      Plans[Definer].Wanted.Launches.push_back(std::move(Launches));
  }
}

template <typename T>
static void addSorted(std::vector<T> &All, const T &More) {
  if (const auto Place = lower_bound(All, More);
      Place == All.end() || *Place != More)
    All.insert(Place, More);
}

static void addWatched(std::vector<LinkedName> &All, const LinkedName &More) {
  const auto Same = find_if(
      All, [&](const LinkedName &Each) { return Each.Symbol == More.Symbol; });
  if (Same == All.end())
    addSorted(All, More);
  else
    Same->AtStake = std::max(Same->AtStake, More.AtStake);
}

/// Whether \p Calls may change a verdict, which is worth another parse.
static bool areTelling(ArrayRef<LaunchSummary> Calls, const LinkedName &Entry) {
  const auto Needed = Entry.AtStake == Stake::Findings
                          ? summary::Weight::Sizes
                          : summary::Weight::Pointers;
  return any_of(Calls, [&](const LaunchSummary &Made) {
    return any_of(Made.Launches, [&](const summary::Launch &Call) {
      return Call.Tells >= Needed;
    });
  });
}

/// A test calls \p Entry, in a header. If no other source does, its real
/// callers are a library's users.
void Linker::planLibraryEntry(size_t Test, const LinkedName &Entry, Plan &Own) {
  if (none_of(indexAround(unit(Test).File).mentionsOf(Entry.Name),
              [&](const Mention &Use) {
                return Use.IsUsed && isCode(Use.File) && !isHeader(Use.File) &&
                       !isTestOf(Use.File, Entry.Header);
              }))
    addSorted(Own.Wanted.Opened, Entry.Name);
}

void Linker::planCallers(size_t Definer, const LinkedName &Entry,
                         std::deque<Plan> &Plans) {
  auto [Known, IsNew] = KnownUsers.try_emplace({Definer, Entry.Symbol});
  if (IsNew)
    Known->second = usersOf(Definer, Entry);
  const Users &Found = Known->second;
  std::string Doubt = Found.Doubt;
  bool IsOpen = Found.IsExposed, HasOwnCaller = false;
  LaunchSummaries Calls;
  std::set<size_t> Suppliers;
  for (const std::string &File : Found.Files)
    for (const size_t Caller : nodesOf(File, Definer)) {
      Plans.resize(Nodes.size());
      addWatched(Plans[Caller].Wanted.Watched, Entry);
      for (const std::string &Wrapper : Found.Wrappers)
        addSorted(Plans[Caller].Wanted.Wrappers, Wrapper);
      const Interface &Offered = Nodes[Caller].Offered;
      if (Nodes[Caller].IsSkipped ||
          any_of(Offered.Unaccounted, [&](const std::string &Name) {
            return Name == Entry.Name || Found.Wrappers.contains(Name);
          }))
        Doubt = "'" + displayPath(File) +
                "' names it where its code cannot be followed";
      IsOpen |= is_contained(Offered.HandedOut, Entry.Symbol);
      for (const LaunchSummary &Made : Offered.Calls)
        if (Made.Kernel == Entry.Symbol && !is_contained(Calls, Made)) {
          Calls.push_back(Made);
          Suppliers.insert(Caller);
          HasOwnCaller |= !isTestOf(File, unit(Definer).File);
        }
    }
  if (!Doubt.empty() && !IsOpen && Entry.AtStake == Stake::Findings &&
      !Found.Files.empty())
    Notes.insert("not all calls of '" + Entry.Name + "' are seen: " + Doubt);

  Plan &Own = Plans[Definer];
  IsOpen |= !Calls.empty() && !HasOwnCaller;
  // What nothing uses is judged for any arguments as it is.
  if (IsOpen && (Entry.IsUsedHere || (Entry.IsKernel && !Calls.empty())))
    addSorted(Own.Wanted.Opened, Entry.Symbol);
  if (!areTelling(Calls, Entry))
    return;
  append_range(Own.Wanted.Calls, Calls);
  Own.Suppliers.insert(Suppliers.begin(), Suppliers.end());
  for (const std::string &Wrapper : Found.Wrappers)
    addSorted(Own.Wanted.Wrappers, Wrapper);
  if (!IsOpen && Doubt.empty())
    addSorted(Own.Wanted.Closed, Entry.Symbol);
}

/// That of the nearest file which defines the function, if only one is nearest.
void Linker::planSummary(size_t User, const LinkedName &Wanted,
                         std::deque<Plan> &Plans) {
  constexpr size_t MaxDefiners = 8;
  const std::string Home = unit(User).File;
  std::vector<std::string> Candidates;
  for (const Mention &Each : indexAround(Home).mentionsOf(Wanted.Name))
    if (Each.IsDefined && Each.File != Home && !isHeader(Each.File) &&
        !StringRef(Each.File).ends_with(".c") && !isTestOf(Each.File, Home))
      Candidates.push_back(Each.File);
  auto Nearness = [&](const std::string &File) {
    return sharedFolders(File, Home);
  };
  size_t Nearest = 0;
  for (const std::string &File : Candidates)
    Nearest = std::max(Nearest, Nearness(File));
  std::erase_if(Candidates, [&](const std::string &File) {
    return Nearness(File) < Nearest;
  });
  if (Candidates.size() > MaxDefiners)
    return;
  std::vector<std::pair<size_t, const FunctionSummary *>> Found;
  for (const std::string &File : Candidates) {
    const size_t Definer = nodesOf(File, User).front();
    Plans.resize(Nodes.size());
    addSorted(Plans[Definer].Wanted.Asked, Wanted);
    for (const FunctionSummary &Each : Nodes[Definer].Offered.Summaries)
      if (Each.Function == Wanted.Symbol)
        Found.emplace_back(Definer, &Each);
  }
  if (Found.size() != 1)
    return;
  Plans[User].Wanted.Summaries.push_back(*Found.front().second);
  Plans[User].Suppliers.insert(Found.front().first);
}

std::vector<size_t> Linker::nextRound() {
  std::deque<Plan> Plans(Nodes.size());
  planLaunches(Plans);
  Notes.clear();
  if (++Rounds > MaxRounds) {
    Notes.insert("the calls between files did not settle, so each file is "
                 "judged for any caller");
  } else {
    lookUpNames();
    for (const size_t Index : seq(Nodes.size())) {
      for (const LinkedName &Entry : make_second_range(Nodes[Index].Entries))
        if (Entry.Header.empty())
          planCallers(Index, Entry, Plans);
        else
          planLibraryEntry(Index, Entry, Plans[Index]);
      for (const LinkedName &Wanted : make_second_range(Nodes[Index].Wanted))
        planSummary(Index, Wanted, Plans);
    }
  }

  auto Those = [&](auto Holds) {
    std::vector<size_t> Found;
    copy_if(seq(Nodes.size()), std::back_inserter(Found), Holds);
    return Found;
  };
  auto IsStale = [&](size_t Index) {
    return Plans[Index].Wanted != Nodes[Index].Given;
  };
  // Each parse is costly, so a unit waits for what it would be told later:
  // first for the files that are yet to answer, then for those that supply it.
  auto Chosen = Those([&](size_t Index) {
    const Links &Old = Nodes[Index].Given, &New = Plans[Index].Wanted;
    return Old.Watched != New.Watched || Old.Asked != New.Asked;
  });
  if (Chosen.empty())
    Chosen = Those([&](size_t Index) {
      return IsStale(Index) && none_of(Plans[Index].Suppliers, IsStale);
    });
  if (Chosen.empty())
    Chosen = Those(IsStale);
  for (const size_t Index : Chosen)
    Nodes[Index].Given = std::move(Plans[Index].Wanted);
  return Chosen;
}

} // namespace cudatidy
