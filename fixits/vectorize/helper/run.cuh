template <class Body, class... Held>
__device__ __forceinline__ void run_held(Body &body, Held &&...held) {
  body(held.pack.lane...);
  const int stored[] = {held.store()...};
  (void)stored;
}

// Calls `body(pointer...)`, which accesses up to `N` elements of each array. If
// it accesses the `whole` of them, and they are aligned and apart, the pointers
// lead to packs. With `MayBeOne`, arrays may also be the very same.
template <int N, bool MayBeOne = true, class Body, class... Arrays>
__device__ __forceinline__ void run(bool whole, Body body, Arrays... arrays) {
  if (whole && every(arrays.template packs<N>(0, N - 1)...) &&
      separate(MayBeOne, arrays.extent(0, N - 1)...))
    run_held(body, typename Arrays::template Held<N>(arrays.at(0))...);
  else
    body(arrays.at(0)...);
}
