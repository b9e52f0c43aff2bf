#include "tool/cli/CommandLine.h"

#include "checks/CudaCheck.h"
#include "fixits/edit/Helper.h"
#include "tool/support/Files.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cudatidy {

std::string defaultCacheDirectory() {
  if (std::optional<std::string> Named =
          sys::Process::GetEnv("CUDA_TIDY_CACHE_DIR"))
    return *Named;
  SmallString<128> Home;
  return sys::path::cache_directory(Home) ? joinPath(Home, "cuda-tidy") : "";
}

RunOptions::RunOptions()
    : CudaPath("cuda-path", cl::value_desc("DIR"),
               cl::desc("The CUDA Toolkit's folder")),
      Jobs("j", cl::Prefix, cl::value_desc("N"),
           cl::desc("Files to analyse at a time (default: one per core)")),
      Timeout("timeout", cl::value_desc("SECONDS"),
              cl::init(WorkerLimits().Seconds),
              cl::desc("Time allowed for one file (default: 300; 0: any)")),
      MemoryLimit(
          "memory-limit", cl::value_desc("MIB"),
          cl::init(WorkerLimits().MemoryMiB),
          cl::desc("Memory allowed for one file (default: 8192; 0: any)")),
      CacheDirectory("cache-dir", cl::value_desc("DIR"),
                     cl::init(defaultCacheDirectory()),
                     cl::desc("Where to keep precompiled headers and results")),
      NoCache("no-cache", cl::desc("Neither read nor write the cache")),
      Profile("profile",
              cl::desc("Print the time and memory that each file takes")) {}

Settings RunOptions::settings() const {
  return {.CudaPath = CudaPath,
          .Limits = {Jobs, Timeout, MemoryLimit},
          .CacheDirectory = NoCache ? "" : CacheDirectory.getValue(),
          .Profile = Profile};
}

Expected<std::vector<std::string>> parseOptions(CommandArguments Arguments,
                                                StringRef Overview) {
  const auto *Dashes = find(Arguments, StringRef("--"));
  std::string Complaints;
  raw_string_ostream Out(Complaints);
  if (cl::ParseCommandLineOptions(Dashes - Arguments.begin(), Arguments.data(),
                                  Overview, &Out))
    return std::vector<std::string>(std::min(Dashes + 1, Arguments.end()),
                                    Arguments.end());
  // The parser prints some complaints itself, and names the program in others.
  errs() << Complaints;
  return createStringError("bad usage; see '%s --help'", Arguments.front());
}

Expected<Settings> parseSettings(CommandArguments Arguments, StringRef Overview,
                                 function_ref<bool()> NeedsPaths) {
  cl::list<std::string> Paths(cl::Positional, cl::desc("PATH... [-- FLAGS]"));
  cl::opt<std::string> BuildPath(
      "p", cl::value_desc("BUILD"),
      cl::desc("compile_commands.json or its folder (default: searched for)"));
  cl::list<std::string> Checks(
      "checks", cl::value_desc("GLOBS"),
      cl::desc("Checks to turn on, or with '-' off, as in clang-tidy"));
  cl::opt<std::string> Config(
      "config", cl::value_desc("YAML"),
      cl::desc("A configuration to use in place of .clang-tidy files"));
  cl::opt<bool> UnsafeFixes(
      "unsafe-fixes", cl::desc("Also offer fixes that may change rounding"));
  cl::opt<bool> Ptxas(
      "ptxas",
      cl::desc("Also compile each file, to find spills and lost occupancy"));
  cl::opt<std::string> HelperNamespace(
      "helper-namespace", cl::value_desc("NAME"),
      cl::desc("The namespace of the code that fixes share (default: wide)"));
  cl::list<std::string> Excludes(
      "exclude", cl::value_desc("GLOBS"), cl::CommaSeparated,
      cl::desc("Files and folders to neither lint, report nor edit"));
  cl::opt<std::string> ChangedSince(
      "changed-since", cl::value_desc("REF"),
      cl::desc("Lint only what differs from the git revision REF"));
  cl::opt<bool> Changed(
      "changed",
      cl::desc("PATH... are changed files: lint all that they affect"));
  RunOptions Running;

  Expected<std::vector<std::string>> Flags = parseOptions(Arguments, Overview);
  if (!Flags)
    return Flags.takeError();
  if (Paths.empty() && (!NeedsPaths || NeedsPaths()))
    return createStringError("name a file or folder, as in '%s .'",
                             Arguments.front());
  Settings Given = Running.settings();
  Given.Paths = Paths;
  Given.BuildPath = BuildPath;
  Given.ExtraFlags = std::move(*Flags);
  Given.ChangedSince = ChangedSince;
  Given.PathsAreChanges = Changed;
  Given.Excludes = Excludes;
  // Build systems and pip put other people's code in these.
  for (StringRef Folder : {"_deps", "site-packages"})
    if (none_of(Paths, [&](StringRef Path) {
          return is_contained(split(realPath(Path), '/'), Folder);
        }))
      Given.Excludes.push_back(Folder.str());
  Given.Checking = {join(Checks, ","), Config, UnsafeFixes, {}};
  if (Ptxas)
    Given.Checking.Options[PtxasOption.str()] = "true";
  if (HelperNamespace.getNumOccurrences() > 0) {
    if (!clang::isValidAsciiIdentifier(HelperNamespace))
      return createStringError(
          "--helper-namespace takes one identifier, not '" + HelperNamespace +
          "'");
    Given.Checking.Options[HelperNamespaceOption.str()] = HelperNamespace;
  }
  return Given;
}

ExitStatus fail(Error Failure) {
  handleAllErrors(std::move(Failure), [](const ErrorInfoBase &Cause) {
    WithColor::error(errs(), "cuda-tidy") << Cause.message() << "\n";
  });
  return ExitStatus::Trouble;
}

} // namespace cudatidy
