#include "tool/lint/Linter.h"

#include "checks/CudaCheck.h"
#include "tool/compile/ClangCommand.h"
#include "tool/lint/ParsedUnit.h"
#include "tool/lint/Stored.h"
#include "tool/project/TidyHost.h"
#include "tool/support/Progress.h"
#include "tool/support/Version.h"
#include "llvm/Support/FormatVariadic.h"
#include <ctime>
#include <sys/resource.h>

using namespace llvm;

namespace cudatidy {

static double secondsUsed() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

static long peakMemoryMiB() {
  rusage Usage{};
  ::getrusage(RUSAGE_SELF, &Usage);
  return Usage.ru_maxrss / 1024;
}

Expected<std::unique_ptr<Linter>> Linter::create(const Settings &Given) {
  Expected<Project> Files = discoverProject(Given);
  if (!Files)
    return Files.takeError();
  return std::make_unique<Linter>(Given, std::move(*Files));
}

Linter::Linter(Settings GivenSettings, Project GivenFiles)
    : Given(std::move(GivenSettings)), Files(std::move(GivenFiles)),
      Store(Given.CacheDirectory), Precompiled(Files.Cuda, Store),
      Foreign(Files.Units.size()) {}

Linter::~Linter() { Store.prune(); }

std::string Linter::keyOf(const Unit &Source) const {
  return toText(json::Array{
      encode(buildIdentity()), encode(Source), encode(Foreign[indexOf(Source)]),
      encode(translate(Source.Flags, Files.Cuda).Platform)});
}

std::string Linter::lintInWorker(const Unit &Source,
                                 const FileTexts &Replaced) {
  const CacheEntry *Prelude = Precompiled.find(Source);
  auto Parsed = ParsedUnit::parse(Source, Files.Cuda, Replaced, Prelude);
  if (!Parsed)
    return toText(encode(UnitResult::skipped(toString(Parsed.takeError()))));
  double ParseSeconds = secondsUsed();
  // The worker is about to end, which frees the AST sooner than this could.
  ParsedUnit &Leaked = *Parsed->release();
  std::string Text =
      toText(encode(lintUnit(Source, Leaked, Foreign[indexOf(Source)])));
  if (Given.Profile)
    errs() << formatv(
                  "{0}: parse {1:f3} s, analysis {2:f3} s, memory {3} MiB\n",
                  displayPath(Source.File), ParseSeconds,
                  secondsUsed() - ParseSeconds, peakMemoryMiB())
                  .str();
  if (Replaced.empty()) {
    Dependencies Inputs = Leaked.files().inputs();
    if (Prelude)
      Inputs.insert(Prelude->inputs().begin(), Prelude->inputs().end());
    Store.store(keyOf(Source), CacheEntry::pack(Inputs, Text));
  }
  return Text;
}

std::vector<UnitResult> Linter::lintEach(ArrayRef<const Unit *> Chosen,
                                         const FileTexts &Replaced) {
  std::vector<UnitResult> Found(Chosen.size());
  std::vector<const Unit *> Stale;
  std::vector<UnitResult *> Slots;
  for (auto [Source, Result] : zip_equal(Chosen, Found)) {
    std::optional<CacheEntry> Entry =
        Replaced.empty() ? Store.find(keyOf(*Source)) : std::nullopt;
    if (Entry && decodeText(Entry->value(), Result))
      continue;
    Stale.push_back(Source);
    Slots.push_back(&Result);
  }

  Progress Count(Stale.size());
  Precompiled.prepare(Stale, Given.Limits);
  runInWorkers(
      Stale.size(), Given.Limits,
      [&](size_t Task) { return lintInWorker(*Stale[Task], Replaced); },
      [&](size_t Task, Expected<std::string> Text) {
        Count.advance();
        if (!Text)
          *Slots[Task] = UnitResult::skipped(toString(Text.takeError()));
        else if (!decodeText(*Text, *Slots[Task]))
          *Slots[Task] = UnitResult::skipped("the worker's result is damaged");
      });
  return Found;
}

std::vector<ForeignLaunches> matchLaunches(ArrayRef<Unit> Units,
                                           ArrayRef<UnitResult> Results) {
  StringMap<std::vector<size_t>> Definers;
  for (const auto &[Index, Result] : enumerate(Results))
    for (const std::string &Kernel : Result.Linkable)
      Definers[Kernel].push_back(Index);

  std::vector<ForeignLaunches> Matched(Results.size());
  for (size_t Launcher = 0; Launcher < Units.size(); ++Launcher) {
    auto Nearness = [&](size_t Definer) {
      return sharedFolders(Units[Definer].File, Units[Launcher].File);
    };
    std::map<size_t, json::Object> ByDefiner;
    for (const auto &[Kernel, Launches] : Results[Launcher].Launches) {
      size_t Nearest = 0;
      for (size_t Definer : Definers[Kernel])
        Nearest = std::max(Nearest, Nearness(Definer));
      for (size_t Definer : Definers[Kernel])
        if (Nearness(Definer) == Nearest)
          ByDefiner[Definer][Kernel] = Launches;
    }
    for (auto &[Definer, Launches] : ByDefiner)
      Matched[Definer].push_back(std::move(Launches));
  }
  return Matched;
}

const Report &Linter::link(std::vector<UnitResult> Alone) {
  Results = std::move(Alone);
  Foreign = matchLaunches(units(), Results);
  std::vector<const Unit *> Launched;
  for (const Unit &Source : units())
    if (!Foreign[indexOf(Source)].empty())
      Launched.push_back(&Source);
  std::vector<UnitResult> Again = lintEach(Launched);
  for (auto [Source, Result] : zip_equal(Launched, Again))
    Results[indexOf(*Source)] = std::move(Result);
  return Whole.emplace(combine(units(), Results, Given.Excludes));
}

const Report &Linter::lint() {
  return Whole ? *Whole
               : link(lintEach(to_vector(make_pointer_range(units()))));
}

const UnitResult &Linter::resultOf(const Unit &Source) const {
  return Results[indexOf(Source)];
}

std::vector<const Unit *> Linter::unitsReading(StringRef File) const {
  std::vector<const Unit *> Readers;
  for (const Unit &Source : units())
    if (resultOf(Source).OwnFiles.contains(File.str()))
      Readers.push_back(&Source);
  return Readers;
}

Error Linter::analyse(const Unit &Source, const FileTexts &Replaced,
                      function_ref<void(Analysis &)> Use) {
  Precompiled.prepare(&Source, Given.Limits);
  auto Parsed =
      ParsedUnit::parse(Source, Files.Cuda, Replaced, Precompiled.find(Source));
  if (!Parsed)
    return createStringError("cannot analyse '" + displayPath(Source.File) +
                             "': " + toString(Parsed.takeError()));
  TidyHost Host(Source.Config);
  SharedAnalysis Shared(Host.context());
  Shared.ForeignLaunches = Foreign[indexOf(Source)];
  Use(Shared.get((*Parsed)->context()));
  return Error::success();
}

} // namespace cudatidy
