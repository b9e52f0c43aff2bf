// What nvcc gives to every file, for a program that runs on the CPU. The types
// and the declarations of the runtime are the toolkit's own.

#ifndef CUDA_TIDY_DEVICE_H
#define CUDA_TIDY_DEVICE_H

#include "grid.h"

#include <assert.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

// on-cpu looks for these two words in the preprocessed text.
#undef __global__
#undef __shared__
#define __global__ CPU_GLOBAL
#define __shared__ CPU_SHARED

#undef __forceinline__
#undef __launch_bounds__
#undef __cluster_dims__
#undef __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __grid_constant__
#define __DEVICE_LAUNCH_PARAMETERS_H__

constexpr int warpSize = 32;

namespace cpu {

/// What stands between `<<<` and `>>>`.
struct Launch {
  Launch(dim3 Grid, dim3 Block, size_t SharedBytes = 0, cudaStream_t = nullptr)
      : Grid(Grid), Block(Block), SharedBytes(SharedBytes) {}

  template <typename Kernel, typename... Arguments>
  void operator()(const char *Name, Kernel Call, Arguments... Values) const {
    auto Thread = [&] { Call(Values...); };
    runGrid(
        Name, Grid, Block, SharedBytes,
        [](void *Erased) { (*static_cast<decltype(Thread) *>(Erased))(); },
        &Thread);
  }

  dim3 Grid, Block;
  size_t SharedBytes;
};

template <typename T> using Same = typename std::common_type<T>::type;

template <typename T, typename Change> T atomically(T *At, Change Next) {
  setAtomic(true);
  const T Old = *At;
  *At = Next(Old);
  setAtomic(false);
  return Old;
}

template <typename To, typename From> To bitsOf(From Value) {
  To Result{};
  memcpy(&Result, &Value,
         sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return Result;
}

/// The value of lane `From` of this thread's part of the warp, else its own.
template <typename T> T shuffle(unsigned Mask, T Value, int From, int Width) {
  const int Source = From < 0 || From >= Width ? lane() % Width : From;
  return bitsOf<T>(
      exchange(Mask, bitsOf<uint64_t>(Value), lane() / Width * Width + Source));
}

} // namespace cpu

inline void __syncthreads() { cpu::syncBlock(); }
inline void __syncwarp(unsigned Mask = ~0u) { cpu::syncWarp(Mask); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __trap() { abort(); }

template <typename T> T __shfl_sync(unsigned Mask, T X, int From, int W = 32) {
  return cpu::shuffle(Mask, X, From & (W - 1), W);
}
template <typename T> T __shfl_up_sync(unsigned Mask, T X, int By, int W = 32) {
  return cpu::shuffle(Mask, X, cpu::lane() % W - By, W);
}
template <typename T>
T __shfl_down_sync(unsigned Mask, T X, int By, int W = 32) {
  return cpu::shuffle(Mask, X, cpu::lane() % W + By, W);
}
template <typename T>
T __shfl_xor_sync(unsigned Mask, T X, int By, int W = 32) {
  return cpu::shuffle(Mask, X, (cpu::lane() % W) ^ By, W);
}
inline unsigned __ballot_sync(unsigned Mask, int X) {
  return cpu::ballot(Mask, X != 0);
}
inline int __any_sync(unsigned Mask, int X) { return !!cpu::ballot(Mask, X); }
inline int __all_sync(unsigned Mask, int X) { return !cpu::ballot(Mask, !X); }

// The toolkit has min and max for each pair of arithmetic types.
template <typename A, typename B>
constexpr typename std::common_type<A, B>::type min(A X, B Y) {
  return Y < X || X != X ? Y : X;
}
template <typename A, typename B>
constexpr typename std::common_type<A, B>::type max(A X, B Y) {
  return Y > X || X != X ? Y : X;
}

#define CPU_ATOMIC(NAME, RESULT)                                               \
  template <typename T> T NAME(T *At, cpu::Same<T> X) {                        \
    return cpu::atomically(At, [&](T Old) -> T { return RESULT; });            \
  }
CPU_ATOMIC(atomicAdd, Old + X)
CPU_ATOMIC(atomicSub, Old - X)
CPU_ATOMIC(atomicMin, min(Old, X))
CPU_ATOMIC(atomicMax, max(Old, X))
CPU_ATOMIC(atomicAnd, Old &X)
CPU_ATOMIC(atomicOr, Old | X)
CPU_ATOMIC(atomicXor, Old ^ X)
CPU_ATOMIC(atomicExch, X)
CPU_ATOMIC(atomicInc, Old >= X ? 0 : Old + 1)
template <typename T> T atomicCAS(T *At, cpu::Same<T> Wanted, cpu::Same<T> X) {
  return cpu::atomically(At, [&](T Old) { return Old == Wanted ? X : Old; });
}

#define CPU_LOAD(NAME)                                                         \
  template <typename T> T NAME(const T *From) { return *From; }
#define CPU_STORE(NAME)                                                        \
  template <typename T> void NAME(T *To, cpu::Same<T> X) { *To = X; }
CPU_LOAD(__ldg)
CPU_LOAD(__ldca)
CPU_LOAD(__ldcg)
CPU_LOAD(__ldcs)
CPU_LOAD(__ldcv)
CPU_LOAD(__ldlu)
CPU_STORE(__stcg)
CPU_STORE(__stcs)
CPU_STORE(__stwb)
CPU_STORE(__stwt)

// glibc declares some of these names, and does not define them.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __fmaf_rn fmaf
#define __popc __builtin_popcount
inline float __fadd_rn(float X, float Y) { return X + Y; }
inline float __fmul_rn(float X, float Y) { return X * Y; }
inline float __fdividef(float X, float Y) { return X / Y; }
inline float __saturatef(float X) { return fminf(fmaxf(X, 0), 1); }
inline float rsqrtf(float X) { return 1 / sqrtf(X); }
inline int __float_as_int(float X) { return cpu::bitsOf<int>(X); }
inline unsigned __float_as_uint(float X) { return cpu::bitsOf<unsigned>(X); }
inline float __int_as_float(int X) { return cpu::bitsOf<float>(X); }
inline float __uint_as_float(unsigned X) { return cpu::bitsOf<float>(X); }

#endif
