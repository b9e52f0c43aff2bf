#include "tool/clangd/Background.h"

#include "tool/clangd/OpenFile.h"
#include "tool/clangd/ReparseTrigger.h"
#include "tool/cli/CommandLine.h"
#include "tool/lint/Linter.h"
#include "tool/lint/Stored.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <thread>

using namespace llvm;
using namespace std::chrono_literals;

namespace cudatidy {

template <> struct Fields<LintRequest> {
  static void visit(auto &Record, auto Field) {
    Field("unit", Record.Source);
    Field("toolkit", Record.ToolkitRoot);
    Field("text", Record.Text);
  }
};

namespace {

constexpr auto PollInterval = 10ms;
/// Where cores are few, the parse of the next edit comes first.
constexpr int Niceness = 10;

class RequestQueue {
public:
  ~RequestQueue() {
    change([&] { Stopping = true; });
    Server.join();
  }

  void add(LintRequest Request) {
    change([&] {
      std::string File = Request.Source.File;
      Waiting[File] = std::move(Request);
    });
  }

private:
  void change(function_ref<void()> Make) {
    std::scoped_lock Held(Lock);
    Make();
    Changed.notify_one();
  }

  std::optional<LintRequest> next() {
    std::unique_lock Held(Lock);
    Changed.wait(Held, [&] { return Stopping || !Waiting.empty(); });
    if (Stopping)
      return std::nullopt;
    return std::move(Waiting.extract(Waiting.begin()).mapped());
  }

  /// Waits a moment for that.
  bool becomesStale(const LintRequest &Request) {
    std::unique_lock Held(Lock);
    return Changed.wait_for(Held, PollInterval, [&] {
      return Stopping || Waiting.contains(Request.Source.File);
    });
  }

  /// False if it was ended because \p Request is stale.
  bool await(const sys::ProcessInfo &Child, const LintRequest &Request) {
    while (sys::Wait(Child, /*SecondsToWait=*/0).Pid == 0) {
      if (becomesStale(Request)) {
        ::kill(Child.Pid, SIGKILL);
        sys::Wait(Child, /*SecondsToWait=*/std::nullopt);
        return false;
      }
    }
    return true;
  }

  std::optional<UnitResult> run(const LintRequest &Request) {
    SmallString<128> Path;
    if (std::error_code Failure =
            sys::fs::createTemporaryFile("cuda-tidy-request", "json", Path))
      return UnitResult::skipped("cannot create a temporary file: " +
                                 Failure.message());
    FileRemover Remover(Path);
    if (Error Failure = writeFile(Path, toText(encode(Request))))
      return UnitResult::skipped(toString(std::move(Failure)));

    // That name holds even if the program is upgraded while it runs.
    std::string Cause;
    sys::ProcessInfo Child = sys::ExecuteNoWait(
        "/proc/self/exe", {"cuda-tidy-clangd", ServeRequestFlag, Path},
        /*Env=*/std::nullopt, {"", "", ""}, /*MemoryLimit=*/0, &Cause);
    if (Child.Pid == sys::ProcessInfo::InvalidPid)
      return UnitResult::skipped(Cause);
    if (!await(Child, Request))
      return std::nullopt;
    UnitResult Result;
    if (!decodeText(expectedToOptional(readFile(Path)).value_or(""), Result))
      return UnitResult::skipped("its process gave no result");
    return Result;
  }

  static void deliver(const LintRequest &Request, UnitResult Result) {
    OpenFile::with(Request.Source.File, [&](OpenFile &Open) {
      if (Open.Text != Request.Text)
        return;
      Open.IsLinked = Result.IsLinked;
      Open.Probed = Request.Probed.value_or("");
      if (Request.Probed && !Result.IsLinked)
        return;
      Open.Findings = atEntryPoints(std::move(Result.Findings));
      Open.Failure =
          Result.Covered == Coverage::Skipped ? join(Result.Causes, "; ") : "";
      Open.HasNews = true;
      ++Open.Revision;
      triggerReparse();
    });
  }

  void serve() {
    while (std::optional<LintRequest> Request = next())
      if (std::optional<UnitResult> Result = run(*Request))
        deliver(*Request, std::move(*Result));
  }

  std::mutex Lock;
  std::condition_variable Changed;
  std::map<std::string, LintRequest> Waiting;
  bool Stopping = false;
  std::thread Server{[this] { serve(); }};
};

UnitResult lintText(const LintRequest &Request) {
  Expected<Toolkit> Cuda = Toolkit::at(Request.ToolkitRoot);
  if (!Cuda)
    return UnitResult::skipped(toString(Cuda.takeError()));
  Linter Alone({.CacheDirectory = defaultCacheDirectory()},
               {.Cuda = *Cuda, .Units = {Request.Source}});
  return Alone
      .relint({UnitResult()}, &Alone.units().front(),
              {{Request.Source.File, Request.Text}})
      .front();
}

} // namespace

void lintInBackground(LintRequest Request) {
  static RequestQueue Queue;
  Queue.add(std::move(Request));
}

int serveRequest(StringRef Path) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setpriority(PRIO_PROCESS, /*who=*/0, Niceness);
  LintRequest Request;
  if (!decodeText(expectedToOptional(readFile(Path)).value_or(""), Request))
    return 1;
  return errorToBool(writeFile(Path, toText(encode(lintText(Request)))));
}

} // namespace cudatidy
