#include "tool/lint/Shards.h"

#include "tool/lint/ShardUpgrade.h"
#include "tool/lint/Stored.h"
#include "tool/support/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cudatidy {

template <> struct Fields<Shard> {
  static void visit(auto &Record, auto Field) {
    Field("shard", Record.Number.Index);
    Field("shards", Record.Number.Count);
    Field("run", Record.Run);
    Field("root", Record.Root);
    Field("excludes", Record.Excludes);
    Field("units", Record.Units);
    Field("results", Record.Results);
  }
};

static constexpr DocumentKind ShardKind = {"cuda-tidy shard", 2};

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
  Shard Part{Number, {}, workingDirectory(), Source.settings().Excludes};
  std::string Run = version().str() + join(Part.Excludes, ",");
  std::vector<const Unit *> Chosen;
  for (const Unit &Each : Source.units()) {
    Run += displayPath(Each.File) + toText(encode(Each.Config));
    if (Source.indexOf(Each) % Number.Count != Number.Index - 1)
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
                               "files, options or versions differ");
    if (Part.Number.Index < Next)
      return createStringError(
          formatv("shard {0}/{1} is given twice", Part.Number.Index, Count));
    Next += Part.Number.Index == Next;
  }
  return Next > Count ? Error::success()
                      : createStringError(
                            formatv("shard {0}/{1} is missing", Next, Count));
}

Expected<Report> mergeShards(std::vector<Shard> Shards, Settings Given) {
  sort(Shards, [](const Shard &A, const Shard &B) {
    return A.Number.Index < B.Number.Index;
  });
  if (Error Failure = checkComplete(Shards))
    return Failure;

  Project Files;
  std::vector<UnitResult> Results;
  for (size_t Round = 0; Round < Shards.front().Units.size(); ++Round) {
    for (Shard &Part : Shards) {
      if (Round >= Part.Units.size())
        continue;
      Files.Units.push_back(std::move(Part.Units[Round]));
      Results.push_back(std::move(Part.Results[Round]));
    }
  }
  if (any_of(matchLaunches(Files.Units, Results),
             [](const ForeignLaunches &Launches) { return !Launches.empty(); }))
    if (Error Failure = findToolkit(Given).moveInto(Files.Cuda))
      return Failure;
  Given.Excludes = Shards.front().Excludes;
  return Linter(std::move(Given), std::move(Files)).link(std::move(Results));
}

} // namespace cudatidy
