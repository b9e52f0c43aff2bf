#ifndef CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_WORKER_H
#define CUDA_TIDY_RUNTIME_VALIDATE_JUDGE_WORKER_H

#include "runtime-validate/gpu/Job.h"

namespace cudatidy::runtime {

/// Does jobs. Whatever goes wrong on the way comes back as a reply.
class Worker {
public:
  virtual ~Worker() = default;
  virtual Reply perform(const Job &Work) = 0;
};

/// Keeps a child that runs serveJobs(), and replaces it when it dies or hangs.
class WorkerProcess : public Worker {
public:
  WorkerProcess(Command Words, double TimeLimit)
      : Words(std::move(Words)), TimeLimit(TimeLimit) {}
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess() override { stop(); }

  Reply perform(const Job &Work) override;

private:
  enum class Read { Line, Closed, TimedOut };

  Status start();
  /// Returns the child's status.
  int stop();
  Read readLine(std::string &Line, double Deadline);
  Reply awaitReply();

  Command Words;
  double TimeLimit;
  pid_t Child = -1;
  int ToChild = -1;
  int FromChild = -1;
  std::string Unread;
};

} // namespace cudatidy::runtime

#endif
