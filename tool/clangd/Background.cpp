#include "tool/clangd/Background.h"

#include "tool/clangd/Transport.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

using namespace llvm;
using namespace std::chrono_literals;
using std::chrono::steady_clock;

namespace cudatidy {
namespace {

constexpr auto PollInterval = 10ms;
/// clangd is still at work on an edit when it is checked, and the next may
/// follow.
constexpr auto PauseAfterEdit = 300ms;

struct BackgroundRun {
  LintRequest Request;
  unsigned Ticket = 0;
  steady_clock::time_point Start = steady_clock::now() + PauseAfterEdit;
};

std::string failureText(std::string Cause) {
  return toText(encode(LintReply{.Failure = std::move(Cause)}));
}

/// Returns whether there is anything new to show.
bool deliver(const BackgroundRun &Ended, StringRef Text) {
  LintReply Reply;
  if (!decodeText(Text, Reply))
    Reply = {.Failure = "its process gave no result"};
  bool IsNews = false;
  OpenFile::with(Ended.Request.Source.File, [&](OpenFile &Open) {
    IsNews = Open.Ticket == Ended.Ticket &&
             Open.take(std::move(Reply), digest(Text));
  });
  return IsNews;
}

/// Its lock is taken under that of the open files, never the other way round.
class RequestQueue {
public:
  static RequestQueue &get() {
    static RequestQueue Queue;
    return Queue;
  }

  ~RequestQueue() {
    change([&] { Stopping = true; });
    Server.join();
  }

  /// Returns the ticket of its run.
  unsigned add(const LintRequest &Request) {
    withdraw(Request.Source.File);
    unsigned Ticket = 0;
    change([&] { Waiting.push_back({Request, Ticket = ++LastTicket}); });
    return Ticket;
  }

  void withdraw(StringRef File) {
    change([&] {
      std::erase_if(Waiting, [&](const BackgroundRun &Each) {
        return Each.Request.Source.File == File;
      });
      if (Running == File)
        Running.clear();
    });
  }

private:
  void change(function_ref<void()> Make) {
    std::scoped_lock Held(Lock);
    Make();
    Changed.notify_one();
  }

  std::optional<BackgroundRun> next() {
    std::unique_lock Held(Lock);
    Changed.wait(Held, [&] { return Stopping || !Waiting.empty(); });
    if (Stopping)
      return std::nullopt;
    BackgroundRun First = std::move(Waiting.front());
    Waiting.pop_front();
    Running = First.Request.Source.File;
    return First;
  }

  bool isWithdrawnBy(steady_clock::time_point Deadline) {
    std::unique_lock Held(Lock);
    return Changed.wait_until(Held, Deadline,
                              [&] { return Stopping || Running.empty(); });
  }

  /// False if it was ended because its request is withdrawn.
  bool await(const sys::ProcessInfo &Child) {
    while (sys::Wait(Child, /*SecondsToWait=*/0).Pid == 0) {
      if (isWithdrawnBy(steady_clock::now() + PollInterval)) {
        ::kill(Child.Pid, SIGKILL);
        sys::Wait(Child, /*SecondsToWait=*/std::nullopt);
        return false;
      }
    }
    return true;
  }

  /// The text of the reply.
  std::optional<std::string> run(LintRequest Request) {
    Request.Texts.merge(wholeTexts());
    SmallString<128> Path;
    if (std::error_code Failure =
            sys::fs::createTemporaryFile("cuda-tidy-request", "json", Path))
      return failureText("cannot create a temporary file: " +
                         Failure.message());
    FileRemover Remover(Path);
    if (Error Failure = writeFile(Path, toText(encode(Request))))
      return failureText(toString(std::move(Failure)));

    // That name holds even if the program is upgraded while it runs.
    std::string Cause;
    sys::ProcessInfo Child = sys::ExecuteNoWait(
        "/proc/self/exe", {"cuda-tidy-clangd", ServeRequestFlag, Path},
        /*Env=*/std::nullopt, {"", "", ""}, /*MemoryLimit=*/0, &Cause);
    if (Child.Pid == sys::ProcessInfo::InvalidPid)
      return failureText(Cause);
    if (!await(Child))
      return std::nullopt;
    return expectedToOptional(readFile(Path)).value_or("");
  }

  void serve() {
    while (const std::optional<BackgroundRun> Next = next()) {
      if (isWithdrawnBy(Next->Start))
        continue;
      if (const std::optional<std::string> Text = run(Next->Request);
          Text && deliver(*Next, *Text))
        triggerReparse();
    }
  }

  std::mutex Lock;
  std::condition_variable Changed;
  std::deque<BackgroundRun> Waiting;
  /// The file of the run that was begun last, unless that is withdrawn.
  std::string Running;
  unsigned LastTicket = 0;
  bool Stopping = false;
  std::thread Server{[this] { serve(); }};
};

void lintAgainIf(function_ref<bool(StringRef, const OpenFile &)> IsStale) {
  OpenFile::forEach([&](StringRef File, OpenFile &Open) {
    if (Open.Request && IsStale(File, Open) && bufferAt(File))
      lintInBackground(Open);
  });
}

} // namespace

void lintInBackground(OpenFile &Open) {
  Open.Ticket = RequestQueue::get().add(*Open.Request);
}

void stopLinting(StringRef File) {
  OpenFile::with(File, [&](OpenFile &Open) {
    if (!Open.Request)
      return;
    RequestQueue::get().withdraw(File);
    Open.Request.reset();
    Open.Ticket = 0;
    // If the edit is undone before clangd gets to it, it must still parse.
    ++Open.Revision;
  });
}

void lintReadersAgain(StringRef File) {
  lintAgainIf([&](StringRef Reader, const OpenFile &Open) {
    // What a run that has not ended reads is not known.
    return Reader != File &&
           (Open.Ticket != 0 || Open.Read.contains(File.str()));
  });
}

void lintOthersAgain(StringRef Saved) {
  lintAgainIf([&](StringRef File, const OpenFile &) { return File != Saved; });
}

} // namespace cudatidy
