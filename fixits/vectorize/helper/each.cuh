// The indices `first`, `first + step`, ... below `end` that one thread takes.
// It is number `rank` of the `step` threads that share all of them.
template <class I, class End> struct Range {
  I first;
  End end;
  I step, rank;
  bool packed, may_be_one;
  unsigned multiples;

  __device__ static I sum(I a, I b) { return I(Count(a) + Count(b)); }
  __device__ I origin() const { return I(Count(first) - Count(rank)); }
  // Packs of `n` are allowed, no index is negative, and none wraps around.
  __device__ bool allows(int n) const {
    const I stop = I(end);
    return packed && multiples % n == 0 && End(stop) == end && stop > 0 &&
           Count(origin()) < Count(stop) && step > 0 &&
           sum(stop / n, step) >= step;
  }

  // Allows packs only if `condition` holds. All threads must agree on it.
  __device__ Range packed_if(bool condition) const {
    return {first, end, step, rank, packed && condition, may_be_one, multiples};
  }
  // Allows packs only if `length` is a whole number of them.
  __device__ Range multiple(Count length) const {
    Range result = *this;
    result.multiples |= unsigned(length);
    return result;
  }
  // Allows no packs if an array that is written is also another of the arrays.
  __device__ Range distinct() const {
    return {first, end, step, rank, packed, false, multiples};
  }
  // Takes `end` as the number of all threads' indices.
  __device__ Range<I, long long> counted() const {
    const long long stop = (long long)(Count(origin()) + Count(end));
    return {first, stop, step, rank, packed, may_be_one, multiples};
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
__device__ Range<I, decltype(I() + End())> loop(I first, End end, I step,
                                                I rank) {
  return {first, decltype(I() + End())(end), step, rank, true, true, 0};
}
template <class I, class End>
__device__ Range<I, decltype(I() + End())> loop(I first, End end, I step) {
  return loop<I, End>(first, end, step, first);
}
// `for (I i = first; i < end; ++i)`.
template <class I, class End>
__device__ Range<I, decltype(I() + End())> span(I first, End end) {
  return loop<I, End>(first, end, 1, 0);
}
// `if (i < end)`, where `i` counts the threads of a block or, along an axis, of
// the grid. Any number of threads covers all indices.
template <class I, class End>
__device__ Range<I, decltype(I() + End())> block(I i, End end) {
  return loop<I, End>(i, end, blockDim.x, threadIdx.x);
}
template <int Axis = 0, class I, class End>
__device__ Range<I, decltype(I() + End())> grid(I i, End end) {
  const Count all = Axis == 0 ? gridDim.x : Axis == 1 ? gridDim.y : gridDim.z;
  const Count own = Axis == 0   ? blockIdx.x
                    : Axis == 1 ? blockIdx.y
                                : blockIdx.z;
  return loop<I, End>(i, end, I(all * blockDim.x),
                      I(own * blockDim.x + threadIdx.x));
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
  Body &body;
  template <class... T>
  __device__ __forceinline__ void operator()(T *...lanes) const {
#pragma unroll
    for (int k = 0; k < N; ++k)
      body(I(first + k), lanes[k]...);
  }
};

// Calls `body` for the `N` elements from `first`.
template <class Wide, int N, class I, class Body, class... Arrays>
__device__ __forceinline__ void
each_of_pack(I first, bool may_be_one, Body &body, const Arrays &...arrays) {
  if (may_be_one || Wide::are_distinct(first, arrays...))
    return Wide::visit(first, EachLane<N, I, Body>{first, body}, arrays...);
#pragma unroll 1
  for (int k = 0; k < N; ++k)
    body(I(first + k), *arrays.at(I(first + k))...);
}

// Calls `body(i, array[i]...)` for the indices of `range`. If the arrays are
// aligned, and each that is written is apart from the others or the very same,
// a thread takes whole packs of neighbours instead of its own indices.
template <int Unroll = 1, int Bytes = 16, class I, class End, class Body,
          class... Arrays>
__device__ __forceinline__ void each(Range<I, End> range, Body body,
                                     Arrays... arrays) {
  constexpr int N = Lanes<Bytes, typename Arrays::Element...>::value;
  typedef Packs<N, Bytes, Arrays...> Wide;
  const I origin = range.origin(), step = range.step;
  I i = range.first;
  if (range.allows(N) &&
      Wide::suit(origin, I(range.end - 1), range.may_be_one, arrays...)) {
    const I count = I(range.end) - origin, packs = I(Count(count) / N);
    I p = range.rank;
    // A test of the end between two packs would keep their loads apart.
    constexpr int Pairs = Unroll <= 16 ? Unroll / 2 : 0;
#pragma unroll(Pairs > 0 ? Pairs : 1)
    for (; Pairs > 0 && Count(p) < Count(packs) && step < packs - p;
         p += step) {
      each_of_pack<Wide, N>(I(origin + p * N), range.may_be_one, body,
                            arrays...);
      p += step;
      each_of_pack<Wide, N>(I(origin + p * N), range.may_be_one, body,
                            arrays...);
    }
#pragma unroll(Pairs > 0 ? 1 : Unroll)
    for (; Count(p) < Count(packs); p += step)
      each_of_pack<Wide, N>(I(origin + p * N), range.may_be_one, body,
                            arrays...);
    if (Count(range.rank) >= Count(count) % N)
      return;
    i += packs * N;
  }
#pragma unroll(Unroll)
  for (; End(i) < range.end; i = range.sum(i, step)) {
    body(i, *arrays.at(i)...);
    if (End(range.sum(i, step)) <= End(i)) // The index would wrap around.
      return;
  }
}
