#include "runtime-validate/compile/Compiler.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> locateNvcc(const std::string &Preferred) {
  if (const char *Chosen = std::getenv("NVCC"); Chosen && *Chosen)
    return contains(Chosen, "/") ? absolutePath(Chosen) : Chosen;
  std::vector<std::string> Candidates = {Preferred,
                                         findInPath("nvcc").value_or("")};
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *Root = std::getenv(Variable))
      Candidates.push_back(std::string(Root) + "/bin/nvcc");
  Candidates.emplace_back("/usr/local/cuda/bin/nvcc");
  for (const std::string &Candidate : Candidates)
    if (access(Candidate.c_str(), X_OK) == 0)
      return absolutePath(Candidate);
  return std::nullopt;
}

/// nvcc hands its arguments to a shell. So it sees the user's paths only
/// through links with plain names, and the user's macros only in a file.
Result<Command> stageUnit(const std::string &Bundle, const CompileJob &Job) {
  std::error_code Error;
  fs::remove_all(Job.Folder, Error);
  fs::create_directories(Job.Folder, Error);
  unsigned Links = 0;
  auto Link = [&](const fs::path &Target) {
    std::string Name = "link" + std::to_string(Links++);
    if (!Error)
      fs::create_symlink(Bundle / Target, fs::path(Job.Folder) / Name, Error);
    return Name;
  };

  Command Words;
  std::string Text = Job.Source.Macros;
  for (const std::string &Source : Job.Source.Sources) {
    Text += "#include \"" + Link(Source) + "\"\n";
    Words.push_back("-Xcompiler=-iquote" +
                    Link(fs::path(Source).parent_path()));
  }
  for (const std::string &Folder : Job.Source.IncludeFolders)
    Words.push_back("-I" + Link(Folder));
  if (Error)
    return Failure{"cannot prepare '" + Job.Folder + "': " + Error.message()};
  if (Status Written =
          writeFile(Job.Folder + "/unit.cu", Text + Job.Source.Epilogue);
      !Written)
    return Written.failure();
  Words.insert(Words.end(), Job.Source.Flags.begin(), Job.Source.Flags.end());
  return Words;
}

/// The line that says why, with a link's name turned back into the file's.
std::string firstError(const std::string &Output, const std::string &Folder) {
  std::vector<std::string> Lines = split(Output, '\n');
  auto Found = std::find_if(Lines.begin(), Lines.end(), [](const auto &Line) {
    return contains(Line, "error") || contains(Line, "fatal");
  });
  if (Found == Lines.end())
    return Lines.empty() ? "nvcc failed" : Lines.back();
  size_t End = std::min(Found->find_first_of("(:/"), Found->size());
  std::error_code NoLink;
  fs::path Target =
      fs::read_symlink(Folder + "/" + Found->substr(0, End), NoLink);
  return NoLink ? *Found : Target.filename().string() + Found->substr(End);
}

Binary compileUnit(const Toolchain &Tools, const std::string &Bundle,
                   const CompileJob &Job) {
  Result<Command> Flags = stageUnit(Bundle, Job);
  if (!Flags)
    return {Flags.message()};
  // Code for `sm_90a` may use instructions that `sm_90` does not have.
  const std::vector<std::string> &Own = Job.Source.Architectures;
  bool Specific =
      std::count(Own.begin(), Own.end(), Job.Architecture + "a") > 0;
  Command Words = {Tools.Nvcc,
                   "-cubin",
                   "-arch=" + Job.Architecture + (Specific ? "a" : ""),
                   "-w",
                   "-Xptxas=-v",
                   "--keep",
                   "-o",
                   "unit.cubin",
                   "unit.cu"};
  Words.insert(Words.end(), Flags->begin(), Flags->end());
  ProcessOutput Output = runProcess(Words, Job.Folder);
  if (!Output.Succeeded)
    return {firstError(Output.Text, Job.Folder)};

  Binary Built{"", Job.Folder + "/unit.cubin", parsePtxasReport(Output.Text)};
  if (Result<std::string> Ptx = readFile(Job.Folder + "/unit.ptx"))
    addAccessWidths(*Ptx, Built.Kernels);
  return Built;
}

} // namespace

Result<Toolchain> Toolchain::find(const std::string &Preferred) {
  std::optional<std::string> Nvcc = locateNvcc(Preferred);
  if (!Nvcc)
    return Failure{"nvcc was not found; install the CUDA Toolkit, or set NVCC "
                   "to the compiler's path"};
  ProcessOutput Output = runProcess({*Nvcc, "--version"});
  size_t Start = Output.Text.find(", V");
  if (!Output.Succeeded || Start == std::string::npos)
    return Failure{"'" + *Nvcc + "' does not work as nvcc: " + Output.Text};
  Start += 3;
  return Toolchain{
      *Nvcc, Output.Text.substr(Start, Output.Text.find('\n', Start) - Start)};
}

std::string Toolchain::root() const {
  std::error_code Ignored;
  return fs::canonical(Nvcc, Ignored).parent_path().parent_path().string();
}

std::optional<std::string> Toolchain::program(const std::string &Name) const {
  std::string Beside = root() + "/bin/" + Name;
  return access(Beside.c_str(), X_OK) == 0 ? Beside : findInPath(Name);
}

const ResourceTable::value_type *Binary::find(const std::string &Symbol) const {
  auto Found = Kernels.find(Symbol);
  if (Found == Kernels.end())
    Found =
        std::find_if(Kernels.begin(), Kernels.end(), [&](const auto &Entry) {
          return sameKernel(Entry.first, Symbol);
        });
  return Found == Kernels.end() ? nullptr : &*Found;
}

std::vector<Binary> compileAll(const Toolchain &Tools,
                               const std::string &Bundle,
                               const std::vector<CompileJob> &Jobs) {
  std::vector<Binary> Built(Jobs.size());
  std::atomic<size_t> Next = 0;
  auto Work = [&] {
    for (size_t I = Next++; I < Jobs.size(); I = Next++)
      Built[I] = compileUnit(Tools, Bundle, Jobs[I]);
  };
  std::vector<std::thread> Threads(std::min<size_t>(
      Jobs.size(), std::max(std::thread::hardware_concurrency(), 1U)));
  for (std::thread &Thread : Threads)
    Thread = std::thread(Work);
  for (std::thread &Thread : Threads)
    Thread.join();
  return Built;
}

} // namespace cudatidy::runtime
