// Reach `array[index]` through constant subscripts alone, so that a thread's
// array can stay in registers. Each `T(...)` makes a choice among values of
// what would be one among addresses.
template <class T> struct Given {
  typedef T Type;
};
template <class T, size_t N, class I>
__device__ __forceinline__ T pick(const T (&array)[N], I index) {
  T picked = array[0];
#pragma unroll
  for (int k = 1; k < int(N); ++k)
    picked = k == int(index) ? T(array[k]) : picked;
  return picked;
}
template <class T, size_t N, class I>
__device__ __forceinline__ void put(T (&array)[N], I index,
                                    typename Given<T>::Type value) {
#pragma unroll
  for (int k = 0; k < int(N); ++k)
    array[k] = k == int(index) ? value : T(array[k]);
}
template <class T, size_t N, class I, class V>
__device__ __forceinline__ void add_to(T (&array)[N], I index, V value) {
#pragma unroll
  for (int k = 0; k < int(N); ++k)
    array[k] = k == int(index) ? T(array[k] + value) : array[k];
}
