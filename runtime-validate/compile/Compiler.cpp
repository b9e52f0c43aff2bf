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
  if (hasHostCompiler(Job.Source))
    Words.push_back("-ccbin=" + *Job.Source.HostCompiler);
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
  if (Job.Target.empty())
    return {};
  Result<Command> Flags = stageUnit(Bundle, Job);
  if (!Flags)
    return {Flags.message()};
  Command Words = {Tools.Nvcc, "-cubin", "-w",         "-Xptxas=-v",
                   "--keep",   "-o",     "unit.cubin", "unit.cu"};
  Words.insert(Words.end(), Job.Target.begin(), Job.Target.end());
  Words.insert(Words.end(), Flags->begin(), Flags->end());
  ProcessOutput Output = runProcess(Words, Job.Folder);
  if (!Output.Succeeded)
    return {firstError(Output.Text, Job.Folder)};

  Binary Built{"", Job.Folder + "/unit.cubin", parsePtxasReport(Output.Text)};
  if (Result<std::string> Ptx = readFile(Job.Folder + "/unit.ptx"))
    addAccessWidths(*Ptx, Built.Kernels);
  if (std::count(Flags->begin(), Flags->end(), "-rdc=true") > 0) {
    Command Link = {Tools.Nvcc, "-dlink",       "-cubin",
                    "-o",       "linked.cubin", "unit.cubin"};
    Link.insert(Link.end(), Job.Target.begin(), Job.Target.end());
    Built.Cubin = Job.Folder + "/linked.cubin";
    if (Output = runProcess(Link, Job.Folder); !Output.Succeeded)
      Built.LinkError = firstError(Output.Text, Job.Folder);
  }
  return Built;
}

int capabilityOf(const std::string &Architecture) {
  return static_cast<int>(
      parseInteger(plainArchitecture(Architecture).erase(0, 3)).value_or(0));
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
      *Nvcc, Output.Text.substr(Start, Output.Text.find('\n', Start) - Start),
      runProcess({*Nvcc, "--list-gpu-code"}).Text};
}

bool Toolchain::supports(const std::string &Architecture) const {
  return contains(KnownCode, plainArchitecture(Architecture) + "\n");
}

std::string plainArchitecture(const std::string &Name) {
  return Name.substr(0, Name.find_last_not_of("af") + 1);
}

Command targetFor(const Unit &Source, const std::string &Architecture,
                  const Toolchain &Tools, bool AsItRuns) {
  const std::vector<std::string> &Own = Source.Architectures;
  // Code for `sm_90a` may use instructions that `sm_90` does not have.
  for (const char *Suffix : {"a", "f", ""})
    if (std::count(Own.begin(), Own.end(), Architecture + Suffix) > 0)
      return {"-arch=" + Architecture + Suffix};
  const int Wanted = capabilityOf(Architecture);
  std::string Best;
  for (const std::string &Name : Own)
    if (const int Has = capabilityOf(Name);
        AsItRuns && Has < Wanted && Has > capabilityOf(Best) &&
        Tools.supports(Name) && Name.back() != 'a' &&
        (Name.back() != 'f' || Has / 10 == Wanted / 10))
      Best = Name;
  if (Best.empty())
    return {"-arch=" + Architecture};
  return {"-arch=compute" + Best.substr(2), "-code=" + Architecture};
}

bool hasHostCompiler(const Unit &Source) {
  return Source.HostCompiler &&
         (contains(*Source.HostCompiler, "/")
              ? access(Source.HostCompiler->c_str(), X_OK) == 0
              : findInPath(*Source.HostCompiler).has_value());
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
  // The jobs have the project's share of these. A host compiler is the
  // machine's.
  for (const char *Name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    if (const char *Flags = std::getenv(Name);
        Flags && !contains(Flags, "ccbin"))
      unsetenv(Name);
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
