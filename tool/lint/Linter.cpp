#include "tool/lint/Linter.h"

#include "checks/CudaCheck.h"
#include "tool/compile/ClangCommand.h"
#include "tool/lint/Guessing.h"
#include "tool/lint/HostPass.h"
#include "tool/lint/Ptxas.h"
#include "tool/lint/Stored.h"
#include "tool/project/TidyHost.h"
#include "tool/support/Progress.h"
#include "tool/support/Version.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/BuryPointer.h"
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

static std::string skippedText(Error Cause) {
  return toText(encode(UnitResult::skipped(toString(std::move(Cause)))));
}

static StringRef bytesOf(const PrecompiledHeader *Start) {
  return Start ? Start->Entry.value() : StringRef();
}

/// The cache holds only what follows from the files on disk.
static bool isFromDisk(const Dependencies &Inputs, const FileTexts &Replaced) {
  return Replaced.empty() ||
         none_of(make_first_range(Inputs), [&](const std::string &Input) {
           const std::string Path = futurePath(Input);
           return any_of(make_first_range(Replaced),
                         [&](StringRef File) { return isWithin(File, Path); });
         });
}

Expected<std::unique_ptr<Linter>> Linter::create(const Settings &Given) {
  Expected<Project> Files = discoverProject(Given);
  if (!Files)
    return Files.takeError();
  return std::make_unique<Linter>(Given, std::move(*Files));
}

Linter::Linter(Settings GivenSettings, Project GivenFiles, FileTexts Unsaved)
    : Given(std::move(GivenSettings)), Files(std::move(GivenFiles)),
      Unsaved(std::move(Unsaved)), Store(Given.CacheDirectory),
      Precompiled(Files.Cuda, Store) {}

Linter::~Linter() { Store.prune(); }

std::string Linter::keyOf(const Job &Work) const {
  return toText(
      json::Array{encode(buildIdentity()), encode(Work.Source),
                  encode(Work.Linked), encode(searchPathVariables()),
                  encode(translate(Work.Source.Flags, Files.Cuda).Platform)});
}

std::string Linter::lintInWorker(const Job &Work,
                                 std::unique_ptr<ParsedUnit> Opened) {
  const auto &[Source, Told, Replaced] = Work;
  const PrecompiledHeader *Start = Precompiled.find(Source);
  auto Parsed = ParsedUnit::parse(Source, Files.Cuda, Replaced, bytesOf(Start),
                                  std::move(Opened));
  if (!Parsed)
    return skippedText(Parsed.takeError());
  // The worker is about to end, which frees the AST sooner than this could.
  ParsedUnit &Leaked = *Parsed->release();
  ParsedUnit *OnHost = nullptr;
  if (Source.Guessed.empty() && hostCodeMayDiffer(Leaked)) {
    Unit Other = Source;
    Other.Flags.ReadIn = Pass::Host;
    auto Second = ParsedUnit::parse(Other, Files.Cuda, Replaced, "");
    if (!Second)
      return skippedText(Second.takeError());
    OnHost = Second->release();
    Leaked.files().addInputs(OnHost->files().inputs());
  }
  double ParseSeconds = secondsUsed();
  std::string Text = toText(encode(lintUnit(Source, Leaked, OnHost, Told, [&] {
    return askPtxas(Files.Cuda, Work.Source, Leaked, Work.Replaced, Store,
                    Given.Limits);
  })));
  if (Given.Profile)
    errs()
        << formatv(
               "{0}: parse {1:f3} s, analysis {2:f3} s, memory {3} MiB{4}{5}\n",
               displayPath(Source.File), ParseSeconds,
               secondsUsed() - ParseSeconds, peakMemoryMiB(),
               Leaked.resumedFromPrefix() ? ", after shared headers" : "",
               OnHost ? ", with the host pass" : "")
               .str();
  if (Dependencies Inputs = Leaked.files().inputs();
      isFromDisk(Inputs, Replaced)) {
    if (Start)
      Inputs.insert(Start->Input);
    Store.store(keyOf(Work), CacheEntry::pack(Inputs, Text));
  }
  return Text;
}

std::string Linter::lintBatchInWorker(const PrefixBatch &Batch,
                                      ArrayRef<Job> Jobs) {
  const Job &First = Jobs[Batch.Members.front()];
  if (Batch.Members.size() == 1)
    return lintInWorker(First, nullptr);
  std::unique_ptr<ParsedUnit> Opened =
      ParsedUnit::open(Batch.Shared, First.Source.Flags, Files.Cuda,
                       First.Replaced, bytesOf(Precompiled.find(First.Source)));
  WorkerLimits InTurn = Given.Limits;
  InTurn.Jobs = 1;
  std::vector<std::string> Lines(Batch.Members.size());
  runInWorkers(
      Lines.size(), InTurn,
      [&](size_t Task) {
        return lintInWorker(Jobs[Batch.Members[Task]], std::move(Opened));
      },
      [&](size_t Task, Expected<std::string> Text) {
        Lines[Task] = Text ? std::move(*Text) : skippedText(Text.takeError());
      });
  BuryPointer(std::move(Opened));
  return join(Lines, "\n");
}

std::vector<PrefixBatch> Linter::batch(ArrayRef<Job> Jobs) const {
  std::vector<PrefixChoices> Candidates;
  for (const Job &Work : Jobs)
    Candidates.push_back({digest(formatv("{0} {1}", encode(Work.Source.Flags),
                                         static_cast<const void *>(
                                             Precompiled.find(Work.Source)))
                                     .str()),
                          includePrefixesOf(Work.Source.File, Work.Replaced)});
  return batchByPrefix(Candidates, Given.Limits.workerCount());
}

std::vector<UnitResult> Linter::lintAfresh(ArrayRef<Job> Jobs) {
  Progress Count(Jobs.size());
  Precompiled.prepare(
      map_to_vector(Jobs, [](const Job &Work) { return &Work.Source; }),
      Given.Limits);

  std::vector<UnitResult> Found(Jobs.size());
  for (std::vector<PrefixBatch> Pending = batch(Jobs); !Pending.empty();) {
    std::vector<PrefixBatch> Batches = std::exchange(Pending, {});
    auto Receive = [&](size_t Task, Expected<std::string> Lines) {
      ArrayRef<size_t> Members = Batches[Task].Members;
      // Alone, each file gets the result that it would have had unshared.
      if (!Lines && Members.size() > 1) {
        for (size_t Member : Members)
          Pending.push_back({{}, {Member}});
        return consumeError(Lines.takeError());
      }
      std::string Text =
          Lines ? std::move(*Lines) : skippedText(Lines.takeError());
      StringRef Rest = Text;
      for (size_t Member : Members) {
        StringRef Line;
        std::tie(Line, Rest) = Rest.split('\n');
        Count.advance();
        if (!decodeText(Line, Found[Member]))
          Found[Member] = UnitResult::skipped("the worker's result is damaged");
      }
    };
    runInWorkers(
        Batches.size(), Given.Limits,
        [&](size_t Task) { return lintBatchInWorker(Batches[Task], Jobs); },
        Receive);
  }
  return Found;
}

std::vector<UnitResult> Linter::lintEach(ArrayRef<Job> Jobs) {
  std::vector<UnitResult> Found(Jobs.size());
  std::vector<Job> Stale;
  std::vector<UnitResult *> Missing;
  for (auto [Work, Result] : zip_equal(Jobs, Found)) {
    std::optional<CacheEntry> Entry = Work.Replaced.contains(Work.Source.File)
                                          ? std::nullopt
                                          : Store.find(keyOf(Work));
    if (Entry && isFromDisk(Entry->inputs(), Work.Replaced) &&
        decodeText(Entry->value(), Result))
      continue;
    Stale.push_back(Work);
    Missing.push_back(&Result);
  }
  for (auto [Result, Fresh] : zip_equal(Missing, lintAfresh(Stale)))
    *Result = std::move(Fresh);
  return Found;
}

std::vector<UnitResult> Linter::lintAlone(ArrayRef<const Unit *> Chosen) {
  const Links NoLinks;
  std::vector<Job> Jobs;
  for (const Unit *Source : Chosen)
    Jobs.push_back({*Source, NoLinks, Unsaved});
  return lintEach(Jobs);
}

void Linter::settle(Linker &Web, std::vector<size_t> Chosen,
                    std::vector<UnitResult> &All, const FileTexts &Replaced) {
  do {
    std::vector<Job> Jobs;
    Jobs.reserve(Chosen.size());
    for (const size_t Index : Chosen)
      Jobs.push_back({Web.unit(Index), Web.linksOf(Index), Replaced});
    All.resize(Web.size());
    for (auto [Index, Result] : zip_equal(Chosen, lintEach(Jobs))) {
      Web.record(Index, Result);
      All[Index] = std::move(Result);
    }
    Chosen = Web.nextRound();
  } while (!Chosen.empty());
}

std::vector<UnitResult> Linter::relint(std::vector<UnitResult> Before,
                                       ArrayRef<const Unit *> Readers,
                                       const FileTexts &Replaced) {
  Linker Web = Linked ? *Linked : Linker(Files);
  for (const auto [Index, Result] : enumerate(Before))
    Web.record(Index, Result);
  std::vector<size_t> Chosen;
  Chosen.reserve(Readers.size());
  for (const Unit *Source : Readers)
    Chosen.push_back(indexOf(*Source));
  settle(Web, std::move(Chosen), Before, Replaced);
  Before.resize(units().size());
  return Before;
}

static std::vector<std::string>
errorsOf(Expected<std::unique_ptr<ParsedUnit>> Parsed) {
  if (!Parsed)
    return {toString(Parsed.takeError())};
  std::vector<std::string> Errors;
  for (const std::string &Header : (*Parsed)->missingHeaders())
    Errors.push_back("cannot find '" + Header + "'");
  for (const ParseError &Failure : (*Parsed)->errors())
    Errors.push_back(Failure.Message);
  sort(Errors);
  BuryPointer(std::move(*Parsed));
  return Errors;
}

std::vector<std::vector<std::string>>
Linter::parseErrors(ArrayRef<const Unit *> Sources, const FileTexts &Replaced) {
  Precompiled.prepare(Sources, Given.Limits);
  std::vector<std::vector<std::string>> Errors(Sources.size());
  runInWorkers(
      Sources.size(), Given.Limits,
      [&](size_t Task) {
        const Unit &Source = *Sources[Task];
        return toText(encode(errorsOf(ParsedUnit::parse(
            Source, Files.Cuda, Replaced, bytesOf(Precompiled.find(Source))))));
      },
      [&](size_t Task, Expected<std::string> Text) {
        if (!Text)
          Errors[Task] = {toString(Text.takeError())};
        else if (!decodeText(*Text, Errors[Task]))
          Errors[Task] = {"the worker's result is damaged"};
      });
  return Errors;
}

/// An outer file goes first, since it may read the inner ones.
void Linter::addUnreadFiles() {
  for (std::vector<IncludedFile> &Waiting = Files.Included;;) {
    erase_if(Waiting, [&](const IncludedFile &Each) {
      return !unitsReading(Each.Units.front().File).empty();
    });
    if (Waiting.empty())
      return;
    std::set<std::string> Unread;
    for (const IncludedFile &Each : Waiting)
      Unread.insert(Each.Units.front().File);
    std::vector<Unit> Added;
    auto Take = [&](const IncludedFile &Each) {
      append_range(Added, Each.Units);
      return true;
    };
    erase_if(Waiting, [&](const IncludedFile &Each) {
      return none_of(Each.Includers,
                     [&](const std::string &File) {
                       return Unread.contains(File);
                     }) &&
             Take(Each);
    });
    // They include one another.
    if (Added.empty() && Take(Waiting.back()))
      Waiting.pop_back();
    std::vector<UnitResult> Found =
        lintAlone(to_vector(make_pointer_range(Added)));
    for (auto [Source, Result] : zip_equal(Added, Found)) {
      const auto After =
          upper_bound(Files.Units, Source.File,
                      [](const std::string &File, const Unit &Each) {
                        return File < Each.File;
                      });
      Results.insert(Results.begin() + (After - Files.Units.begin()),
                     std::move(Result));
      Files.Units.insert(After, std::move(Source));
    }
  }
}

const Report &Linter::link(std::vector<UnitResult> Alone) {
  Results = std::move(Alone);
  addUnreadFiles();
  Linked.emplace(Files);
  for (const auto [Index, Result] : enumerate(Results))
    Linked->record(Index, Result);
  settle(*Linked, {}, Results, Unsaved);
  Beside.assign(Results.begin() + std::ssize(units()), Results.end());
  Results.resize(units().size());

  const std::vector<Unit> Guessing =
      planGuesses(units(), Results, combine(Files, Results));
  Guesses = lintAlone(to_vector(make_pointer_range(Guessing)));
  return Whole.emplace(reportOf(Results));
}

Report Linter::reportOf(ArrayRef<UnitResult> All) const {
  Report Joined = combine(Files, All);
  append_range(Joined.Notes, Linked->notes());
  for (const size_t Index : seq(units().size(), Linked->size()))
    Joined.AlsoRead.push_back(Linked->unit(Index).File);
  sort(Joined.AlsoRead);
  for (const UnitResult &Result : Beside)
    addFindings(Joined, Result.Findings, Files.Excludes);
  for (const UnitResult &Result : Guesses)
    addFindings(Joined, takeGuessed(Joined, Result), Files.Excludes);
  return Joined;
}

const Report &Linter::lint() {
  return Whole ? *Whole
               : link(lintAlone(to_vector(make_pointer_range(units()))));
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
  auto Parsed = ParsedUnit::parse(Source, Files.Cuda, Replaced,
                                  bytesOf(Precompiled.find(Source)));
  if (!Parsed)
    return createStringError("cannot analyse '" + displayPath(Source.File) +
                             "': " + toString(Parsed.takeError()));
  TidyHost Host(Source.Config);
  SharedAnalysis Shared(Host.context());
  if (Linked)
    Shared.Linked = linksOf(Source);
  Use(Shared.get((*Parsed)->context()));
  return Error::success();
}

} // namespace cudatidy
