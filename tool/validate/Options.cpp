#include "tool/validate/Options.h"

#include "runtime-validate/format/Recording.h"
#include "runtime-validate/judge/Run.h"
#include "runtime-validate/report/Terminal.h"
#include "tool/validate/report/Reports.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace cudatidy::validate {
namespace {

constexpr StringLiteral Overview =
    "Compiles each kernel with and without its fixes, and compares the two on "
    "a GPU:\nresults, speed, registers and spills. Edits nothing without "
    "--apply. The exit\nstatus is 1 if a fix is wrong or the baseline is not "
    "met.\n";

constexpr unsigned long long DefaultSize = 1 << 26;
constexpr unsigned long long LargestSize = 1ULL << 32;

struct Format {
  StringLiteral Name;
  StringLiteral Extension;
  Renderer Render;
};

constexpr Format Formats[] = {{"text", ".txt", runtime::terminalReport},
                              {"json", ".json", runtime::resultsText},
                              {"markdown", ".md", markdownReport},
                              {"html", ".html", htmlReport}};

Renderer rendererFor(StringLiteral Format::*Key, StringRef Value) {
  const Format *Match =
      find_if(Formats, [&](const Format &Each) { return Each.*Key == Value; });
  return Match == std::end(Formats) ? nullptr : Match->Render;
}

Error readStored(const std::string &Path,
                 std::optional<runtime::Results> &Stored) {
  if (Path.empty())
    return Error::success();
  runtime::Result<runtime::Results> Read = runtime::readResults(Path);
  if (!Read)
    return createStringError(Read.message());
  Stored = std::move(*Read);
  return Error::success();
}

struct Flags {
  cl::opt<std::string> Bundle{
      "bundle", cl::value_desc("DIR"),
      cl::desc("Only write a bundle, which DIR/run runs on another machine")};
  cl::opt<std::string> Results{
      "results", cl::value_desc("FILE"),
      cl::desc("Run nothing, but use the results that a bundle wrote")};
  cl::opt<bool> Apply{
      "apply", cl::desc("Write the fixes that are proved faster or repairing")};
  cl::opt<std::string> Patch{
      "patch", cl::value_desc("FILE"),
      cl::desc("Write those fixes to FILE as a diff, and edit nothing")};
  cl::opt<std::string> Run{
      "run", cl::value_desc("COMMAND"),
      cl::desc("Record this program first, and replay its launches")};
  cl::opt<std::string> Against{
      "against", cl::value_desc("REF"),
      cl::desc("Fix nothing; compare the files with the git revision REF")};
  cl::opt<bool> Resources{
      "resources",
      cl::desc("Only compile, and report on all kernels as they are")};
  cl::opt<std::string> Baseline{
      "baseline", cl::value_desc("FILE"),
      cl::desc("Fail on more spills or less occupancy than in this report")};
  cl::list<std::string> Architectures{
      "arch", cl::value_desc("sm_XX,..."), cl::CommaSeparated,
      cl::desc("Report registers and spills for these architectures")};
  cl::opt<std::string> Recording{
      "recording", cl::value_desc("FILE"),
      cl::desc("Also replay the launches that 'cuda-tidy record' saved")};
  cl::opt<std::string> Inputs{
      "inputs", cl::value_desc("FILE"),
      cl::desc("Sizes and value ranges for made-up inputs")};
  cl::list<std::string> Kernels{"kernels", cl::value_desc("GLOBS"),
                                cl::CommaSeparated,
                                cl::desc("Only the kernels with these names")};
  cl::opt<unsigned> Instances{
      "instances", cl::value_desc("N"), cl::init(UINT_MAX),
      cl::desc("Only the first N instances of each template")};
  cl::opt<unsigned long long> Size{
      "size", cl::value_desc("ELEMENTS"), cl::init(DefaultSize),
      cl::desc("The longest made-up array that is timed (default: 2^26)")};
  cl::opt<bool> NoTiming{"no-timing", cl::desc("Only compare the results")};
  cl::opt<bool> NoTune{"no-tune", cl::desc("Try no other variants of a fix")};
  cl::opt<bool> NoSanitizer{"no-sanitizer",
                            cl::desc("Do not use compute-sanitizer")};
  cl::opt<unsigned> LaunchTimeout{
      "launch-timeout", cl::value_desc("SECONDS"),
      cl::init(runtime::RunOptions().TimeLimitSeconds),
      cl::desc("When a kernel counts as hanging (default: 10)")};
  cl::opt<std::string> Shown{
      "format", cl::value_desc("FORMAT"), cl::init("text"),
      cl::desc("What to print: text, json, markdown or html")};
  cl::list<std::string> Reports{
      "report", cl::value_desc("FILE"),
      cl::desc("Also write a report: FILE ends in .html, .md, .json or .txt")};
  cl::opt<bool> Quiet{"quiet", cl::desc("Leave out the findings and the diff")};

  Error checkCombination() const {
    using Pair = std::pair<const cl::Option *, const cl::Option *>;
    for (auto [First, Second] :
         std::initializer_list<Pair>{{&Bundle, &Results},
                                     {&Bundle, &Apply},
                                     {&Bundle, std::addressof(Reports)},
                                     {&Bundle, &Shown},
                                     {&Bundle, &Baseline},
                                     {&Against, &Apply},
                                     {&Against, &Resources},
                                     {&Resources, &Apply},
                                     {&Resources, &Recording},
                                     {&Patch, &Apply},
                                     {&Patch, &Bundle},
                                     {&Patch, &Against},
                                     {&Patch, &Resources},
                                     {&Run, &Recording},
                                     {&Run, &Bundle},
                                     {&Run, &Results},
                                     {&Run, &Resources}})
      if (First->getNumOccurrences() > 0 && Second->getNumOccurrences() > 0)
        return createStringError("--" + First->ArgStr + " and --" +
                                 Second->ArgStr + " exclude each other");
    for (const cl::opt<std::string> *Named :
         {&Bundle, &Results, &Against, &Baseline, &Recording, &Inputs, &Patch,
          &Run})
      if (Named->getNumOccurrences() > 0 && Named->empty())
        return createStringError("--" + Named->ArgStr + " needs a value");
    if (Size == 0 || Size > LargestSize)
      return createStringError("--size must be from 1 to 2^32");
    for (const cl::opt<unsigned> *Count : {&LaunchTimeout, &Instances})
      if (*Count == 0)
        return createStringError("--" + Count->ArgStr + " must be at least 1");
    for (const std::string &Name : Architectures)
      if (!Regex("^sm_[0-9]+[af]?$").match(Name))
        return createStringError("--arch takes names such as sm_90, not '" +
                                 Name + "'");
    return Error::success();
  }

  Error readOutputs(ValidateOptions &Options) const {
    Options.Shown = rendererFor(&Format::Name, Shown);
    if (!Options.Shown)
      return createStringError(
          "--format takes text, json, markdown or html, not '" + Shown + "'");
    Options.ShowsChanges = Shown == "text" && !Quiet && !Resources;
    for (const std::string &Path : Reports) {
      Renderer Render =
          rendererFor(&Format::Extension, sys::path::extension(Path).lower());
      if (!Render)
        return createStringError("the name of the report '" + Path +
                                 "' must end in .html, .md, .json or .txt");
      if (!sys::fs::is_directory(sys::path::parent_path(absolutePath(Path))))
        return createStringError("the folder of the report '" + Path +
                                 "' does not exist");
      Options.Reports.emplace_back(Path, Render);
    }
    if (!Patch.empty() &&
        !sys::fs::is_directory(sys::path::parent_path(absolutePath(Patch))))
      return createStringError("the folder of the patch '" + Patch +
                               "' does not exist");
    return Error::success();
  }

  Error readInputs(ValidateOptions &Options) const {
    BumpPtrAllocator Arena;
    StringSaver Saver(Arena);
    SmallVector<const char *> Words;
    cl::TokenizeGNUCommandLine(Run, Saver, Words);
    Options.Program.assign(Words.begin(), Words.end());
    if (!Run.empty() && Words.empty())
      return createStringError("--run needs a value");
    Options.Planning.Largest = NoTiming ? 0 : Size.getValue();
    Options.Planning.Instances = Instances;
    for (const std::string &Glob : Kernels) {
      if (Error Failure = GlobPattern::create(Glob).takeError())
        return createStringError("--kernels: " + toString(std::move(Failure)));
      Options.Planning.Only.push_back({Glob});
    }
    if (!Inputs.empty())
      if (Error Failure = readHints(Inputs).moveInto(Options.Planning.Hints))
        return Failure;
    if (!Recording.empty())
      if (auto Read = runtime::readRecording(Recording); !Read)
        return createStringError(Read.message());
    return joinErrors(readStored(Results, Options.Stored),
                      readStored(Baseline, Options.Baseline));
  }
};

} // namespace

Expected<ValidateOptions> ValidateOptions::parse(CommandArguments Arguments) {
  Flags Given;
  Expected<Settings> Files = parseSettings(Arguments, Overview, [&] {
    return Given.Results.empty() || Given.Apply || !Given.Patch.empty();
  });
  if (!Files)
    return Files.takeError();
  ValidateOptions Options{.Files = std::move(*Files),
                          .Bundle = Given.Bundle,
                          .Recording = Given.Recording,
                          .Patch = Given.Patch,
                          .Against = Given.Against,
                          .Architectures = Given.Architectures,
                          .Resources = Given.Resources,
                          .Apply = Given.Apply,
                          .Tune = !Given.NoTune && !Given.NoTiming,
                          .UseSanitizer = !Given.NoSanitizer,
                          .LaunchSeconds = Given.LaunchTimeout};
  if (Error Failure = Given.checkCombination())
    return Failure;
  if (Error Failure =
          joinErrors(Given.readOutputs(Options), Given.readInputs(Options)))
    return Failure;
  return Options;
}

} // namespace cudatidy::validate
