// A launch with fewer threads than this does not fill a GPU, and is quickest
// with one element for each. `each` is right under any shape.
#ifndef WIDE_FEWEST_THREADS
#define WIDE_FEWEST_THREADS (1 << 19)
#endif

__host__ __device__ inline bool is_large(dim3 grid, dim3 block) {
  return Count(grid.x) * grid.y * grid.z * block.x * block.y * block.z >=
         WIDE_FEWEST_THREADS;
}
template <class T> __host__ __device__ T divided(T count, size_t lanes) {
  return lanes > 1 ? T((Count(count) + lanes - 1) / lanes) : count;
}

// The `grid` for threads that take `lanes` elements each, where that pays. Of
// a folded grid, any axis may shrink.
constexpr int longest = -1;
template <int Axis = 0>
__host__ __device__ dim3 fewer(dim3 grid, dim3 block, size_t lanes) {
  if (!is_large(grid, block))
    return grid;
  const int axis = Axis == longest ? grid.y > grid.x : Axis;
  return dim3(axis == 0 ? divided(grid.x, lanes) : grid.x,
              axis == 1 ? divided(grid.y, lanes) : grid.y,
              axis == 2 ? divided(grid.z, lanes) : grid.z);
}
// The same for a count of `blocks`, which are taken to have 256 threads.
template <class T> __host__ __device__ T fewer(T blocks, size_t lanes) {
  return blocks > 0 && Count(blocks) * 256 >= WIDE_FEWEST_THREADS
             ? divided(blocks, lanes)
             : blocks;
}
// The same for a `block`. One of less than two warps would leave a
// multiprocessor half empty.
__host__ __device__ inline dim3 narrower(dim3 grid, dim3 block, size_t lanes) {
  const unsigned least = block.x < 64 ? block.x : 64;
  const unsigned width = divided(block.x, lanes);
  return dim3(!is_large(grid, block) ? block.x
              : width < least        ? least
                                     : width,
              block.y, block.z);
}
