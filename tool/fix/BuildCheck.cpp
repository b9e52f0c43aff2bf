#include "tool/fix/BuildCheck.h"

#include "tool/compile/ClangCommand.h"
#include "tool/fix/HelperHeader.h"
#include "tool/lint/NvccTrial.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cudatidy {

/// Tells an error of nvcc's from a kernel that compiles and cannot be launched.
static constexpr StringLiteral Rejected = "rejected: ";

static bool isRejected(ArrayRef<std::string> Errors) {
  return !Errors.empty() && StringRef(Errors.front()).starts_with(Rejected);
}

/// The first of \p After that \p Before lacks, or nothing. Both are sorted.
static std::string firstNewError(ArrayRef<std::string> Before,
                                 ArrayRef<std::string> After) {
  std::vector<std::string> New;
  std::ranges::set_difference(After, Before, std::back_inserter(New));
  return New.empty() ? "" : New.front();
}

/// Why \p After is worse than \p Before; empty if it is not.
static std::string damage(const UnitResult &Before, const UnitResult &After) {
  if (After.Covered == Coverage::Skipped)
    return After.Causes.front();
  if (After.MissingHeaders != Before.MissingHeaders)
    return "a header is missing";
  return firstNewError(Before.Errors, After.Errors);
}

static std::string quotedName(const Unit &Source) {
  return "'" + displayPath(Source.File) + "'";
}

std::vector<Breakage> brokenAmong(const Linter &Source,
                                  ArrayRef<const Unit *> Readers,
                                  ArrayRef<UnitResult> Before,
                                  ArrayRef<UnitResult> After) {
  std::vector<Breakage> Broken;
  for (const Unit *Reader : Readers) {
    size_t Index = Source.indexOf(*Reader);
    auto Files = make_first_range(Source.resultOf(*Reader).OwnFiles);
    const std::string &Variant = Reader->Flags.Variant;
    if (std::string Cause = damage(Before[Index], After[Index]); !Cause.empty())
      Broken.push_back(
          {Reader,
           {Files.begin(), Files.end()},
           formatv("{0} does not parse{1}{2}: {3}", quotedName(*Reader),
                   Variant.empty() ? "" : " in the device pass for ", Variant,
                   Cause)});
  }
  return Broken;
}

BuildCheck::BuildCheck(Linter &Source, bool UseNvcc)
    : Source(Source),
      UseNvcc(UseNvcc && !Source.toolkit().Nvcc.empty() &&
              sys::Process::GetEnv("CUDA_TIDY_NO_NVCC").value_or("").empty()),
      Scanner(Source.toolkit()) {}

/// Also what only another pass or configuration includes.
const std::set<std::string> &BuildCheck::filesOf(const Unit &Linted) {
  auto [Files, IsNew] = Reached.try_emplace(&Linted);
  if (IsNew) {
    CompileFlags Flags = Linted.Flags;
    Files->second = Scanner.follow(Linted.File, Flags).Files;
    Files->second.insert(Linted.File);
    for (const auto &[File, Digest] : Source.resultOf(Linted).OwnFiles)
      Files->second.insert(File);
  }
  return Files->second;
}

std::vector<BuildCheck::Build>
BuildCheck::configurationsOf(const Unit &Linted, const FileTexts &Fixed) {
  // Otherwise it only takes the assertions out, which can add a warning.
  auto ReadsNDebug = [&](const std::string &File) {
    auto New = Fixed.find(File);
    return StringRef(New == Fixed.end() ? sourceTextOrEmpty(File) : New->second)
        .contains("NDEBUG");
  };
  if (Linted.IsListed ||
      (Linted.Flags.Warnings.empty() && none_of(filesOf(Linted), ReadsNDebug)))
    return {{&Linted, Linted, ""}};
  std::vector<Build> Both = {{&Linted, Linted, ""},
                             {&Linted, Linted, " under -DNDEBUG"}};
  Both[0].Configured.Flags.Macros.emplace_back("-UNDEBUG");
  Both[1].Configured.Flags.Macros.emplace_back("-DNDEBUG");
  return Both;
}

void BuildCheck::addPasses(const Build &Whole, std::vector<Build> &Passes) {
  const CompileFlags &Flags = Whole.Configured.Flags;
  // The unit of the usual architecture stands for all of them.
  if (!Flags.Variant.empty())
    return;
  auto Add = [&](Pass ReadIn, const std::string &Architecture,
                 const std::string &Name) {
    Build &Added = Passes.emplace_back(Whole);
    Added.Configured.Flags.ReadIn = ReadIn;
    Added.Configured.Flags.Variant = Architecture;
    Added.Label = " in the " + Name + Whole.Label;
  };
  std::string Analysed = architectureOf(Flags);
  Add(Pass::Host, Analysed, "host pass");

  std::set<std::string> Others;
  for (const std::string &Each : Flags.Architectures)
    Others.insert(chooseArchitecture(Each));
  if (Flags.defines("NDEBUG") != Whole.Linted->Flags.defines("NDEBUG"))
    Others.insert(Analysed);
  else
    Others.erase(Analysed);
  for (const std::string &Each : Others)
    Add(Pass::Device, Each, "device pass for " + Each);
}

std::string BuildCheck::keyOf(Compiler With, const Build &Each,
                              const FileTexts &Texts) {
  std::string Key = formatv("{0} {1} {2}", With == Compiler::Nvcc,
                            Source.indexOf(*Each.Linted), Each.Label);
  for (const auto &[File, Text] : Texts)
    if (filesOf(*Each.Linted).contains(File) || isHelperHeader(Text))
      Key += File + digest(Text);
  return Key;
}

std::vector<BuildCheck::Errors>
BuildCheck::compile(ArrayRef<const Build *> Builds, const FileTexts &Texts) {
  // nvcc gets the time limit itself, so that the worker lives to clean up.
  WorkerLimits Limits = Source.settings().Limits;
  unsigned Seconds = std::exchange(Limits.Seconds, 0);
  std::vector<Errors> Found(Builds.size());
  runInWorkers(
      Builds.size(), Limits,
      [&](size_t Task) {
        const Unit &Linted = *Builds[Task]->Linted;
        Expected<std::string> Report =
            tryNvcc(Source.toolkit(), Builds[Task]->Configured, filesOf(Linted),
                    Texts, Seconds);
        return Report
                   ? join(registerShortages(
                              *Report, Source.resultOf(Linted).LargestBlocks),
                          "\n")
                   : Rejected.str() + toString(Report.takeError());
      },
      [&](size_t Task, Expected<std::string> Text) {
        if (!Text)
          Found[Task] = {Rejected.str() + toString(Text.takeError())};
        else if (!Text->empty())
          for (StringRef Line : split(*Text, '\n'))
            Found[Task].push_back(Line.str());
      });
  return Found;
}

std::vector<BuildCheck::Errors>
BuildCheck::errorsOf(Compiler With, ArrayRef<const Build *> Builds,
                     const FileTexts &Texts) {
  auto New = filter_to_vector(Builds, [&](const Build *Each) {
    return !Known.contains(keyOf(With, *Each, Texts));
  });
  std::vector<Errors> Found =
      With == Compiler::Nvcc
          ? compile(New, Texts)
          : Source.parseErrors(
                map_to_vector(
                    New, [](const Build *Each) { return &Each->Configured; }),
                Texts);
  for (auto [Each, Messages] : zip_equal(New, Found))
    Known[keyOf(With, *Each, Texts)] = std::move(Messages);
  Found.clear();
  for (const Build *Each : Builds)
    Found.push_back(Known[keyOf(With, *Each, Texts)]);
  return Found;
}

/// The original is built only where the fixed text fails.
void BuildCheck::findBroken(Compiler With, ArrayRef<Build> Builds,
                            const FileTexts &Fixed,
                            std::map<const Unit *, std::string> &Causes) {
  std::vector<const Build *> Open;
  for (const Build &Each : Builds) {
    auto Original = Known.find(keyOf(With, Each, {}));
    bool NeverCompiles =
        Original != Known.end() && isRejected(Original->second);
    if (!Causes.contains(Each.Linted) && !NeverCompiles)
      Open.push_back(&Each);
  }
  std::vector<const Build *> Failed;
  std::vector<Errors> After;
  for (auto [Each, Messages] : zip_equal(Open, errorsOf(With, Open, Fixed)))
    if (!Messages.empty()) {
      Failed.push_back(Each);
      After.push_back(Messages);
    }
  for (auto [Each, Old, New] :
       zip_equal(Failed, errorsOf(With, Failed, {}), After)) {
    std::string Name = quotedName(*Each->Linted);
    const std::string Cause = firstNewError(Old, New);
    if (isRejected(Old))
      Notes.insert(displayPath(Each->Linted->File) +
                   ": not checked with nvcc, which rejects the original: " +
                   Old.front().substr(Rejected.size()));
    else if (isRejected(New))
      Causes.try_emplace(Each->Linted,
                         formatv("nvcc rejects {0}{1}: {2}", Name, Each->Label,
                                 Cause.substr(Rejected.size())));
    else if (!Cause.empty())
      Causes.try_emplace(
          Each->Linted,
          With == Compiler::Nvcc
              ? Cause
              : formatv("{0} does not parse{1}: {2}", Name, Each->Label, Cause)
                    .str());
  }
}

std::vector<Breakage> BuildCheck::check(const FileTexts &Fixed,
                                        const std::set<const Unit *> *Only) {
  std::set<std::string> Changed;
  for (const auto &[File, Text] : Fixed)
    if (expectedToOptional(readFile(File)) != Text)
      Changed.insert(File);
  if (Changed.empty())
    return {};

  std::vector<Build> Configurations;
  for (const Unit &Linted : Source.units())
    if ((!Only || Only->contains(&Linted)) &&
        Source.resultOf(Linted).Covered != Coverage::Skipped &&
        any_of(Changed, [&](const std::string &File) {
          return filesOf(Linted).contains(File);
        }))
      append_range(Configurations, configurationsOf(Linted, Fixed));
  std::vector<Build> Passes;
  for (const Build &Whole : Configurations)
    addPasses(Whole, Passes);

  std::map<const Unit *, std::string> Causes;
  findBroken(Compiler::Clang, Passes, Fixed, Causes);
  if (UseNvcc)
    findBroken(Compiler::Nvcc, Configurations, Fixed, Causes);
  std::vector<Breakage> Broken;
  Broken.reserve(Causes.size());
  for (auto &[Linted, Cause] : Causes)
    Broken.push_back({Linted, filesOf(*Linted), std::move(Cause)});
  return Broken;
}

} // namespace cudatidy
