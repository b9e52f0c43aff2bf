// Stands in for PyTorch's shuffles. The analysis knows a library's functions by
// their names, so these take one that says what they do.

template <class T> __device__ T __shfl_torch(T, int, int = 32, unsigned = ~0U);

#define WARP_SHFL __shfl_torch
#define WARP_SHFL_DOWN __shfl_torch
#define WARP_SHFL_UP __shfl_torch
#define WARP_SHFL_XOR __shfl_torch
