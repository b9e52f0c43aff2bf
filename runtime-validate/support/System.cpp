#include "runtime-validate/support/System.h"
#include "runtime-validate/support/Text.h"
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

bool readAll(int Descriptor, std::string &Content) {
  char Chunk[1 << 16];
  while (true) {
    ssize_t Count = read(Descriptor, Chunk, sizeof Chunk);
    if (Count > 0)
      Content.append(Chunk, Count);
    else if (Count == 0 || errno != EINTR)
      return Count == 0;
  }
}

/// Runs between fork and exec, and returns only if that fails.
void becomeChild(char *const *Words, const ChildSetup &Setup) {
  if (Setup.OwnGroup) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  }
  if (Setup.Input >= 0)
    dup2(Setup.Input, STDIN_FILENO);
  if (Setup.Output >= 0) {
    dup2(Setup.Output, STDOUT_FILENO);
    dup2(Setup.Output, STDERR_FILENO);
  }
  if (Setup.Folder.empty() || chdir(Setup.Folder.c_str()) == 0)
    execvp(Words[0], Words);
}

} // namespace

Failure systemFailure(const std::string &Action, const std::string &Path) {
  return {"cannot " + Action + " '" + Path + "': " + std::strerror(errno)};
}

Result<std::string> readFile(const std::string &Path) {
  int Descriptor = open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  std::string Content;
  bool Whole = Descriptor >= 0 && readAll(Descriptor, Content);
  Failure Reason = systemFailure("read", Path);
  if (Descriptor >= 0)
    close(Descriptor);
  if (!Whole)
    return Reason;
  return Content;
}

bool writeAll(int Descriptor, std::string_view Content) {
  while (!Content.empty()) {
    ssize_t Count = write(Descriptor, Content.data(), Content.size());
    if (Count < 0 && errno != EINTR)
      return false;
    Content.remove_prefix(Count < 0 ? 0 : Count);
  }
  return true;
}

Status writeFile(const std::string &Path, std::string_view Content) {
  std::error_code Ignored;
  std::filesystem::create_directories(std::filesystem::path(Path).parent_path(),
                                      Ignored);
  // Renaming would replace a device such as /dev/stdout, not write to it.
  bool InPlace = std::filesystem::is_other(Path, Ignored) ||
                 std::filesystem::is_symlink(Path, Ignored);
  std::string Draft = InPlace ? Path : Path + format(".%d.tmp", getpid());
  int Descriptor =
      open(Draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (Descriptor < 0)
    return systemFailure("write", Path);
  bool Written = writeAll(Descriptor, Content);
  if (close(Descriptor) == 0 && Written &&
      (InPlace || rename(Draft.c_str(), Path.c_str()) == 0))
    return Success;
  Failure Reason = systemFailure("write", Path);
  if (!InPlace)
    unlink(Draft.c_str());
  return Reason;
}

std::string absolutePath(const std::string &Path) {
  std::error_code Ignored;
  return std::filesystem::absolute(Path, Ignored).string();
}

std::optional<std::string> findInPath(const std::string &Program) {
  const char *Path = std::getenv("PATH");
  for (std::string Candidate : split(Path ? Path : "", ':')) {
    Candidate += "/" + Program;
    if (access(Candidate.c_str(), X_OK) == 0)
      return absolutePath(Candidate);
  }
  return std::nullopt;
}

double secondsNow() {
  auto Now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double>(Now).count();
}

Result<pid_t> startProcess(const Command &Words, const ChildSetup &Setup) {
  std::vector<char *> Pointers;
  for (const std::string &Word : Words)
    Pointers.push_back(const_cast<char *>(Word.c_str()));
  Pointers.push_back(nullptr);

  // A successful exec closes this pipe; a failed one sends its errno.
  int Report[2];
  if (pipe2(Report, O_CLOEXEC) != 0)
    return systemFailure("run", Words[0]);
  pid_t Child = fork();
  if (Child == 0) {
    becomeChild(Pointers.data(), Setup);
    char Error = static_cast<char>(errno);
    writeAll(Report[1], {&Error, 1});
    _exit(127);
  }
  std::string Error = Child < 0 ? std::string(1, static_cast<char>(errno)) : "";
  close(Report[1]);
  readAll(Report[0], Error);
  close(Report[0]);
  if (Error.empty())
    return Child;
  if (Child > 0)
    waitForProcess(Child);
  errno = static_cast<unsigned char>(Error[0]);
  return systemFailure("run", Words[0]);
}

int waitForProcess(pid_t Child) {
  int State = 0;
  while (waitpid(Child, &State, 0) < 0 && errno == EINTR)
    ;
  return State;
}

ProcessOutput runProcess(const Command &Words, const std::string &Folder) {
  int Pipe[2];
  if (pipe2(Pipe, O_CLOEXEC) != 0)
    return {false, systemFailure("run", Words[0]).Message};
  ChildSetup Setup;
  Setup.Folder = Folder;
  Setup.Output = Pipe[1];
  Result<pid_t> Child = startProcess(Words, Setup);
  close(Pipe[1]);
  ProcessOutput Output{false, Child.message()};
  readAll(Pipe[0], Output.Text);
  close(Pipe[0]);
  Output.Succeeded = Child && waitForProcess(*Child) == 0;
  return Output;
}

} // namespace cudatidy::runtime
