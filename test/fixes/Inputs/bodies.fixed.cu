// The element types and the kinds of work that a rewrite carries over.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

#ifndef HELPER_WIDE_ARRAYS
#define HELPER_WIDE_ARRAYS
namespace wide {
// Loads and stores 16 bytes at a time where that gives the same result, and one
// element at a time elsewhere. Needs C++11.

typedef unsigned long long Count;

template <class T> struct Bare {
  typedef T Type;
};
template <class T> struct Bare<const T> : Bare<T> {};
template <class T> struct Bare<T *> : Bare<T> {};

// Neighbouring elements, aligned so that one instruction can move them.
template <class T, int N, int Bytes, int Size = N * sizeof(T),
          int Most = (Bytes < alignof(T) ? alignof(T) : Bytes)>
struct alignas(Size % Most ? Size & -Size : Most) Pack {
  T lane[N];
};

// How a pack is loaded or stored.
struct Plain {
  enum { acts = true };
  template <class P> __device__ static void load(P &to, const void *from) {
    if (sizeof(to.lane[0]) == 1 && alignof(P) >= 4) { // Words unpack faster.
      typedef Pack<unsigned, (sizeof(P) + 3) / 4, alignof(P)> Words;
      const Words words = *static_cast<const Words *>(from);
      memcpy(to.lane, words.lane, sizeof(P));
    } else {
      to = *static_cast<const P *>(from);
    }
  }
  template <class P> __device__ static void store(void *to, const P &from) {
    *static_cast<P *>(to) = from;
  }
};
struct Never {
  enum { acts = false };
  template <class P> __device__ static void load(P &, const void *) {}
  template <class P> __device__ static void store(const void *, const P &) {}
};

// Where element `i` lies: at `start[i]`, at `start[offset + i]` with a sum that
// may wrap around, or in rows of whole packs that a function finds.
enum Layout { straight, wrapping, in_rows };
template <class T> struct Line {
  static constexpr Layout layout = straight;
  T *start;
  template <class I> __device__ T *operator()(I i) const { return start + i; }
};
template <class T, class Offset> struct Ring {
  static constexpr Layout layout = wrapping;
  T *start;
  Offset offset;
  template <class I> __device__ T *operator()(I i) const {
    return start + decltype(offset + i)(Count(offset) + Count(i));
  }
};
template <class Find> struct Rows {
  static constexpr Layout layout = in_rows;
  Find find;
  template <class I>
  __device__ auto operator()(I i) const -> decltype(find(i)) {
    return find(i);
  }
};
template <class T> __device__ Line<T> place_of(T *start) { return {start}; }
template <class T, class Offset>
__device__ Ring<T, Offset> place_of(T *start, Offset offset) {
  return {start, offset};
}
template <class Find, class = decltype(&Find::operator())>
__device__ Rows<Find> place_of(Find find) {
  return {find};
}

// The bytes of an array that some elements take.
struct Extent {
  size_t begin, end, element;
  bool written;
};

__device__ inline bool every() { return true; }
template <class... More> __device__ bool every(bool first, More... more) {
  return first && every(more...);
}

// Whether no written extent meets another, unless they `may_be_one`.
__device__ inline bool separate(bool) { return true; }
template <class... More>
__device__ bool separate(bool may_be_one, Extent a, More... b) {
  return every((!(a.written || b.written) || a.end <= b.begin ||
                b.end <= a.begin ||
                (may_be_one && a.begin == b.begin &&
                 a.element == b.element))...) &&
         separate(may_be_one, b...);
}

template <class Place, class Load, class Store> struct Array {
  Place at;
  size_t lowest, highest;
  typedef typename Bare<decltype(at(0))>::Type Element;

  // Allows packs only if they stay clear of `count` elements at `other`.
  template <class T> __device__ Array apart(const T *other, Count count) const {
    const size_t begin = size_t(other), end = begin + count * sizeof(T);
    const bool below = begin <= end && end <= size_t(at(0));
    return {at, below && end > lowest ? end : lowest,
            !below && begin < highest ? begin : highest};
  }
  template <class I> __device__ Extent extent(I first, I last) const {
    return {size_t(at(first)),
            size_t(at(Place::layout == in_rows ? first : last) + 1),
            sizeof(Element), Store::acts};
  }
  template <class P, class I> __device__ bool suits(I first, I last) const {
    const Extent all = extent(first, last);
    return all.begin % alignof(P) == 0 && lowest <= all.begin &&
           all.end <= highest &&
           (Place::layout != wrapping ||
            all.end - all.begin == (Count(last) - first + 1) * all.element);
  }
  template <class P, class I> __device__ P load(I i) const {
    P pack;
    Load::load(pack, at(i));
    return pack;
  }
  template <class P, class I> __device__ int store(I i, const P &pack) const {
    Store::store(at(i), pack);
    return 0;
  }
};

// Takes `N` elements of each array at once.
template <int N, int Bytes, class... Arrays> struct Packs {
  template <class A> using Of = Pack<typename A::Element, N, Bytes>;

  // The elements from `first` to `last` are aligned, and apart.
  template <class I>
  __device__ static bool suit(I first, I last, bool may_be_one,
                              const Arrays &...arrays) {
    return every(arrays.template suits<Of<Arrays>>(first, last)...) &&
           separate(may_be_one, arrays.extent(first, last)...);
  }
  // Loads the packs that begin at `i`, hands them to `work`, and stores them.
  template <class I, class Work>
  __device__ __forceinline__ static void visit(I i, Work work,
                                               const Arrays &...arrays) {
    update(i, work, arrays..., arrays.template load<Of<Arrays>>(i)...);
  }
  template <class I, class Work>
  __device__ __forceinline__ static void
  update(I i, Work &work, const Arrays &...arrays, Of<Arrays> &&...packs) {
    work(packs.lane...);
    const int stored[] = {arrays.store(i, packs)...};
    (void)stored;
  }
};

// The arrays that a body reads, writes in full, or does both to: `in(x)` stands
// for `x[i]`, `in(x, offset)` for `x[offset + i]` and `in(f)` for `*f(i)`.
template <class Load = Plain, class... Where>
__device__ auto in(Where... where)
    -> Array<decltype(place_of(where...)), Load, Never> {
  return {place_of(where...), 0, ~size_t(0)};
}
template <class Store = Plain, class... Where>
__device__ auto out(Where... where)
    -> Array<decltype(place_of(where...)), Never, Store> {
  return {place_of(where...), 0, ~size_t(0)};
}
template <class Load = Plain, class Store = Plain, class... Where>
__device__ auto inout(Where... where)
    -> Array<decltype(place_of(where...)), Load, Store> {
  return {place_of(where...), 0, ~size_t(0)};
}
} // namespace wide
#endif // HELPER_WIDE_ARRAYS

#ifndef HELPER_WIDE_EACH
#define HELPER_WIDE_EACH
namespace wide {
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
    const Count room = start < stop ? Count(stop) - Count(start) : 0;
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
#pragma unroll(Unroll)
    for (I p = range.rank; Count(p) < Count(packs); p += step) {
      const I first = origin + p * N;
      Wide::visit(first, EachLane<N, I, Body>{first, body}, arrays...);
    }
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
} // namespace wide
#endif // HELPER_WIDE_EACH

#ifndef HELPER_WIDE_HINTS
#define HELPER_WIDE_HINTS
namespace wide {
// Cache hints for packs, as in `in<Ldcs>(x)`. The intrinsics take no structs.
template <int Bytes> struct Word {
  typedef char Type;
};
template <> struct Word<2> {
  typedef short Type;
};
template <> struct Word<4> {
  typedef int Type;
};
template <> struct Word<8> {
  typedef int2 Type;
};
template <> struct Word<16> {
  typedef int4 Type;
};

template <class Hint> struct Hinted {
  enum { acts = true };
  template <class P> __device__ static void load(P &to, const void *from) {
    typedef typename Word<alignof(P)>::Type W;
    W words[sizeof(P) / sizeof(W)];
    for (unsigned k = 0; k < sizeof(P) / sizeof(W); ++k)
      words[k] = Hint::get(static_cast<const W *>(from) + k);
    memcpy(to.lane, words, sizeof(P));
  }
  template <class P> __device__ static void store(void *to, const P &from) {
    typedef typename Word<alignof(P)>::Type W;
    W words[sizeof(P) / sizeof(W)];
    memcpy(words, from.lane, sizeof(P));
    for (unsigned k = 0; k < sizeof(P) / sizeof(W); ++k)
      Hint::put(static_cast<W *>(to) + k, words[k]);
  }
};
} // namespace wide
#endif // HELPER_WIDE_HINTS

#ifndef HELPER_WIDE_LDCS
#define HELPER_WIDE_LDCS
namespace wide {
struct Ldcs : Hinted<Ldcs> {
  template <class W> __device__ static W get(const W *from) {
    return __ldcs(from);
  }
};
} // namespace wide
#endif // HELPER_WIDE_LDCS

#ifndef HELPER_WIDE_STCG
#define HELPER_WIDE_STCG
namespace wide {
struct Stcg : Hinted<Stcg> {
  template <class W> __device__ static void put(W *to, W word) {
    __stcg(to, word);
  }
};
} // namespace wide
#endif // HELPER_WIDE_STCG

#ifndef HELPER_WIDE_LDG
#define HELPER_WIDE_LDG
namespace wide {
struct Ldg : Hinted<Ldg> {
  template <class W> __device__ static W get(const W *from) {
    return __ldg(from);
  }
};
} // namespace wide
#endif // HELPER_WIDE_LDG

__global__ void halves(const __half *a, __half *b, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const __half &a_i, __half &b_i) {
    b_i += __hmul(a_i, a_i);
  }, wide::in(a), wide::inout(b));
}

__global__ void mixed(const float *x, const __nv_bfloat16 *scale,
                      __nv_fp8_e4m3 *y, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const float &x_i, const __nv_bfloat16 &scale_i, __nv_fp8_e4m3 &y_i) {
    y_i = __nv_fp8_e4m3(x_i * (float)scale_i);
  }, wide::in(x), wide::in(scale), wide::out(y));
}

__global__ void hinted(const float *x, float *y, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const float &x_i, float &y_i) {
    y_i = x_i + 1;
  }, wide::in<wide::Ldcs>(x), wide::out<wide::Stcg>(y));
}

__global__ void hintedPacks(const float *x, const __half *h, float *y, int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n), [&](int, const float &x_i, const __half &h_i, float &y_i) {
    y_i = x_i + __half2float(h_i);
  }, wide::in<wide::Ldcs>(x), wide::in<wide::Ldg>(h), wide::out(y));
}

__global__ void branches(const float *x, const float *dy, float *dx,
                         const float *slope, int n) {
  wide::each(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const float &x_i, const float &dy_i, float &dx_i) {
    if (x_i > 0) {
      dx_i = dy_i; // Passes through.
      return;
    }
    dx_i = dy_i * slope[0];
  }, wide::in(x), wide::in(dy), wide::out(dx).apart(&slope[0], 1));
}

__device__ void accumulate(float &total, const float &part) { total += part; }

__global__ void references(float *total, const float *part, float *copy,
                           int n) {
  int i = THREAD;
  wide::each(wide::grid(i, n).distinct(), [&](int, const float &part_i, float &total_i, float &copy_i) {
    const float &next = part_i;
    accumulate(total_i, next);
    copy_i = next;
  }, wide::in(part), wide::inout(total), wide::out(copy));
}

__global__ void dot(const float *x, const float *y, float *result, int n) {
  float sum = 0;
  wide::each<4>(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const float &x_i, const float &y_i) {
    sum = fmaf(x_i, y_i, sum);
  }, wide::in(x), wide::in(y));
  atomicAdd(result, sum);
}

__global__ void largest(const int *x, int *result, int n) {
  int best = 0;
  wide::each<4>(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const int &x_i) {
    if (x_i > best)
      best = x_i;
  }, wide::in(x));
  atomicMax(result, best);
}

__global__ void countPositive(const float *x, int *result, int n) {
  int count = 0;
  wide::each<4>(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, const float &x_i) {
    if (x_i > 0)
      ++count;
  }, wide::in(x));
  if (count > 0)
    atomicAdd(result, count);
}

__global__ void treeSum(const int *x, int *sums, int cols) {
  __shared__ int parts[256];
  int sum = 0;
  wide::each<4>(wide::loop<int>(threadIdx.x, cols, blockDim.x), [&](int, const int &x_c) {
    sum += x_c;
  }, wide::in(x, blockIdx.x * cols));
  parts[threadIdx.x] = sum;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  if (threadIdx.x == 0)
    sums[blockIdx.x] = parts[0];
}

__global__ void temporary(float *x, int n) {
  float value;
  wide::each(wide::loop<int>(THREAD, n, gridDim.x * blockDim.x), [&](int, float &x_i) {
    value = x_i + 1;
    x_i = value * value;
  }, wide::inout(x));
}

__global__ void groups(const float *x, float *y, int cols) {
  namespace cg = cooperative_groups;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  float peak = 0;
  wide::each<4>(wide::loop<int>(warp.thread_rank(), cols, warp.size()), [&](int, const float &x_c) {
    peak = fmaxf(peak, x_c);
  }, wide::in(x + row * cols));
  peak = cg::reduce(warp, peak, cg::greater<float>());
  wide::each(wide::loop<int>(warp.thread_rank(), cols, warp.size()), [&](int, const float &x_c, float &y_c) {
    y_c = x_c / peak;
  }, wide::in(x + row * cols), wide::out(y + row * cols));
}

__global__ void constView(float *x, int cols) {
  const int start = blockIdx.x * cols;
  wide::each(wide::loop<int>(threadIdx.x, cols, blockDim.x), [&](int, float &x_c) {
    x_c = x_c / 3;
  }, wide::inout(x + start));
}

struct Square {
  template <typename T> __device__ T operator()(const T &x) const {
    return x * x;
  }
};

template <typename In, typename Out, typename Op>
__global__ void transform(const In *in, Out *out, size_t n, Op op) {
  size_t i = THREAD;
  wide::each(wide::grid(i, n), [&](size_t, const In &in_i, Out &out_i) {
    out_i = static_cast<Out>(op(in_i));
  }, wide::in(in), wide::out(out));
}

template <typename In, typename Out> void square(In *in, Out *out, size_t n) {
  const int threads = 128;
  const auto blocks = (n + threads - 1) / threads;
  transform<<<(blocks * (sizeof(*in) > sizeof(*out) ? sizeof(*in) : sizeof(*out)) + 15) / 16, threads>>>(in, out, n, Square());
}

void launch(float *f, double *d, __half *h, __nv_bfloat16 *b, __nv_fp8_e4m3 *e,
            signed char *c, int n) {
  const int blocks = (n - 1) / 256 + 1;
  halves<<<(blocks + 7) / 8, 256>>>(h, h, n);
  mixed<<<(blocks + 3) / 4, 256>>>(f, b, e, n);
  hinted<<<(blocks + 3) / 4, 256>>>(f, f, n);
  hintedPacks<<<(blocks + 3) / 4, 256>>>(f, h, f + n, n);
  references<<<(blocks + 3) / 4, 256>>>(f, f, f + n, n);
  dot<<<(blocks + 3) / 4, 256>>>(f, f, f + n, n);
  square(d, d, n);
  square(h, f, n);
  square(c, c, n);
}
