// Calls `body(pointer...)`, which accesses up to `N` elements of each array. If
// it accesses the `whole` of them, and they are aligned and apart, the pointers
// lead to packs. With `MayBeOne`, arrays may also be the very same.
template <int N, bool MayBeOne = true, int Bytes = 16, class Body,
          class... Arrays>
__device__ __forceinline__ void run(bool whole, Body body, Arrays... arrays) {
  typedef Packs<N, Bytes, Arrays...> Wide;
  if (whole && Wide::suit(0, N - 1, 0, MayBeOne, arrays...))
    Wide::visit(0, body, arrays...);
  else
    body(arrays.at(0)...);
}
