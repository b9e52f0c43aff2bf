// The runner's own kernels. Gigabytes are filled and compared where they lie.

#include "runtime-validate/format/Elements.h"

using namespace cudatidy::runtime;

static __device__ uint64_t firstIndex() {
  return uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

static __device__ uint64_t indexStep() {
  return uint64_t{gridDim.x} * blockDim.x;
}

template <typename Action>
static __device__ void withElements(void *Data, ElementType Type, Action Use) {
  switch (layoutOf(Type).Bytes) {
  case 1:
    return Use(static_cast<uint8_t *>(Data));
  case 2:
    return Use(static_cast<uint16_t *>(Data));
  case 4:
    return Use(static_cast<uint32_t *>(Data));
  default:
    return Use(static_cast<uint64_t *>(Data));
  }
}

static __device__ void raiseTo(unsigned long long &Largest,
                               unsigned long long Value) {
  Largest = Value > Largest ? Value : Largest;
}

extern "C" __global__ void fillElements(void *Data, uint64_t Count,
                                        ElementType Type, uint64_t Seed,
                                        bool Whole, double Low, double High) {
  withElements(Data, Type, [&](auto *Elements) {
    for (uint64_t I = firstIndex(); I < Count; I += indexStep())
      Elements[I] = madeUpElement(Type, Seed, I, Low, High, Whole);
  });
}

extern "C" __global__ void compareElements(void *Expected, void *Actual,
                                           uint64_t Count, ElementType Type,
                                           Mismatch *Total) {
  ElementLayout Layout = layoutOf(Type);
  uint64_t Infinity = ((uint64_t{1} << Layout.ExponentBits) - 1)
                      << Layout.FractionBits;
  auto Magnitude = [&](uint64_t Bits) { return ulpDistance(Type, Bits, 0); };
  Mismatch Own;
  withElements(Expected, Type, [&](auto *Wanted) {
    auto *Found = static_cast<decltype(Wanted)>(Actual);
    for (uint64_t I = firstIndex(); I < Count; I += indexStep()) {
      if (Magnitude(Wanted[I]) < Infinity)
        raiseTo(Own.LargestValue, Magnitude(Wanted[I]));
      if (Wanted[I] == Found[I])
        continue;
      if (Own.Count++ == 0)
        Own.First = I;
      double Error =
          decodeElement(Type, Wanted[I]) - decodeElement(Type, Found[I]);
      raiseTo(Own.MostUlps, ulpDistance(Type, Wanted[I], Found[I]));
      raiseTo(Own.LargestError,
              encodeElement(ElementType::Double,
                            Error == Error ? fabs(Error) : INFINITY));
    }
  });
  if (Own.LargestValue > Total->LargestValue)
    atomicMax(&Total->LargestValue, Own.LargestValue);
  if (Own.Count == 0)
    return;
  atomicAdd(&Total->Count, Own.Count);
  atomicMin(&Total->First, Own.First);
  atomicMax(&Total->MostUlps, Own.MostUlps);
  atomicMax(&Total->LargestError, Own.LargestError);
}

/// Reads more than the L2 cache holds. Writing would leave dirty lines, whose
/// eviction the timed kernel would pay for.
extern "C" __global__ void evictCache(uint64_t *Data, uint64_t Count) {
  uint64_t Sum = 0;
  for (uint64_t I = firstIndex(); I < Count; I += indexStep())
    Sum += Data[I];
  if (Sum == 1)
    Data[0] = 0;
}

/// Keeps the device busy while the host queues what is to be timed.
extern "C" __global__ void waitCycles(long long Cycles) {
  for (long long Start = clock64(); clock64() - Start < Cycles;)
    ;
}
