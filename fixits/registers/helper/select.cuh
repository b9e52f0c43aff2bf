// Reach `array[index]` through constant subscripts alone, so that a thread's
// array can stay in registers. Each element is read before the comparison, or
// nvcc would put `index` back in place of the `k` that equals it.
template <class T> struct Given {
  typedef T Type;
};
template <class T, size_t N, class I>
__device__ __forceinline__ T pick(const T (&array)[N], I index) {
  T picked = array[0];
#pragma unroll
  for (int k = 1; k < int(N); ++k) {
    const T element = array[k];
    picked = k == int(index) ? element : picked;
  }
  return picked;
}
template <class T, size_t N, class I>
__device__ __forceinline__ void put(T (&array)[N], I index,
                                    typename Given<T>::Type value) {
#pragma unroll
  for (int k = 0; k < int(N); ++k) {
    const T element = array[k];
    array[k] = k == int(index) ? value : element;
  }
}
template <class T, size_t N, class I, class V>
__device__ __forceinline__ void add_to(T (&array)[N], I index, V value) {
#pragma unroll
  for (int k = 0; k < int(N); ++k) {
    const T element = array[k];
    array[k] = k == int(index) ? T(element + value) : element;
  }
}
