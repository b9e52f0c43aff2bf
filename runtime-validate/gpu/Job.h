// A device fault poisons the process in which it happens, so all GPU work is
// done by a worker process. It reads one Job per line of its input. It answers
// each with Replies, the last of them final.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_JOB_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_JOB_H

#include "runtime-validate/format/Results.h"

namespace cudatidy::runtime {

enum class Task {
  Describe, ///< Names the device, and with `Helpers` measures a copy.
  Compare,  ///< The two programs, on the same input.
  Probe,    ///< Runs one program, and checks the memory around its buffers.
  Sanitize, ///< Runs one program on buffers with nothing around them.
  Time,
};
inline EnumNames enumNames(Task) {
  return {"describe", "compare", "probe", "sanitize", "time"};
}

struct Program {
  std::string Cubin;
  std::string Symbol;
  KernelCall Call;
  bool IsOriginal = false;

  template <typename Visitor> void fields(Visitor Field) {
    Field("cubin", Cubin);
    Field("symbol", Symbol);
    Field("call", Call);
    Field("original", IsOriginal);
  }
};

struct Job {
  Task Wanted = Task::Describe;
  /// The compiled Kernels.cu.
  std::string Helpers;
  std::string RecordingPath;
  std::vector<Buffer> Buffers;
  std::vector<Program> Programs;
  bool MayRound = false;
  bool Unordered = false;
  bool ColdCache = true;

  template <typename Visitor> void fields(Visitor Field) {
    Field("task", Wanted);
    Field("helpers", Helpers);
    Field("recording", RecordingPath);
    Field("buffers", Buffers);
    Field("programs", Programs);
    Field("may_round", MayRound);
    Field("unordered", Unordered);
    Field("cold", ColdCache);
  }
};

struct Reply {
  /// If not, `Found` is what it will mean should the worker die or hang now.
  bool Final = true;
  /// The worker exits after this reply.
  bool Spent = false;
  /// It gave no reply in time. Not sent.
  bool TimedOut = false;
  Outcome Found = Outcome::Equal;
  std::string Detail;
  /// The original changed some memory, so the comparison had something to see.
  bool Wrote = false;
  /// How long the original took, by the host's clock.
  double LaunchSeconds = 0;
  std::optional<DeviceInfo> Device;
  std::optional<Speedup> Measured;

  static Reply of(Outcome Found, std::string Detail = "") {
    Reply Answer;
    Answer.Found = Found;
    Answer.Detail = std::move(Detail);
    return Answer;
  }

  template <typename Visitor> void fields(Visitor Field) {
    Field("final", Final);
    Field("spent", Spent);
    Field("outcome", Found);
    Field("detail", Detail);
    Field("wrote", Wrote);
    Field("launch_seconds", LaunchSeconds);
    Field("device", Device);
    Field("measured", Measured);
  }
};

/// Starts a reply's line, since kernels and the sanitizer print as well.
inline constexpr std::string_view ReplyMark = "@cuda-tidy ";

void sendReply(const Reply &Answer);

/// The argument with which a program starts a copy of itself as a worker.
inline constexpr const char *WorkerFlag = "--internal-worker";

/// The worker's main loop.
int serveJobs();

} // namespace cudatidy::runtime

#endif
