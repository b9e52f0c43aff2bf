// How the original came by its indices: one for each thread, in a loop that a
// team shares, or in a loop of one thread.
enum Shape : unsigned char { per_thread, shared_loop, own_loop };

// The indices `first`, `first + step`, ... below `end` that one thread takes.
// It is number `rank` of the `step` threads that share all of them.
template <class I, class End> struct Range {
  I first;
  End end;
  I step, rank, run;
  unsigned multiples;
  Shape shape;
  bool packed, may_be_one, in_runs;

  __device__ static I sum(I a, I b) { return I(Count(a) + Count(b)); }
  __device__ I origin() const { return I(Count(first) - Count(rank)); }
  // Packs of `n` are allowed, no index is negative, and none wraps around.
  __device__ bool allows(int n) const {
    const I stop = I(end);
    return packed && multiples % n == 0 && End(stop) == end && stop > 0 &&
           Count(origin()) < Count(stop) && step > 0 &&
           sum(stop / n, step) >= step;
  }
  // No thread has more than so `few` indices, if any has one.
  __device__ bool has_at_most(unsigned few) const {
    return sizeof(End) > sizeof(unsigned)
               ? Count(end) - Count(End(origin())) <= few * Count(step)
               : unsigned(end) - unsigned(origin()) <= few * unsigned(step);
  }
  // A loop has so few rounds that packs of `n` would leave most threads idle.
  __device__ bool is_short(int n) const {
    return shape == shared_loop && has_at_most(n < 4 ? 1 : 2);
  }

  // Allows packs only if `condition` holds. All threads must agree on it.
  __device__ Range packed_if(bool condition) const {
    Range result = *this;
    result.packed = packed && condition;
    return result;
  }
  // Allows packs only if `length` is a whole number of them.
  __device__ Range multiple(Count length) const {
    Range result = *this;
    result.multiples |= unsigned(length);
    return result;
  }
  // Allows no packs if an array that is written is also another of the arrays.
  __device__ Range distinct() const {
    Range result = *this;
    result.may_be_one = false;
    return result;
  }
  // Promises that the body needs no more of its index than `i / length`. Lanes
  // with one quotient then share all that is worked out from it.
  __device__ Range by(I length) const {
    Range result = *this;
    result.in_runs = true;
    result.run = length;
    return result;
  }
  // Stops where a launch of so many `threads` did, with one index for each.
  __device__ Range within(Count threads) const {
    Range result = *this;
    if (End(origin()) < end && threads < Count(end) - Count(End(origin())))
      result.end = End(Count(End(origin())) + threads);
    return result;
  }
  // Takes `end` as the number of all threads' indices.
  __device__ Range<I, long long> counted() const {
    const long long stop = (long long)(Count(origin()) + Count(end));
    return {first,     stop,  step,   rank,       run,
            multiples, shape, packed, may_be_one, in_runs};
  }
  // Stops at the first index for which `offset + i < limit` fails.
  template <class Offset, class Limit>
  __device__ Range until(Offset offset, Limit limit) const {
    typedef decltype(offset + first) Sum;
    typedef decltype(Sum() + limit) Both;
    const Both start = Sum(Count(offset) + Count(first)), stop = limit;
    const bool unreachable = Both(Sum(stop)) != stop;
    const Count room = start >= stop ? 0
                       : unreachable ? ~Count(0)
                                     : Count(stop) - Count(start);
    Range result = *this;
    if (End(first) < end && room < Count(end) - Count(End(first)))
      result.end = End(Count(first) + room);
    return result;
  }
  // Allows packs only if `offset + i < limit` holds for every index.
  template <class Offset, class Limit>
  __device__ Range packed_below(Offset offset, Limit limit) const {
    return packed_if(until(offset, limit).end == end);
  }
};

// `for (I i = first; i < end; i += step)`, where `first` is this thread's
// `rank` plus an offset that all threads share.
template <class I, class End>
__device__ Range<I, decltype(I() + End())>
loop(I first, End end, I step, I rank, Shape shape = shared_loop) {
  return {
      first, decltype(I() + End())(end), step, rank, 0, 0, shape, true, true,
      false};
}
template <class I, class End>
__device__ Range<I, decltype(I() + End())> loop(I first, End end, I step) {
  return loop<I, End>(first, end, step, first);
}
// `for (I i = first; i < end; ++i)`.
template <class I, class End>
__device__ Range<I, decltype(I() + End())> span(I first, End end) {
  return loop<I, End>(first, end, 1, 0, own_loop);
}
// `if (i < end)`, where `i` counts the threads of a block or, along an axis, of
// the grid. Any number of threads covers all indices.
template <class I, class End>
__device__ Range<I, decltype(I() + End())> block(I i, End end) {
  return loop<I, End>(i, end, blockDim.x, threadIdx.x, per_thread);
}
template <int Axis = 0, class I, class End>
__device__ Range<I, decltype(I() + End())> grid(I i, End end) {
  const Count all = Axis == 0 ? gridDim.x : Axis == 1 ? gridDim.y : gridDim.z;
  const Count own = Axis == 0   ? blockIdx.x
                    : Axis == 1 ? blockIdx.y
                                : blockIdx.z;
  return loop<I, End>(i, end, I(all * blockDim.x),
                      I(own * blockDim.x + threadIdx.x), per_thread);
}
// The same, where the blocks are counted through the first `Axes` of the grid.
template <int Axes = 2, class I, class End>
__device__ Range<I, decltype(I() + End())> folded(I i, End end) {
  const Count all = Count(Axes == 3 ? gridDim.z : 1) * gridDim.y * gridDim.x;
  const Count own =
      (Count(Axes == 3 ? blockIdx.z : 0) * gridDim.y + blockIdx.y) * gridDim.x +
      blockIdx.x;
  return loop<I, End>(i, end, I(all * blockDim.x),
                      I(own * blockDim.x + threadIdx.x), per_thread);
}
// The end of the indices for which `i / cols < rows`.
__device__ inline long long area(long long rows, long long cols) {
  return rows > 0 && cols > 0 ? rows * cols : 0;
}

// How many elements of each type fit into `Bytes`; 1 for a type of odd size.
template <int Bytes, class... T> struct Lanes {
  enum { value = Bytes };
};
template <int Bytes, class T, class... More> struct Lanes<Bytes, T, More...> {
  enum {
    own = Bytes % sizeof(T) == 0 ? Bytes / sizeof(T) : 1,
    rest = Lanes<Bytes, More...>::value,
    value = own < rest ? own : rest
  };
};

template <int N, class I, class Body> struct EachLane {
  I first;
  bool in_one_run;
  Body &body;
  template <class... Held>
  __device__ __forceinline__ void operator()(Held... lanes) const {
    if (in_one_run) {
#pragma unroll
      for (int k = 0; k < N; ++k)
        body(first, lanes[k]...);
      return;
    }
#pragma unroll
    for (int k = 0; k < N; ++k)
      body(I(first + k), lanes[k]...);
  }
};

// Calls `body` for the `N` elements from `first`.
template <class Wide, int N, class I, class End, class Body, class... Arrays>
__device__ __forceinline__ void
each_of_pack(I first, const Range<I, End> &range, Body &body,
             const Arrays &...arrays) {
  const bool in_one_run =
      range.in_runs && range.run >= N && first % range.run <= range.run - N;
  if (range.may_be_one || Wide::are_distinct(first, arrays...))
    return Wide::visit(first, EachLane<N, I, Body>{first, in_one_run, body},
                       arrays...);
#pragma unroll 1
  for (int k = 0; k < N; ++k)
    body(I(first + k), arrays.one(I(first + k))...);
}

// How many elements it is from the start of the first array to a pack.
template <int N> __device__ unsigned to_pack() { return 0; }
template <int N, class... More>
__device__ unsigned to_pack(Extent array, More... more) {
  return array.element ? (0u - unsigned(array.begin / array.element)) % N
                       : to_pack<N>(more...);
}

// How many elements a team takes singly before its first pack.
template <int N, class I, class End, class... Arrays>
__device__ unsigned head_of(const Range<I, End> &range,
                            const Arrays &...arrays) {
  const I origin = range.origin();
  return range.shape != own_loop &&
                 every(decltype(arrays.at)::layout != in_rows...)
             ? to_pack<N>(arrays.extent(origin, origin)...)
             : 0;
}

// Calls `body` for the elements in front of the `packed` ones, and after them.
template <class I, class End, class Body, class... Arrays>
__device__ __forceinline__ void each_left(const Range<I, End> &range, I head,
                                          I packed, Body &body,
                                          const Arrays &...arrays) {
  const Count left = Count(I(range.end) - range.origin() - packed);
#pragma unroll 1
  for (I k = range.rank; Count(k) < left; k = range.sum(k, range.step)) {
    const I i = range.origin() + k + (k < head ? 0 : packed);
    body(i, arrays.one(i)...);
  }
}

// Where a pack begins. Given a signed product, nvcc may step through the array
// with a pointer of its own, and then split the store.
template <class I> __device__ I at_pack(I start, I pack, int lanes) {
  return I(start + I(Count(pack) * lanes));
}

// Calls `body(i, array[i]...)` for the indices of `range`, if the arrays are
// aligned alike and each that is written is apart from the others or the very
// same. A thread then takes whole packs of neighbours instead of its own
// indices. Otherwise it does nothing, and returns false.
template <int Unroll = 1, int Bytes = 16, class I, class End, class Body,
          class... Arrays>
__device__ __forceinline__ bool each_if_packed(Range<I, End> range, Body body,
                                               Arrays... arrays) {
  constexpr int N = Lanes<Bytes, typename Arrays::Element...>::value;
  typedef Packs<N, Bytes, Arrays...> Wide;
  const I origin = range.origin(), step = range.step;
  if (range.is_short(N) || !range.allows(N) || I(range.end) - origin < N)
    return false;
  const I head = head_of<N>(range, arrays...);
  if (!Wide::suit(origin, I(range.end - 1), unsigned(head), range.may_be_one,
                  arrays...))
    return false;

  const I start = origin + head, packs = I(Count(I(range.end) - start) / N);
  // A team may do this first, which frees registers for the packs.
  if (range.shape != own_loop)
    each_left(range, head, I(packs * N), body, arrays...);
  I p = range.rank;
  // A test of the end between two packs would keep their loads apart.
  constexpr int Pairs = Unroll <= 16 ? Unroll / 2 : 0;
#pragma unroll(Pairs > 0 ? Pairs : 1)
  for (; Pairs > 0 && Count(p) < Count(packs) && step < packs - p; p += step) {
    each_of_pack<Wide, N>(at_pack(start, p, N), range, body, arrays...);
    p += step;
    each_of_pack<Wide, N>(at_pack(start, p, N), range, body, arrays...);
  }
#pragma unroll(Pairs > 0 ? 1 : Unroll)
  for (; Count(p) < Count(packs); p += step)
    each_of_pack<Wide, N>(at_pack(start, p, N), range, body, arrays...);
  if (range.shape == own_loop)
    each_left(range, head, I(packs * N), body, arrays...);
  return true;
}

// The same, but goes one element at a time where it cannot take packs.
template <int Unroll = 1, int Bytes = 16, class I, class End, class Body,
          class... Arrays>
__device__ __forceinline__ void each(Range<I, End> range, Body body,
                                     Arrays... arrays) {
  const I step = range.step;
  // Short work is over before the tests for packs would be, so it comes first.
  if (range.shape == per_thread) {
    if (End(range.first) >= range.end)
      return;
    if (__builtin_expect(range.has_at_most(1), true))
      return body(range.first, arrays.one(range.first)...);
  }
  constexpr int N = Lanes<Bytes, typename Arrays::Element...>::value;
  if (__builtin_expect(range.is_short(N), true)) {
#pragma unroll 1
    for (I i = range.first; End(i) < range.end; i = range.sum(i, step))
      body(i, arrays.one(i)...);
    return;
  }
  if (each_if_packed<Unroll, Bytes, I, End, Body &>(range, body, arrays...))
    return;
#pragma unroll(Unroll)
  for (I i = range.first; End(i) < range.end; i = range.sum(i, step)) {
    body(i, arrays.one(i)...);
    // The original had no next index, which could wrap around.
    if (range.shape == per_thread && End(range.sum(i, step)) <= End(i))
      return;
  }
}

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
enum { longest = -1 };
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
