#include "tool/compile/ClangCommand.h"
#include "tool/compile/Database.h"
#include "tool/compile/HeaderCommand.h"
#include "tool/integrate/Commands.h"
#include "tool/lint/Linter.h"
#include "tool/project/Config.h"
#include "tool/project/Tree.h"
#include "tool/report/Formats.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <set>

using namespace llvm;

namespace cudatidy {
namespace {

constexpr StringLiteral TrialSource = R"(#include <vector>
__global__ void clear(float *x) { *x = 0; }
void run(float *x) { clear<<<1, 1>>>(x); }
)";

constexpr unsigned ProgramSeconds = 60;

struct ProgramOutput {
  bool Succeeded = false;
  std::string Text;
};

ProgramOutput capture(ArrayRef<StringRef> Command) {
  SmallString<128> Log;
  if (std::error_code Failure =
          sys::fs::createTemporaryFile("cuda-tidy-doctor", "log", Log))
    return {.Text = "cannot create a temporary file: " + Failure.message()};
  FileRemover Remover(Log);
  std::string Cause;
  int Status = sys::ExecuteAndWait(Command.front(), Command, std::nullopt,
                                   {"", Log.str(), Log.str()}, ProgramSeconds,
                                   /*MemoryLimit=*/0, &Cause);
  Cause += expectedToOptional(readFile(Log)).value_or("");
  return {Status == 0, StringRef(Cause).trim().str()};
}

StringRef firstLine(StringRef Text) { return Text.split('\n').first; }

class Doctor {
public:
  Doctor(Settings Given, bool Installs)
      : Given(std::move(Given)), Installs(Installs) {}

  ExitStatus examine(StringRef Folder) {
    examineClang();
    examineConfiguration(Folder);
    examineDatabase(Folder);
    if (Installs)
      installHeaders();
    std::optional<Toolkit> Cuda = examineToolkit();
    if (examineHostHeaders(Cuda) && Cuda)
      tryToolkit(*Cuda);
    examineGpu();
    examineCompanion("server", "cuda-tidy-clangd",
                     "Build all targets, and install again.");
    examineCompanion("plugin", "../lib/libCudaTidy.so",
                     "Only stock clang-tidy needs it. It comes with the .deb, "
                     "and with a build from source.");
    outs() << (CanLint ? "\nReady to lint.\n" : "\nNot ready to lint.\n");
    return CanLint ? ExitStatus::Clean : ExitStatus::Trouble;
  }

private:
  static void print(StringRef State, StringRef Topic, const Twine &Text) {
    outs() << formatv("{0,-6}{1,-14}{2}\n", State, Topic, Text);
    outs().flush();
  }
  static void found(StringRef Topic, const Twine &Text) {
    print("ok", Topic, Text);
  }
  /// Something is missing that linting can do without.
  static void lacking(StringRef Topic, const Twine &Text, const Twine &Remedy) {
    print("note", Topic, Text);
    print("", "", Remedy);
  }
  void broken(StringRef Topic, const Twine &Text, const Twine &Remedy) {
    print("error", Topic, Text);
    print("", "", Remedy);
    CanLint = false;
  }

  void examineClang() {
    std::string Headers = joinPath(resourceDirectory(), "include");
    if (sys::fs::exists(joinPath(Headers, "__clang_cuda_runtime_wrapper.h")))
      return found("clang", CLANG_VERSION_STRING ", headers in " + Headers);
    broken(
        "clang", "its headers are not in " + Headers,
        "Install cuda-tidy again, with its 'lib' folder. A build on Debian's "
        "LLVM needs libclang-common-" CLANG_VERSION_MAJOR_STRING "-dev.");
  }

  void examineConfiguration(StringRef Folder) {
    ConfigLoader Loader({});
    auto Loaded = Loader.forFolder(Folder);
    if (!Loaded)
      return broken("checks", toString(Loaded.takeError()),
                    "Correct the file; 'cuda-tidy explain' lists the checks.");
    if (Loaded->Config.Enabled.empty())
      return lacking("checks", "all are turned off",
                     "Add 'cuda-*' to Checks in .clang-tidy.");
    found("checks", join(Loaded->Config.Enabled, ", "));
  }

  void examineDatabase(StringRef Folder) {
    StringRef Remedy = "Configure CMake with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
                       ", or run 'bear -- make'; name it with -p.";
    if (Error Failure = Given.BuildPath.empty()
                            ? Commands.search(Folder, treeRoot(Folder))
                            : Commands.load(Given.BuildPath))
      return broken("database", toString(std::move(Failure)), Remedy);
    if (Commands.files().empty()) {
      lacking("database",
              "no compile_commands.json with CUDA files; include folders will "
              "be guessed",
              Remedy);
      return found("architecture",
                   chooseArchitecture({}) +
                       " by default; name another as in '-- -arch=sm_80'");
    }
    found("database", counted(Commands.files().size(), "CUDA file") + " in " +
                          displayPath(Commands.origin()));
    std::set<std::string> Analysed;
    for (const auto &[File, Configurations] : Commands.files())
      for (const CompileFlags &Flags : Configurations)
        Analysed.insert(chooseArchitecture(Flags.Architectures));
    found("architecture", join(Analysed, ", "));
  }

  /// A toolkit that is named but is none calls for another name.
  MissingHeaders missingHeaders() const {
    std::optional<Toolkit> Cuda =
        expectedToOptional(findToolkit(Given, Commands.compiler()));
    return {.Cuda = !Cuda && Given.CudaPath.empty(),
            .Host = !(Cuda ? Cuda->Host : HostHeaders::find()).Found};
  }

  std::string headerRemedy() const {
    return "Run 'cuda-tidy doctor --install', which runs: " +
           headerCommand(missingHeaders());
  }

  void installHeaders() {
    const MissingHeaders Missing = missingHeaders();
    if (!Missing.Cuda && !Missing.Host)
      return;
    const std::string Command = headerCommand(Missing);
    print("run", "install", Command);
    if (sys::ExecuteAndWait("/bin/sh", {"sh", "-c", Command + " >&2"}) != 0)
      broken("install", "that command failed",
             "Mend what it says, or install the headers in another way.");
  }

  bool examineHostHeaders(const std::optional<Toolkit> &Cuda) {
    const HostHeaders Host = Cuda ? Cuda->Host : HostHeaders::find();
    if (!Host.Found)
      broken("c++", "cannot find the headers of the C++ library",
             headerRemedy());
    else
      found("c++", Host.Gcc.empty() ? "the system's headers"
                                    : "headers in " + Host.Gcc);
    return Host.Found;
  }

  std::optional<Toolkit> examineToolkit() {
    Expected<Toolkit> Cuda = findToolkit(Given, Commands.compiler());
    if (!Cuda) {
      const std::string Cause = toString(Cuda.takeError());
      if (Given.CudaPath.empty())
        broken("toolkit", "none is found, and CUDA_PATH names none",
               headerRemedy());
      else
        broken("toolkit", Cause, "Name another folder, or none.");
      return std::nullopt;
    }
    std::string Text =
        formatv("CUDA {0}.{1} in {2}", Cuda->Major, Cuda->Minor, Cuda->Root);
    if (Cuda->Major < OldestToolkit || Cuda->Major > NewestToolkit)
      lacking("toolkit", Text + ", which is not supported",
              formatv("Set CUDA_PATH to a toolkit of version {0} to {1}.",
                      OldestToolkit, NewestToolkit));
    else
      found("toolkit", Text);
    return *Cuda;
  }

  void tryToolkit(const Toolkit &Cuda) {
    SmallString<128> File;
    if (std::error_code Failure =
            sys::fs::createTemporaryFile("cuda-tidy-doctor", "cu", File))
      return broken("parse",
                    "cannot create a temporary file: " + Failure.message(),
                    "Set TMPDIR to a folder that you can write to.");
    FileRemover Remover(File);
    if (Error Failure = writeFile(File, TrialSource))
      return broken("parse", toString(std::move(Failure)),
                    "Set TMPDIR to a folder with free space.");
    tryParse(Cuda, realPath(File));
    tryNvcc(Cuda, File);
  }

  void tryParse(const Toolkit &Cuda, const std::string &File) {
    Linter Trial(Given, {.Cuda = Cuda, .Units = {{.File = File}}});
    Trial.lint();
    const std::vector<std::string> &Causes = Trial.results().front().Causes;
    if (Causes.empty())
      return found("parse", "Clang reads a trial kernel with this toolkit");
    broken("parse", Causes.front(),
           "Install the toolkit's cudart and CCCL headers, and a g++ that it "
           "supports.");
  }

  static void tryNvcc(const Toolkit &Cuda, StringRef File) {
    if (Cuda.Nvcc.empty())
      return lacking("nvcc", "not in " + joinPath(Cuda.Root, "bin"),
                     "Only 'validate' needs it. Set CUDA_PATH to a full "
                     "toolkit.");
    ProgramOutput Compiled =
        capture({Cuda.Nvcc, "-ptx", File, "-o", "/dev/null"});
    if (Compiled.Succeeded)
      return found("nvcc", Cuda.Nvcc + " compiles a trial kernel");
    lacking("nvcc", Cuda.Nvcc + " fails: " + firstLine(Compiled.Text),
            "Only 'validate' needs it. Install a g++ that it supports, or name "
            "one in NVCC_CCBIN.");
  }

  static void examineGpu() {
    StringRef Remedy = "Only running 'validate' needs one. 'validate --bundle "
                       "DIR' writes DIR/run for another machine.";
    ErrorOr<std::string> Program = sys::findProgramByName("nvidia-smi");
    if (!Program)
      return lacking("gpu", "none: NVIDIA's driver is not installed", Remedy);
    ProgramOutput Listed =
        capture({*Program, "--query-gpu=name,compute_cap,driver_version",
                 "--format=csv,noheader"});
    if (!Listed.Succeeded || Listed.Text.empty())
      return lacking("gpu", "none: " + firstLine(Listed.Text), Remedy);
    for (StringRef Line : split(Listed.Text, '\n')) {
      auto [Device, Driver] = Line.rsplit(", ");
      auto [Name, Capability] = Device.rsplit(", ");
      auto [Major, Minor] = Capability.split('.');
      found("gpu", Name + " (sm_" + Major + Minor + "), driver " + Driver);
    }
  }

  static void examineCompanion(StringRef Topic, StringRef FromProgram,
                               StringRef Remedy) {
    std::string Path = absolutePath(
        FromProgram,
        sys::path::parent_path(sys::fs::getMainExecutable(nullptr, nullptr)));
    if (sys::fs::exists(Path))
      return found(Topic, Path);
    lacking(Topic, "not at " + Path, Remedy);
  }

  Settings Given;
  bool Installs;
  Database Commands;
  bool CanLint = true;
};

} // namespace

ExitStatus runDoctor(CommandArguments Arguments) {
  cl::opt<std::string> Path(cl::Positional, cl::desc("[PATH]"), cl::init("."));
  cl::opt<std::string> BuildPath(
      "p", cl::value_desc("BUILD"),
      cl::desc("compile_commands.json or its folder (default: searched for)"));
  cl::opt<std::string> CudaPath("cuda-path", cl::value_desc("DIR"),
                                cl::desc("The CUDA Toolkit's folder"));
  cl::opt<bool> Install(
      "install", cl::desc("Get the CUDA and C++ headers that are missing"));
  if (Error Failure =
          parseOptions(Arguments, "Says what cuda-tidy finds on this machine "
                                  "and in the project at PATH, and\nhow to "
                                  "mend what is missing.\n")
              .takeError())
    return fail(std::move(Failure));
  sys::fs::file_status Status;
  if (std::error_code Failure = sys::fs::status(Path, Status))
    return fail(
        createStringError("cannot read '" + Path + "': " + Failure.message()));
  std::string Real = realPath(Path);
  return Doctor({.BuildPath = BuildPath, .CudaPath = CudaPath}, Install)
      .examine(sys::fs::is_directory(Status) ? StringRef(Real)
                                             : sys::path::parent_path(Real));
}

} // namespace cudatidy
