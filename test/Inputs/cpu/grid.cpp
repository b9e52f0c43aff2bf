#include "grid.h"

#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace cpu {

Moment Now;

namespace {

constexpr unsigned MostThreads = 1024, Lanes = 32;
constexpr size_t StackBytes = 128 << 10;

/// A stack, and the place at which it was left.
struct Fiber {
  void *Registers[5];
  const void *Stack;
  size_t Bytes;
  Fiber *NextIdle;
};

enum class State { Ready, AtWarpBarrier, AtBlockBarrier, Ended };

struct Thread {
  State Is;
  Fiber *Runs;
  unsigned Mask;
  uint64_t Offered;
};

Thread Threads[MostThreads];
unsigned ThreadCount, WarpBarriers[MostThreads / Lanes], Launches;
Fiber Scheduler, *Idle;
const char *KernelName;
void (*Kernel)(void *);
void *KernelArgument, *Shared;

// swapcontext would make a system call for each switch.
[[noreturn, gnu::noinline]] void jump(Fiber &To) {
  __builtin_longjmp(To.Registers, 1);
}

[[gnu::noinline]] void switchTo(Fiber &To, Fiber &From) {
  __sanitizer_start_switch_fiber(nullptr, To.Stack, To.Bytes);
  if (!__builtin_setjmp(From.Registers))
    jump(To);
  __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
}

void waitAt(State For) {
  Threads[Now.Thread].Is = For;
  switchTo(Scheduler, *Threads[Now.Thread].Runs);
}

void serveThreads() {
  __sanitizer_finish_switch_fiber(nullptr, &Scheduler.Stack, &Scheduler.Bytes);
  for (;;) {
    Kernel(KernelArgument);
    Fiber *Mine = Threads[Now.Thread].Runs;
    Mine->NextIdle = Idle;
    Idle = Mine;
    waitAt(State::Ended);
  }
}

[[gnu::noinline]] void startOnNewFiber(Thread &Subject) {
  void *Stack = mmap(nullptr, StackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Subject.Runs = new Fiber{{}, Stack, StackBytes, nullptr};
  ucontext_t Context;
  getcontext(&Context);
  Context.uc_stack = {Stack, 0, StackBytes};
  makecontext(&Context, serveThreads, 0);
  __sanitizer_start_switch_fiber(nullptr, Stack, StackBytes);
  if (!__builtin_setjmp(Scheduler.Registers))
    setcontext(&Context);
  __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
}

void resume(unsigned Rank) {
  threadIdx = {Rank % blockDim.x, Rank / blockDim.x % blockDim.y,
               Rank / blockDim.x / blockDim.y};
  Now.Thread = Rank;
  Now.WarpBarriers = WarpBarriers[Rank / Lanes];
  Thread &Subject = Threads[Rank];
  if (!Subject.Runs && !Idle)
    return startOnNewFiber(Subject);
  if (!Subject.Runs) {
    Subject.Runs = Idle;
    Idle = Idle->NextIdle;
  }
  switchTo(*Subject.Runs, Scheduler);
}

/// The lanes of the warp of `Rank` that are in this state.
unsigned lanesIn(State Wanted, unsigned Rank) {
  unsigned Found = 0;
  for (unsigned Lane = 0, First = Rank / Lanes * Lanes; Lane < Lanes; ++Lane) {
    const bool Exists = First + Lane < ThreadCount;
    if ((Exists ? Threads[First + Lane].Is : State::Ended) == Wanted)
      Found |= 1u << Lane;
  }
  return Found;
}

bool releaseWarps() {
  bool Released = false;
  for (unsigned Rank = 0; Rank < ThreadCount; ++Rank) {
    if (Threads[Rank].Is != State::AtWarpBarrier)
      continue;
    const unsigned Wanted = Threads[Rank].Mask & ~lanesIn(State::Ended, Rank);
    if (Wanted & ~lanesIn(State::AtWarpBarrier, Rank))
      continue;
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      if (Wanted >> Lane & 1)
        Threads[Rank / Lanes * Lanes + Lane].Is = State::Ready;
    ++WarpBarriers[Rank / Lanes];
    Released = Released || Wanted;
  }
  return Released;
}

bool releaseBlock() {
  bool Released = false;
  for (unsigned Rank = 0; Rank < ThreadCount; ++Rank) {
    if (Threads[Rank].Is == State::AtWarpBarrier)
      fault("a warp waits for a thread that never comes");
    if (Threads[Rank].Is == State::AtBlockBarrier) {
      Threads[Rank].Is = State::Ready;
      Released = true;
    }
  }
  ++Now.BlockBarriers;
  return Released;
}

void runBlock() {
  ++Now.Block;
  memset(Threads, 0, ThreadCount * sizeof(Thread));
  do {
    for (unsigned Rank = 0; Rank < ThreadCount; ++Rank)
      if (Threads[Rank].Is == State::Ready)
        resume(Rank);
  } while (releaseWarps() || releaseBlock());
}

bool isValid(dim3 Grid, dim3 Block) {
  const uint64_t Count = uint64_t(Block.x) * Block.y * Block.z;
  return Count > 0 && Count <= MostThreads && Block.z <= 64 &&
         Grid.x - 1 < INT32_MAX && Grid.y - 1 < 65535 && Grid.z - 1 < 65535;
}

} // namespace

void runGrid(const char *Name, dim3 Grid, dim3 Block, size_t SharedBytes,
             void (*Thread)(void *), void *Argument) {
  if (!isValid(Grid, Block))
    return failLaunch();
  if (Name != KernelName) {
    printf("launch %s\n", Name);
    fflush(stdout);
  }
  KernelName = Name;
  Kernel = Thread;
  KernelArgument = Argument;
  gridDim = Grid;
  blockDim = Block;
  ThreadCount = Block.x * Block.y * Block.z;
  Shared = malloc(SharedBytes);
  Now.Launch = ++Launches;
  for (blockIdx.z = 0; blockIdx.z < Grid.z; ++blockIdx.z)
    for (blockIdx.y = 0; blockIdx.y < Grid.y; ++blockIdx.y)
      for (blockIdx.x = 0; blockIdx.x < Grid.x; ++blockIdx.x)
        runBlock();
  Now.Launch = 0;
  free(Shared);
  // A later kernel may overwrite a mistake. A repair may add a launch, though.
  if (!getenv("REPAIR"))
    recordMemory();
}

int lane() { return Now.Thread % Lanes; }

void *dynamicShared() { return Shared; }

void syncBlock() { waitAt(State::AtBlockBarrier); }

void syncWarp(unsigned Mask) {
  Threads[Now.Thread].Mask = Mask;
  waitAt(State::AtWarpBarrier);
}

uint64_t exchange(unsigned Mask, uint64_t Value, int SourceLane) {
  Threads[Now.Thread].Offered = Value;
  syncWarp(Mask);
  const unsigned Source = Now.Thread - lane() + SourceLane;
  const uint64_t Taken = Source < ThreadCount ? Threads[Source].Offered : 0;
  syncWarp(Mask);
  return Taken;
}

unsigned ballot(unsigned Mask, bool Value) {
  Threads[Now.Thread].Offered = Value;
  syncWarp(Mask);
  const unsigned Voters = Mask & ~lanesIn(State::Ended, Now.Thread);
  unsigned Votes = 0;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    if (Voters >> Lane & 1)
      Votes |= Threads[Now.Thread - lane() + Lane].Offered << Lane;
  syncWarp(Mask);
  return Votes;
}

void setAtomic(bool IsAtomic) { Now.IsAtomic = IsAtomic; }

void fault(const char *What) {
  fprintf(stderr, "ERROR: %s, in thread %u of block (%u, %u) of %s\n", What,
          Now.Thread, blockIdx.x, blockIdx.y, KernelName);
  __sanitizer_print_stack_trace();
  _exit(97);
}

} // namespace cpu
