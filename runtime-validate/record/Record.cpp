#include "runtime-validate/record/Record.h"
#include "runtime-validate/compile/Compiler.h"
#include "runtime-validate/format/Recording.h"
#include "runtime-validate/report/Terminal.h"
#include "runtime-validate/support/Arguments.h"
#include "runtime-validate/support/Text.h"
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <set>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

constexpr const char *InjectionVariable = "CUDA_INJECTION64_PATH";

constexpr const char *RecordUsage =
    R"(USAGE: cuda-tidy record [OPTIONS] -- PROGRAM [ARGUMENTS...]

Runs PROGRAM and records launches of its kernels, for `validate --recording`.

OPTIONS:
  -o FILE           Where to write the recording (default: cuda-tidy.rec)
  --kernels GLOBS   Which kernels (default: a bundle's own, or else all but
                    those of known libraries)
  --max-size BYTES  The limit on its size, as in 500M (default: 2G)
)";

constexpr const char *RecorderUnit = R"(
#include "runtime-validate/format/Manifest.cpp"
#include "runtime-validate/format/Recording.cpp"
#include "runtime-validate/format/Stamp.cpp"
#include "runtime-validate/record/injected/Recorder.cpp"
#include "runtime-validate/record/injected/Snapshot.cpp"
#include "runtime-validate/support/Json.cpp"
#include "runtime-validate/support/System.cpp"
#include "runtime-validate/support/Text.cpp"
)";

Result<std::string> buildRecorder(const Toolchain &Tools,
                                  const std::string &Bundle) {
  std::string Library = absolutePath(Bundle + "/build/recorder.so");
  if (access(Library.c_str(), R_OK) == 0)
    return Library;
  if (Status Written = writeFile(Bundle + "/build/recorder.cpp", RecorderUnit);
      !Written)
    return Written.failure();
  // Built under another name first: a running program may have it loaded.
  std::string Draft = format("build/recorder.%d.so", getpid());
  ProcessOutput Output =
      runProcess({Tools.Nvcc, "-std=c++17", "-shared", "-cudart=none",
                  "--no-device-link", "-Xcompiler=-fPIC,-fvisibility=hidden",
                  "-I.", "-o", Draft, "build/recorder.cpp", "-ldl"},
                 Bundle);
  if (!Output.Succeeded)
    return Failure{"cannot build the recorder:\n" + Output.Text};
  if (std::rename((Bundle + "/" + Draft).c_str(), Library.c_str()) != 0)
    return systemFailure("write", Library);
  return Library;
}

volatile sig_atomic_t RunningProgram = 0;

/// The recording is finished even if the user stops the program.
Result<int> runToItsEnd(const Command &Program) {
  Result<pid_t> Child = startProcess(Program);
  if (!Child)
    return Child.failure();
  RunningProgram = *Child;
  // The terminal sends these two to the program as well.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGQUIT, SIG_IGN);
  std::signal(SIGTERM, [](int Signal) { kill(RunningProgram, Signal); });
  int State = waitForProcess(*Child);
  std::signal(SIGTERM, SIG_DFL);
  return State;
}

void summarise(const Recording &Made, const std::string &Path) {
  std::set<std::string> Kernels, Lines;
  for (const RecordedLaunch &Launch : Made.Launches)
    Kernels.insert(Launch.Symbol);
  for (const Omission &Left : Made.Omissions)
    Lines.insert((Left.Symbol.empty() ? "" : plainName(Left.Symbol) + ": ") +
                 Left.Reason);
  for (const std::string &Line : Lines)
    std::fprintf(stderr, "cuda-tidy: left out: %s\n", printable(Line).c_str());
  std::fprintf(stderr, "cuda-tidy: recorded %zu %s of %s in '%s' (%.1f MiB)\n",
               Made.Launches.size(),
               Made.Launches.size() == 1 ? "launch" : "launches",
               counted(Kernels.size(), "kernel").c_str(), Path.c_str(),
               static_cast<double>(Made.Bytes) / (1 << 20));
}

Status publish(const std::string &Draft, const std::string &Path) {
  if (Status Finished = finishRecording(Draft); !Finished)
    return Finished;
  if (std::rename(Draft.c_str(), Path.c_str()) != 0)
    return systemFailure("write", Path);
  Result<Recording> Made = readRecording(Path);
  if (!Made)
    return Made.failure();
  summarise(*Made, Path);
  return Success;
}

Result<int> record(const Command &Program, RecorderSettings Settings,
                   const std::string &Library) {
  std::string Path = Settings.Path;
  if (std::error_code Ignored;
      Path.back() == '/' || (std::filesystem::exists(Path, Ignored) &&
                             !std::filesystem::is_regular_file(Path, Ignored)))
    return Failure{"cannot write '" + Path + "': it is not a plain file"};
  Settings.Path = absolutePath(Path + ".partial");
  if (Status Begun = beginRecording(Settings.Path); !Begun)
    return Begun.failure();
  setenv(RecorderSettings::Variable, toJson(Settings).str().c_str(), 1);
  setenv(InjectionVariable, Library.c_str(), 1);
  Result<int> State = runToItsEnd(Program);
  unsetenv(RecorderSettings::Variable);
  unsetenv(InjectionVariable);
  if (!State)
    std::remove(Settings.Path.c_str());
  else if (Status Published = publish(Settings.Path, Path); !Published)
    std::fprintf(stderr, "cuda-tidy: error: %s\n", Published.message().c_str());
  return State;
}

} // namespace

Result<int> recordProgram(const Command &Words, const std::string &Bundle,
                          const std::string &Nvcc,
                          const std::vector<std::string> &UsualKernels) {
  RecorderSettings Settings{"cuda-tidy.rec"};
  Command Program;
  Arguments Given(Words);
  while (Given.more()) {
    if (Given.flag("--help") || Given.flag("-h")) {
      std::fputs(RecordUsage, stdout);
      return 0;
    }
    if (Given.flag("--"))
      Program = Given.takeAll();
    else if (!Given.text("-o", Settings.Path) &&
             !Given.list("--kernels", Settings.Kernels) &&
             !Given.number("--max-size", Settings.MaxBytes))
      Given.rejectNext();
  }
  if (Status Parsed = Given.status(); !Parsed || Program.empty())
    return Failure{(Parsed ? "no program to record" : Parsed.message()) +
                   "; use `record [OPTIONS] -- PROGRAM [ARGUMENTS...]`"};
  if (Settings.Kernels.empty())
    Settings.Kernels = UsualKernels;
  if (std::getenv(InjectionVariable))
    return Failure{std::string(InjectionVariable) +
                   " is set already; only one tool can attach to a program"};

  Result<Toolchain> Tools = Toolchain::find(Nvcc);
  if (!Tools)
    return Tools.failure();
  Settings.ToolkitRoot = Tools->root();
  Result<std::string> Library = buildRecorder(*Tools, Bundle);
  if (!Library)
    return Library.failure();
  return record(Program, Settings, *Library);
}

void exitLike(int State) {
  if (WIFSIGNALED(State)) {
    // A core dump of this process would overwrite the program's.
    rlimit NoCore{0, 0};
    setrlimit(RLIMIT_CORE, &NoCore);
    std::signal(WTERMSIG(State), SIG_DFL);
    std::raise(WTERMSIG(State));
  }
  std::exit(WEXITSTATUS(State));
}

} // namespace cudatidy::runtime
