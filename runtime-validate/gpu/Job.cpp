#include "runtime-validate/gpu/Job.h"
#include "runtime-validate/gpu/Tasks.h"
#include <iostream>
#include <unistd.h>

namespace cudatidy::runtime {
namespace {

Reply describeDevice(Device &Gpu, const Job &Work) {
  Reply Answer;
  Answer.Device = Gpu.describe();
  if (!Work.Helpers.empty())
    Answer.Device->CopyGigabytesPerSecond = measureCopy(Gpu);
  return Answer;
}

Reply perform(Device &Gpu, const Job &Work) {
  if (!Work.Helpers.empty())
    Gpu.loadHelpers(Work.Helpers);
  switch (Work.Wanted) {
  case Task::Compare:
    return comparePrograms(Gpu, Work);
  case Task::Probe:
    return probeProgram(Gpu, Work);
  case Task::Sanitize:
    return sanitizeProgram(Gpu, Work);
  case Task::Time:
    return timePrograms(Gpu, Work);
  case Task::Describe:
    break;
  }
  return describeDevice(Gpu, Work);
}

} // namespace

void sendReply(const Reply &Answer) {
  // A kernel's printf may have left a line unfinished.
  std::fflush(stdout);
  writeAll(STDOUT_FILENO,
           "\n" + std::string(ReplyMark) + toJson(Answer).str() + "\n");
}

int serveJobs() {
  Device Gpu;
  for (std::string Line; std::getline(std::cin, Line);) {
    Result<Job> Work = fromJsonText<Job>(Line);
    if (!Work)
      Gpu.abandon("the worker cannot read its job: " + Work.message());
    sendReply(perform(Gpu, *Work));
  }
  return 0;
}

} // namespace cudatidy::runtime
