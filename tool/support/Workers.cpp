#include "tool/support/Workers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <new>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace cudatidy {
namespace {

constexpr int OutOfMemoryStatus = 77;
constexpr int OutOfStackStatus = 78;

struct Worker {
  size_t Task;
  pid_t Process;
  int Pipe;
  std::string Output;
};

[[noreturn]] void exitOutOfMemory() { ::_exit(OutOfMemoryStatus); }

/// Tells a fault at the end of the stack from any other, which goes on to end
/// the process.
void watchStack() {
  constexpr uintptr_t Margin = 1 << 20;
  static std::array<char, 1 << 16> SpareStack;
  static uintptr_t StackEnd;
  rlimit Size{};
  ::getrlimit(RLIMIT_STACK, &Size);
  StackEnd =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - Size.rlim_cur;
  stack_t Spare{.ss_sp = SpareStack.data(), .ss_size = SpareStack.size()};
  ::sigaltstack(&Spare, nullptr);
  struct sigaction OnFault{};
  OnFault.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  OnFault.sa_sigaction = [](int Signal, siginfo_t *Fault, void *) {
    if (AbsoluteDifference(reinterpret_cast<uintptr_t>(Fault->si_addr),
                           StackEnd) < Margin)
      ::_exit(OutOfStackStatus);
    ::raise(Signal);
  };
  ::sigaction(SIGSEGV, &OnFault, nullptr);
}

void lowerLimit(int Resource, rlim_t Value) {
  rlimit Limit{};
  ::getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min(Limit.rlim_cur, Value);
  ::setrlimit(Resource, &Limit);
}

void confine(const WorkerLimits &Limits) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  lowerLimit(RLIMIT_CORE, 0);
  if (Limits.MemoryMiB)
    lowerLimit(RLIMIT_DATA, rlim_t{Limits.MemoryMiB} << 20);
  std::set_new_handler(exitOutOfMemory);
  remove_bad_alloc_error_handler();
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitOutOfMemory(); });
  watchStack();
  std::signal(SIGALRM, SIG_DFL);
  ::alarm(Limits.Seconds);
}

Expected<Worker> start(size_t Task, const WorkerLimits &Limits,
                       function_ref<std::string(size_t)> Work) {
  std::array<int, 2> Ends{};
  if (::pipe2(Ends.data(), O_CLOEXEC) != 0)
    return createStringError("cannot start a worker: " + sys::StrError());
  outs().flush();
  pid_t Process = ::fork();
  if (Process == 0) {
    ::close(Ends[0]);
    confine(Limits);
    std::string Output = Work(Task);
    ::alarm(0);
    raw_fd_ostream(Ends[1], /*shouldClose=*/true) << Output;
    ::_exit(0);
  }
  std::string Cause = sys::StrError();
  ::close(Ends[1]);
  if (Process > 0)
    return Worker{Task, Process, Ends[0], {}};
  ::close(Ends[0]);
  return createStringError("cannot start a worker: " + Cause);
}

/// Returns false at the end of the output.
bool readSome(Worker &Running) {
  std::array<char, 65536> Chunk;
  ssize_t Size = sys::RetryAfterSignal(-1, ::read, Running.Pipe, Chunk.data(),
                                       Chunk.size());
  if (Size > 0)
    Running.Output.append(Chunk.data(), Size);
  return Size > 0;
}

Expected<std::string> finish(Worker &Ended, const WorkerLimits &Limits) {
  ::close(Ended.Pipe);
  int Status = 0;
  if (sys::RetryAfterSignal(-1, ::waitpid, Ended.Process, &Status, 0) < 0)
    return createStringError("lost a worker: " + sys::StrError());
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGALRM)
    return createStringError(
        formatv("it took more than {0} s (see --timeout)", Limits.Seconds));
  if (WIFSIGNALED(Status))
    return createStringError(
        formatv("the worker crashed ({0})", ::strsignal(WTERMSIG(Status))));
  if (WEXITSTATUS(Status) == OutOfMemoryStatus)
    return createStringError(
        formatv("it needs more memory than it may use (see --memory-limit, "
                "which is {0} MiB)",
                Limits.MemoryMiB));
  if (WEXITSTATUS(Status) == OutOfStackStatus)
    return createStringError(
        "it nests too deeply for the stack (see 'ulimit -s')");
  if (WEXITSTATUS(Status) != 0)
    return createStringError(
        formatv("the worker exited with status {0}", WEXITSTATUS(Status)));
  return std::move(Ended.Output);
}

} // namespace

size_t WorkerLimits::workerCount() const {
  return hardware_concurrency(Jobs).compute_thread_count();
}

void runInWorkers(size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done) {
  // If the parent of this program ignores it, exit statuses are lost.
  std::signal(SIGCHLD, SIG_DFL);
  scope_exit RestartClock([Left = ::alarm(0)] { ::alarm(Left); });
  size_t Jobs = Limits.workerCount();
  std::vector<Worker> Running;
  for (size_t Next = 0; Next < Count || !Running.empty();) {
    for (; Next < Count && Running.size() < Jobs; ++Next) {
      if (Expected<Worker> Started = start(Next, Limits, Work))
        Running.push_back(std::move(*Started));
      else
        Done(Next, Started.takeError());
    }
    std::vector<pollfd> Pipes;
    Pipes.reserve(Running.size());
    for (const Worker &Each : Running)
      Pipes.push_back({Each.Pipe, POLLIN, 0});
    if (Pipes.empty() || ::poll(Pipes.data(), Pipes.size(), -1) < 0)
      continue;
    for (size_t I = Pipes.size(); I-- > 0;) {
      if (!Pipes[I].revents || readSome(Running[I]))
        continue;
      Worker Ended = std::move(Running[I]);
      Running.erase(Running.begin() + I);
      Done(Ended.Task, finish(Ended, Limits));
    }
  }
}

Expected<std::string> runInWorker(const WorkerLimits &Limits,
                                  function_ref<std::string()> Work) {
  std::optional<Expected<std::string>> Result;
  runInWorkers(
      1, Limits, [&](size_t) { return Work(); },
      [&](size_t, Expected<std::string> Output) {
        Result.emplace(std::move(Output));
      });
  return std::move(*Result);
}

} // namespace cudatidy
