// The threads of a launch, on the CPU. Blocks run one after the other, and so
// do the threads of a block, each until it ends or has to wait.

#ifndef CUDA_TIDY_GRID_H
#define CUDA_TIDY_GRID_H

#include <stddef.h>
#include <stdint.h>
#include <vector_types.h>

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace cpu {

void runGrid(const char *Name, dim3 Grid, dim3 Block, size_t SharedBytes,
             void (*Thread)(void *), void *Argument);

int lane();
void *dynamicShared();
void syncBlock();
void syncWarp(unsigned Mask);
uint64_t exchange(unsigned Mask, uint64_t Value, int SourceLane);
unsigned ballot(unsigned Mask, bool Value);
void setAtomic(bool IsAtomic);

/// Who makes an access, and when. Each count only grows while a program runs.
struct Moment {
  unsigned Launch, Block, BlockBarriers, WarpBarriers;
  unsigned short Thread;
  bool IsAtomic;
};

/// Its launch is 0 while the host runs.
extern Moment Now;

void failLaunch();
void recordMemory();
[[noreturn]] void fault(const char *What);

} // namespace cpu

#endif
