#include "tool/lint/Shards.h"

#include "tool/lint/Guessing.h"
#include "tool/lint/ShardUpgrade.h"
#include "tool/lint/Stored.h"
#include "tool/support/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cudatidy {

template <> struct Fields<Shard> {
  static void visit(auto &Record, auto Field) {
    Field("shard", Record.Number.Index);
    Field("shards", Record.Number.Count);
    Field("run", Record.Run);
    Field("root", Record.Root);
    Field("excludes", Record.Excludes.Globs);
    Field("roots", Record.Excludes.Roots);
    Field("whole", Record.IsWhole);
    Field("included", Record.Included);
    Field("units", Record.Units);
    Field("results", Record.Results);
  }
};

static constexpr DocumentKind ShardKind = {"cuda-tidy shard", 3};

Expected<ShardNumber> ShardNumber::parse(StringRef Text) {
  ShardNumber Number;
  auto [Index, Count] = Text.split('/');
  if (!to_integer(Index, Number.Index, 10) ||
      !to_integer(Count, Number.Count, 10) || Number.Index < 1 ||
      Number.Index > Number.Count)
    return createStringError("--shard takes I/N with I from 1 to N, not '" +
                             Text + "'");
  return Number;
}

Shard Shard::lint(Linter &Source, ShardNumber Number) {
  const Project &Files = Source.project();
  Shard Part{Number, {}, workingDirectory(), Files.Excludes, Files.IsWhole};
  if (Number.Index == 1)
    Part.Included = Files.Included;
  std::string Run = version().str() + join(Part.Excludes.Globs, ",");
  // Machines may keep the same sources in other folders.
  std::set<std::string> Texts;
  for (const std::string &File : Files.Sources)
    Texts.insert(digest(sourceTextOrEmpty(File)));
  Run += join(Texts, "");
  std::vector<const Unit *> Chosen;
  StringRef Last;
  size_t Begun = 0;
  for (const Unit &Each : Source.units()) {
    Run += displayPath(Each.File) + toText(encode(Each.Config)) +
           Each.Flags.Standard + join(Each.Flags.Architectures, ",");
    for (StringRef Macro : Each.Flags.Macros)
      Run += Macro.contains('/') ? Macro.split('=').first : Macro;
    Begun += std::exchange(Last, Each.File) != Each.File;
    if ((Begun - 1) % Number.Count != Number.Index - 1)
      continue;
    Chosen.push_back(&Each);
    Part.Units.push_back(Each);
  }
  Part.Run = digest(Run);
  Part.Results = Source.lintAlone(Chosen);
  return Part;
}

std::string Shard::text() const {
  return toText(ShardKind.wrap(encode(*this))) + "\n";
}

static void movePaths(json::Value &Json, StringRef From, StringRef To) {
  if (json::Array *Items = Json.getAsArray())
    for (json::Value &Item : *Items)
      movePaths(Item, From, To);
  else if (json::Object *Members = Json.getAsObject())
    for (auto &Member : *Members)
      movePaths(Member.second, From, To);
  if (std::string Text; decode(Json, Text) && isWithin(Text, From))
    Json = encode(
        absolutePath(StringRef(Text).substr(From.size()).ltrim('/'), To));
}

Expected<Shard> Shard::parse(StringRef Text) {
  Expected<json::Value> Json = ShardKind.unwrap(Text);
  if (!Json)
    return Json.takeError();
  json::Object &Members = *Json->getAsObject();
  if (Members.getInteger("version") == 1)
    upgradeShardFromVersion1(Members);
  std::string Root;
  if (decode(Members["root"], Root) && Root.size() > 1 &&
      Root != workingDirectory())
    movePaths(*Json, Root, workingDirectory());
  Shard Part;
  if (!decode(*Json, Part) || Part.Units.size() != Part.Results.size() ||
      any_of(Part.Included,
             [](const IncludedFile &Each) { return Each.Units.empty(); }) ||
      Part.Number.Index < 1 || Part.Number.Index > Part.Number.Count)
    return createStringError("it is damaged");
  return Part;
}

static Error checkComplete(ArrayRef<Shard> Sorted) {
  unsigned Count = Sorted.front().Number.Count;
  unsigned Next = 1;
  for (const Shard &Part : Sorted) {
    if (Part.Run != Sorted.front().Run || Part.Number.Count != Count)
      return createStringError("the shards are from different runs: their "
                               "sources, options or versions differ");
    if (Part.Number.Index < Next)
      return createStringError(
          formatv("shard {0}/{1} is given twice", Part.Number.Index, Count));
    Next += Part.Number.Index == Next;
  }
  return Next > Count ? Error::success()
                      : createStringError(
                            formatv("shard {0}/{1} is missing", Next, Count));
}

/// All shards have read the same text in each file, and so does the merge.
static Error checkFresh(ArrayRef<Shard> Shards) {
  std::map<std::string, std::string> Digests;
  for (const Shard &Part : Shards)
    for (const UnitResult &Result : Part.Results)
      for (const auto &[File, Read] : Result.OwnFiles) {
        auto [Known, IsNew] = Digests.try_emplace(File, Read);
        if (IsNew && sys::fs::is_regular_file(File))
          Known->second =
              digest(expectedToOptional(readFile(File)).value_or(""));
        if (Known->second != Read)
          return createStringError(formatv(
              "shard {0}/{1} is stale: '{2}' has changed since it was made",
              Part.Number.Index, Part.Number.Count, displayPath(File)));
      }
  return Error::success();
}

Expected<Report> mergeShards(std::vector<Shard> Shards, Settings Given) {
  sort(Shards, [](const Shard &A, const Shard &B) {
    return A.Number.Index < B.Number.Index;
  });
  if (Error Failure = checkComplete(Shards))
    return Failure;

  if (Error Failure = checkFresh(Shards))
    return Failure;

  // Version 1 dealt out the units of one file in turn too.
  std::multimap<std::string, std::pair<Unit, UnitResult>> All;
  for (size_t Round = 0, Taken = ~size_t{0};
       std::exchange(Taken, All.size()) != All.size(); ++Round)
    for (Shard &Part : Shards)
      if (Round < Part.Units.size())
        All.emplace(
            Part.Units[Round].File,
            std::pair(Part.Units[Round], std::move(Part.Results[Round])));
  Shard &First = Shards.front();
  Project Files{.Included = std::move(First.Included),
                .Excludes = std::move(First.Excludes),
                .IsWhole = First.IsWhole};
  std::vector<UnitResult> Results;
  for (auto &[Source, Result] : make_second_range(All)) {
    Files.Units.push_back(std::move(Source));
    Results.push_back(std::move(Result));
  }
  // Few merges parse anything, and only those need the toolkit.
  Expected<Toolkit> Cuda = findToolkit(Given);
  auto IsUnread = [&](const IncludedFile &Each) {
    return none_of(Results, [&](const UnitResult &Result) {
      return Result.OwnFiles.contains(Each.Units.front().File);
    });
  };
  auto NeedsLinks = [&] {
    Linker Trial(Files);
    for (const auto [Index, Result] : enumerate(Results))
      Trial.record(Index, Result);
    return !Trial.nextRound().empty() ||
           !planGuesses(Files.Units, Results, combine(Files, Results)).empty();
  };
  if (Cuda)
    Files.Cuda = std::move(*Cuda);
  else if (any_of(Files.Included, IsUnread) || NeedsLinks())
    return Cuda.takeError();
  else
    consumeError(Cuda.takeError());
  return Linter(std::move(Given), std::move(Files)).link(std::move(Results));
}

} // namespace cudatidy
