// PROGRAM SIZES [CASE...]: runs the cases at each of the sizes, which commas
// part, in each layout. A run prints "run CASE SIZE LAYOUT OUTCOME HASH".
//
// The runs take place in a child process, and a new child goes on after one
// that has died. These variables change that:
//
//   REPAIR=1       The new child takes the next run, not the next case
//   ONE_PROCESS=1  There is no child, for the sake of a debugger or a sanitizer
//   TURNS=FILE     Programs that lock this file use the GPU one at a time

#include "cases.h"

#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cases {
namespace {

constexpr int Layouts = 4;
constexpr int MostSizes = 64;
constexpr unsigned SecondsPerRun = 60;
/// The exit status after a fault, also the sanitizers'.
constexpr int FaultStatus = 97;

struct Run {
  const Case *Subject;
  int Size, Layout;
};

struct RunState {
  int Layout;
  uint64_t Hash, Random;
  bool HasExpected, IsWrong, IsRefused;
  int ArrayCount;
} Current;

Case *First, **Last = &First;

#ifdef __CUDACC__

// A GPU lets a small overrun pass, so there it has to show in the hash.
constexpr size_t Padding = 256;

// cudaMalloc and cudaFree would take most of the time.
constexpr size_t ArenaBytes = 16 << 20;
char *Arena;
size_t ArenaUsed;

void start() {
  if (cudaMalloc(reinterpret_cast<void **>(&Arena), ArenaBytes) != cudaSuccess)
    _exit(FaultStatus);
  if (const char *Turns = getenv("TURNS"))
    flock(open(Turns, O_CREAT | O_RDWR, 0600), LOCK_EX);
}

/// May raise `Bytes`.
void *reserve(size_t &Bytes) {
  Bytes = (Bytes + Padding - 1) / Padding * Padding;
  ArenaUsed += Bytes;
  return ArenaUsed > ArenaBytes ? nullptr : Arena + ArenaUsed - Bytes;
}

void recordAndFree() {
  static char Copy[ArenaBytes];
  cudaMemcpy(Copy, Arena, ArenaUsed, cudaMemcpyDeviceToHost);
  // Two programs whose launches fail must not count as equal.
  if (cudaGetLastError() != cudaSuccess)
    _exit(FaultStatus);
  recordBytes(Copy, ArenaUsed);
  ArenaUsed = 0;
}

#else

constexpr size_t Padding = 0;

void start() {}

void *reserve(size_t Bytes) {
  void *Start = nullptr;
  cudaMalloc(&Start, Bytes);
  return Start;
}

void recordAndFree() {
  record(cudaGetLastError());
  freeAllMemory();
}

#endif

double nextRandom() {
  Current.Random = Current.Random * 6364136223846793005u + 1442695040888963407u;
  return double(Current.Random >> 11) / double(uint64_t(1) << 53);
}

/// By how many elements the next array starts after an aligned address.
int nextShift() {
  const int Number = Current.ArrayCount;
  const int Shifts[Layouts] = {0, 1, Number % 2, (Number + 2) % 4};
  return Shifts[Current.Layout];
}

void print(const Run &What, const char *Outcome, uint64_t Hash) {
  printf("run %s %d %d %s %016llx\n", What.Subject->Name, What.Size,
         What.Layout, Outcome, (unsigned long long)Hash);
  fflush(stdout);
}

void perform(const Run &What) {
  Current = RunState();
  Current.Layout = What.Layout;
  Current.Random = What.Size;
  alarm(SecondsPerRun);
  try {
    What.Subject->Body(What.Size, What.Layout);
  } catch (...) {
    refused();
  }
  recordAndFree();
  const char *Checked = Current.IsWrong ? "wrong" : "right";
  print(What,
        Current.IsRefused     ? "refused"
        : Current.HasExpected ? Checked
                              : "done",
        Current.Hash);
}

bool isNamed(const Case &Subject, char **Names) {
  for (char **Name = Names; *Name; ++Name)
    if (strcmp(*Name, Subject.Name) == 0)
      return true;
  return !*Names;
}

/// The runs to make. The last has no subject.
Run *planRuns(char *SizeList, char **Names) {
  int Sizes[MostSizes], SizeCount = 0, CaseCount = 0;
  for (char *Size = strtok(SizeList, ","); Size && SizeCount < MostSizes;
       Size = strtok(nullptr, ","))
    Sizes[SizeCount++] = atoi(Size);
  for (const Case *Subject = First; Subject; Subject = Subject->Next)
    ++CaseCount;
  Run *Runs = new Run[CaseCount * SizeCount * Layouts + 1](), *Next = Runs;
  for (const Case *Subject = First; Subject; Subject = Subject->Next)
    for (int I = 0; I < SizeCount * Layouts && isNamed(*Subject, Names); ++I)
      *Next++ = {Subject, Sizes[I / Layouts], I % Layouts};
  return Runs;
}

/// A failed assertion and an exit are a program's ways of saying no.
bool isRefusal(int Status) {
  if (WIFSIGNALED(Status))
    return WTERMSIG(Status) == SIGABRT;
  return WEXITSTATUS(Status) != 0 && WEXITSTATUS(Status) != FaultStatus;
}

} // namespace

Case::Case(const char *Name, void (*Body)(int, int))
    : Name(Name), Body(Body), Next(nullptr) {
  *Last = this;
  Last = &Next;
}

void *allocate(size_t Count, size_t ElementBytes, Filler Fill, int Limit) {
  const size_t Lead = Padding + nextShift() * ElementBytes;
  size_t Bytes = Lead + Count * ElementBytes + Padding;
  void *Start = reserve(Bytes);
  if (!Start)
    _exit(FaultStatus);
  ++Current.ArrayCount;
  char *Values = static_cast<char *>(calloc(Bytes, 1));
  for (size_t I = 0; Fill && I < Count; ++I)
    Fill(Values + Lead + I * ElementBytes, nextRandom(), Limit);
  cudaMemcpy(Start, Values, Bytes, cudaMemcpyHostToDevice);
  free(Values);
  return static_cast<char *>(Start) + Lead;
}

void recordBytes(const void *Bytes, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    Current.Hash =
        (Current.Hash + static_cast<const unsigned char *>(Bytes)[I] + 1) *
        1099511628211u;
}

void expect(bool Holds) {
  Current.HasExpected = true;
  Current.IsWrong |= !Holds;
}

void refused() { Current.IsRefused = true; }

} // namespace cases

int main(int Count, char **Arguments) {
  using namespace cases;
  if (Count < 2)
    return 2;
  // The children share this, so that the parent knows where one has died.
  const Run *volatile &Next = *static_cast<const Run **>(
      mmap(nullptr, sizeof(Run *), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Next = planRuns(Arguments[1], Arguments + 2);
  while (Next->Subject) {
    if (getenv("ONE_PROCESS") || fork() == 0) {
      start();
      for (; Next->Subject; Next = Next + 1)
        perform(*Next);
      exit(0);
    }
    int Status;
    if (wait(&Status) < 0)
      return 2;
    const Run Died = *Next;
    if (!Died.Subject)
      break;
    print(Died, isRefusal(Status) ? "refused" : "fault", 0);
    do
      Next = Next + 1;
    while (!getenv("REPAIR") && Next->Subject == Died.Subject);
  }
}
