// The groups of a grid, a block and a tile, on the CPU.

#ifndef CUDA_TIDY_COOPERATIVE_GROUPS_H
#define CUDA_TIDY_COOPERATIVE_GROUPS_H

namespace cooperative_groups {

struct thread_block {
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return cpu::Now.Thread; }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static void sync() { __syncthreads(); }
};

struct grid_group {
  static unsigned long long size() {
    return 1ull * gridDim.x * gridDim.y * gridDim.z * thread_block::size();
  }
  static unsigned long long num_threads() { return size(); }
  static unsigned long long thread_rank() {
    const unsigned long long Block =
        (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return Block * thread_block::size() + thread_block::thread_rank();
  }
};

template <unsigned Size> struct thread_block_tile {
  static_assert(Size <= 32, "a tile is a part of one warp");
  static unsigned size() { return Size; }
  static unsigned num_threads() { return Size; }
  static unsigned thread_rank() { return cpu::Now.Thread % Size; }
  static unsigned meta_group_rank() { return cpu::Now.Thread / Size; }
  static unsigned meta_group_size() {
    return (thread_block::size() + Size - 1) / Size;
  }
  static unsigned mask() {
    return ~0u >> (32 - Size) << cpu::lane() / Size * Size;
  }
  static void sync() { __syncwarp(mask()); }
  template <typename T> static T shfl(T X, int From) {
    return __shfl_sync(mask(), X, From, Size);
  }
  template <typename T> static T shfl_down(T X, int By) {
    return __shfl_down_sync(mask(), X, By, Size);
  }
  template <typename T> static T shfl_xor(T X, int By) {
    return __shfl_xor_sync(mask(), X, By, Size);
  }
};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }
template <unsigned Size> thread_block_tile<Size> tiled_partition(thread_block) {
  return {};
}
template <typename Group> void sync(const Group &Members) { Members.sync(); }

} // namespace cooperative_groups

#endif
