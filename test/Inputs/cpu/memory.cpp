// Device memory on the CPU, and the races in it. Threads that run one after the
// other never lose an update, so a race has to be looked for: Clang reports
// each load and store of the program here.

#include "../cases/cases.h"
#include "grid.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

namespace cpu {
namespace {

constexpr int MostAllocations = 1024;
constexpr size_t Alignment = 256;

/// Two readers are kept, so that a thread that reads and then writes does not
/// hide the reader before it.
struct History {
  Moment Write, Read, OtherRead;
};

struct Allocation {
  uintptr_t Start;
  size_t Bytes;
  History *Histories;
};

Allocation Allocations[MostAllocations];
int AllocationCount;
uintptr_t Lowest = UINTPTR_MAX, Highest;
cudaError_t LastError;

bool racesWith(const Moment &Then) {
  if (Then.Launch != Now.Launch || (Then.IsAtomic && Now.IsAtomic))
    return false;
  if (Then.Block != Now.Block)
    return true;
  if (Then.Thread == Now.Thread || Then.BlockBarriers != Now.BlockBarriers)
    return false;
  return Then.Thread / 32 != Now.Thread / 32 ||
         Then.WarpBarriers == Now.WarpBarriers;
}

void note(History &Byte, bool Writes) {
  if (racesWith(Byte.Write))
    fault("a race with another thread's store");
  if (!Writes) {
    if (racesWith(Byte.Read))
      Byte.OtherRead = Byte.Read;
    Byte.Read = Now;
    return;
  }
  if (racesWith(Byte.Read) || racesWith(Byte.OtherRead))
    fault("a race with another thread's load");
  Byte.Write = Now;
}

inline void noteAccess(const void *Pointer, size_t Bytes, bool Writes) {
  const uintptr_t At = reinterpret_cast<uintptr_t>(Pointer);
  if (At >= Highest || At < Lowest || !Now.Launch)
    return;
  for (int I = 0; I < AllocationCount; ++I) {
    const Allocation &In = Allocations[I];
    for (size_t Byte = At - In.Start, End = Byte + Bytes;
         Byte < In.Bytes && Byte < End; ++Byte)
      note(In.Histories[Byte], Writes);
  }
}

} // namespace

void failLaunch() { LastError = cudaErrorInvalidConfiguration; }

void recordMemory() {
  for (int I = 0; I < AllocationCount; ++I)
    cases::recordBytes(reinterpret_cast<void *>(Allocations[I].Start),
                       Allocations[I].Bytes);
}

} // namespace cpu

using namespace cpu;

extern "C" {

#define CPU_TRACE(BYTES)                                                       \
  void __sanitizer_cov_load##BYTES(void *At) { noteAccess(At, BYTES, false); } \
  void __sanitizer_cov_store##BYTES(void *At) { noteAccess(At, BYTES, true); }
CPU_TRACE(1)
CPU_TRACE(2)
CPU_TRACE(4)
CPU_TRACE(8)
CPU_TRACE(16)

/// on-cpu has each copy of a struct made by this.
void cpuCopy(void *To, size_t ToAlignment, const void *From,
             size_t FromAlignment, size_t Bytes) {
  if (reinterpret_cast<uintptr_t>(To) % ToAlignment ||
      reinterpret_cast<uintptr_t>(From) % FromAlignment)
    fault("a misaligned address");
  noteAccess(From, Bytes, false);
  noteAccess(To, Bytes, true);
  memmove(To, From, Bytes);
}

cudaError_t cudaMalloc(void **Result, size_t Bytes) {
  if (AllocationCount == MostAllocations ||
      posix_memalign(Result, Alignment, Bytes) != 0)
    fault("too much memory is held");
  // As floating-point numbers of any size, these bytes are not NaN.
  memset(*Result, 0x3c, Bytes);
  const uintptr_t Start = reinterpret_cast<uintptr_t>(*Result);
  Allocations[AllocationCount++] = {
      Start, Bytes, static_cast<History *>(calloc(Bytes, sizeof(History)))};
  Lowest = Start < Lowest ? Start : Lowest;
  Highest = Start + Bytes > Highest ? Start + Bytes : Highest;
  return cudaSuccess;
}

cudaError_t cudaMallocManaged(void **Result, size_t Bytes, unsigned) {
  return cudaMalloc(Result, Bytes);
}

cudaError_t cudaMallocPitch(void **Result, size_t *Pitch, size_t Width,
                            size_t Height) {
  *Pitch = (Width + Alignment - 1) / Alignment * Alignment;
  return cudaMalloc(Result, *Pitch * Height);
}

cudaError_t cudaFree(void *Pointer) {
  for (int I = 0; I < AllocationCount; ++I) {
    if (Allocations[I].Start != reinterpret_cast<uintptr_t>(Pointer))
      continue;
    cases::recordBytes(Pointer, Allocations[I].Bytes);
    free(Allocations[I].Histories);
    --AllocationCount;
    memmove(Allocations + I, Allocations + I + 1,
            (AllocationCount - I) * sizeof(Allocation));
    break;
  }
  free(Pointer);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void *To, const void *From, size_t Bytes,
                       cudaMemcpyKind) {
  memcpy(To, From, Bytes);
  return cudaSuccess;
}

cudaError_t cudaMemset(void *To, int Value, size_t Bytes) {
  memset(To, Value, Bytes);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaPeekAtLastError() { return LastError; }
const char *cudaGetErrorString(cudaError_t) { return "an error"; }

cudaError_t cudaGetLastError() {
  const cudaError_t Error = LastError;
  LastError = cudaSuccess;
  return Error;
}

} // extern "C"

void cases::freeAllMemory() {
  while (AllocationCount)
    cudaFree(reinterpret_cast<void *>(Allocations[0].Start));
}
