// Stands in for PyTorch's atomics. The analysis knows a library's functions by
// their names, so these take one that says what they do.

template <class T, class Added> __device__ T __atomic_torch_add(T *, Added);

#define gpuAtomicAdd __atomic_torch_add
#define gpuAtomicAddNoReturn __atomic_torch_add
