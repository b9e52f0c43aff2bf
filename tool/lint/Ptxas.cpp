#include "tool/lint/Ptxas.h"

#include "checks/CudaCheck.h"
#include "runtime-validate/compile/Resources.h"
#include "tool/compile/ClangCommand.h"
#include "tool/lint/NvccTrial.h"
#include "tool/lint/ParsedUnit.h"
#include "tool/lint/Stored.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace cudatidy {

bool wantsPtxas(const Unit &Source) {
  const auto Option = Source.Config.Options.find(PtxasOption.str());
  return Option != Source.Config.Options.end() &&
         yaml::parseBool(Option->second).value_or(Option->second != "0") &&
         is_contained(Source.Config.Enabled, PtxasOption.split('.').first) &&
         Source.Guessed.empty();
}

static Expected<std::string> ptxasReport(const Toolkit &Cuda,
                                         const Unit &Source, ParsedUnit &Parsed,
                                         const FileTexts &Replaced,
                                         Cache &Store, WorkerLimits Limits) {
  if (Cuda.Nvcc.empty())
    return createStringError("the toolkit has no nvcc");
  const std::string Key =
      toText(json::Array{"ptxas", encode(Source.File), encode(Source.Flags),
                         encode(translate(Source.Flags, Cuda).Platform),
                         encode(Parsed.files().inputs())});
  if (const std::optional<CacheEntry> Known = Store.find(Key))
    return Known->value().str();
  std::set<std::string> Files;
  for (const clang::FileID Each : Parsed.userFiles())
    Files.insert(realPath(Parsed.context()
                              .getSourceManager()
                              .getSLocEntry(Each)
                              .getFile()
                              .getName()));
  // nvcc gets the time limit itself, so that its worker lives to clean up.
  const unsigned Seconds = std::exchange(Limits.Seconds, 0);
  constexpr StringRef Failed = "failed: ";
  std::string Report;
  runInWorkers(
      1, Limits,
      [&](size_t) {
        Expected<std::string> Made =
            tryNvcc(Cuda, Source, Files, Replaced, Seconds);
        return Made ? *Made : Failed.str() + toString(Made.takeError());
      },
      [&](size_t, Expected<std::string> Text) {
        Report = Text ? *Text : Failed.str() + toString(Text.takeError());
      });
  if (StringRef Cause = Report; Cause.consume_front(Failed))
    return createStringError(Cause);
  Store.store(Key, CacheEntry::pack({}, Report));
  return Report;
}

Expected<CompiledUnit> askPtxas(const Toolkit &Cuda, const Unit &Source,
                                ParsedUnit &Parsed, const FileTexts &Replaced,
                                Cache &Store, WorkerLimits Limits) {
  Expected<std::string> Report =
      ptxasReport(Cuda, Source, Parsed, Replaced, Store, Limits);
  if (!Report)
    return Report.takeError();
  CompiledUnit Compiled{.Architecture = architectureOf(Source.Flags)};
  const std::string Switches = join(Source.Flags.nvccSwitches(), " ");
  if (SmallVector<StringRef> Match;
      Regex(".*-maxrregcount[=, ]([0-9]+)").match(Switches, &Match))
    to_integer(Match.back(), Compiled.RegisterLimit);
  for (const auto &[Symbol, Use] : runtime::parsePtxasReport(*Report))
    Compiled.Kernels[Symbol] = {
        Use.Registers, Use.StackBytes, Use.SpillStoreBytes,
        [Use, Architecture = Compiled.Architecture](
            unsigned Registers, unsigned Threads, unsigned Shared) {
          runtime::ResourceUse Other = Use;
          Other.Registers = Registers;
          return runtime::occupancyOf(
              Other, {.Block = {Threads, 1, 1}, .SharedBytes = Shared},
              Architecture);
        }};
  return Compiled;
}

} // namespace cudatidy
