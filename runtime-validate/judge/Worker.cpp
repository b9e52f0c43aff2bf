#include "runtime-validate/judge/Worker.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

/// Starting a context can take long on a busy machine, and is nobody's fault.
constexpr double SetupSeconds = 120;
constexpr std::string_view SanitizerMark = "========= Invalid ";

std::string describeDeath(int State) {
  return WIFSIGNALED(State)
             ? format("the process crashed (%s)", strsignal(WTERMSIG(State)))
             : format("the process exited with status %d", WEXITSTATUS(State));
}

} // namespace

Status WorkerProcess::start() {
  // Unlike a pipe, a socket can be written to without the risk of SIGPIPE.
  int Input[2];
  int Output[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Input) != 0 ||
      pipe2(Output, O_CLOEXEC) != 0)
    return systemFailure("run", Words[0]);
  Result<pid_t> Started =
      startProcess(Words, {"", Input[0], Output[1], /*OwnGroup=*/true});
  close(Input[0]);
  close(Output[1]);
  ToChild = Input[1];
  FromChild = Output[0];
  if (!Started) {
    stop();
    return Started.failure();
  }
  Child = *Started;
  return Success;
}

int WorkerProcess::stop() {
  int State = 0;
  if (Child > 0) {
    kill(-Child, SIGKILL);
    State = waitForProcess(Child);
  }
  if (ToChild >= 0) {
    close(ToChild);
    close(FromChild);
  }
  Child = ToChild = FromChild = -1;
  Unread.clear();
  return State;
}

WorkerProcess::Read WorkerProcess::readLine(std::string &Line,
                                            double Deadline) {
  while (Unread.find('\n') == std::string::npos) {
    double Left = std::min(Deadline - secondsNow(), SetupSeconds);
    if (Left <= 0)
      return Read::TimedOut;
    pollfd Wanted{FromChild, POLLIN, 0};
    if (poll(&Wanted, 1, static_cast<int>(1e3 * Left) + 1) <= 0)
      continue;
    char Chunk[4096];
    ssize_t Count = read(FromChild, Chunk, sizeof Chunk);
    if (Count > 0)
      Unread.append(Chunk, Count);
    else if (Count == 0 || errno != EINTR)
      return Read::Closed;
  }
  size_t End = Unread.find('\n');
  Line = Unread.substr(0, End);
  Unread.erase(0, End + 1);
  return Read::Line;
}

Reply WorkerProcess::awaitReply() {
  Outcome Blamed = Outcome::NotRun;
  double Limit = std::max(TimeLimit, SetupSeconds);
  double Deadline = secondsNow() + Limit;
  std::string Line, Sanitizer;
  while (true) {
    if (Read Got = readLine(Line, Deadline); Got != Read::Line) {
      int State = stop();
      if (Got == Read::TimedOut) {
        Reply Late =
            Reply::of(Blamed, format("still running after %g s", Limit));
        Late.TimedOut = true;
        return Late;
      }

      return Reply::of(Blamed,
                       Sanitizer.empty() ? describeDeath(State) : Sanitizer);
    }
    std::string_view Rest = Line;
    if (Sanitizer.empty() && consumePrefix(Rest, SanitizerMark))
      Sanitizer = "compute-sanitizer: invalid " + std::string(Rest);
    if (!consumePrefix(Rest, ReplyMark))
      continue;
    Result<Reply> Answer = fromJsonText<Reply>(Rest);
    if (!Answer)
      continue;
    if (Answer->Final) {
      if (Answer->Spent)
        stop();
      if (Answer->Spent && !Sanitizer.empty())
        Answer->Detail = Sanitizer;
      return *Answer;
    }
    Blamed = Answer->Found;
    Limit = std::max(TimeLimit, Blamed == Outcome::NotRun ? SetupSeconds : 0);
    Deadline = secondsNow() + Limit;
  }
}

Reply WorkerProcess::perform(const Job &Work) {
  if (Child < 0)
    if (Status Started = start(); !Started)
      return Reply::of(Outcome::NotRun, Started.message());
  std::string Line = toJson(Work).str() + "\n";
  // If the child is gone, its last words are still to be read.
  for (size_t Sent = 0; Sent < Line.size();) {
    ssize_t Count =
        send(ToChild, &Line[Sent], Line.size() - Sent, MSG_NOSIGNAL);
    if (Count < 0 && errno != EINTR)
      break;
    Sent += std::max<ssize_t>(Count, 0);
  }
  return awaitReply();
}

} // namespace cudatidy::runtime
