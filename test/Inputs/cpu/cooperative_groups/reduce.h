#ifndef CUDA_TIDY_COOPERATIVE_GROUPS_REDUCE_H
#define CUDA_TIDY_COOPERATIVE_GROUPS_REDUCE_H

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <typename T> struct plus {
  T operator()(T X, T Y) const { return X + Y; }
};
template <typename T> struct less {
  T operator()(T X, T Y) const { return Y < X ? Y : X; }
};
template <typename T> struct greater {
  T operator()(T X, T Y) const { return X < Y ? Y : X; }
};

template <unsigned Size, typename T, typename Operation>
T reduce(thread_block_tile<Size> Tile, T Value, Operation Combine) {
  for (int By = Size / 2; By > 0; By /= 2)
    Value = Combine(Value, Tile.shfl_xor(Value, By));
  return Value;
}

} // namespace cooperative_groups

#endif
