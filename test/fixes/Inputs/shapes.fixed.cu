// Each way of sharing out elements among threads.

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

#ifndef HELPER_WIDE_RUN
#define HELPER_WIDE_RUN
namespace wide {
// Calls `body(pointer...)`, which accesses up to `N` elements of each array. If
// it accesses the `whole` of them, and they are aligned and apart, the pointers
// lead to packs. With `MayBeOne`, arrays may also be the very same.
template <int N, bool MayBeOne = true, int Bytes = 16, class Body,
          class... Arrays>
__device__ __forceinline__ void run(bool whole, Body body, Arrays... arrays) {
  typedef Packs<N, Bytes, Arrays...> Wide;
  if (whole && Wide::suit(0, N - 1, MayBeOne, arrays...))
    Wide::visit(0, body, arrays...);
  else
    body(arrays.at(0)...);
}
} // namespace wide
#endif // HELPER_WIDE_RUN

__global__ void guarded(const float *a, const float *b, float *c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, n), [&](int, const float &a_i, const float &b_i, float &c_i) {
    // The sum.
    c_i = a_i + b_i;
  }, wide::in(a), wide::in(b), wide::out(c));
}

__global__ void returns(float *x, size_t last) {
  const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, last + 1LL), [&](size_t, float &x_i) {
    x_i *= 2;
  }, wide::inout(x));
}

__global__ void unbounded(int *x, int step, size_t count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, count), [&](int, int &x_i) {
    x_i += step;
  }, wide::inout(x));
}

__global__ void chunk(float *x, int offset, int end) {
  int i = offset + blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, end), [&](int i, float &x_i) {
    x_i += i;
  }, wide::inout(x));
}

__global__ void gridStride(const float *__restrict__ x, float *__restrict__ y,
                           float a, long long n) {
  wide::each(wide::loop<long long>(blockIdx.x * blockDim.x + threadIdx.x, n, gridDim.x * blockDim.x), [&](long long, const float &x_i, float &y_i) {
    y_i = a * x_i + y_i;
  }, wide::in(x), wide::inout(y));
}

__global__ void whileLoop(int *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::loop<int>(i, n, gridDim.x * blockDim.x), [&](int i, int &x_i) {
    x_i = i;
  }, wide::out(x));
}

__global__ void declaredFirst(int *x, int n) {
  int i;
  wide::each(wide::loop<decltype(i)>(threadIdx.x, n, blockDim.x), [&](int, int &x_i) {
    x_i = 7;
  }, wide::out(x, blockIdx.x * n));
}

#define KERNEL_LOOP(i, n)                                                      \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n);                 \
       i += blockDim.x * gridDim.x)

__global__ void macroLoop(int count, const float *in, float *out) {
  wide::each(wide::loop<int>(blockIdx.x * blockDim.x + threadIdx.x, count, blockDim.x * gridDim.x), [&](int, const float &in_index, float &out_index) {
    out_index = in_index > 0 ? in_index : 0;
  }, wide::in(in), wide::out(out));
}

__global__ void adjacent(const float *x, float *y, int n) {
  int first = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
  wide::each<64>(wide::span<int>(0, 8).packed_below(first, n), [&](int k, const float &x_k, float &y_k) {
    if (first + k < n) {
      y_k = x_k + 1;
    }
  }, wide::in(x + first), wide::out(y + first));
}

__global__ void intoRegisters(const int *x, int *peaks, int n) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int items[4];
  wide::each<64>(wide::span<int>(0, 4).packed_below(thread * 4, n), [&](int k, const int &x_k) {
    items[k] = thread * 4 + k < n ? x_k : 0;
  }, wide::in(x + thread * 4));
  atomicMax(peaks, items[0] * items[3] - items[1] * items[2]);
}

__global__ void writtenOut(const float *x, float *y, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    wide::run<4>(true, [&](const float *x_run, float *y_run) {
      float low = x_run[0] + x_run[1];
      float high = x_run[2] + x_run[3];
      y_run[0] = low;
      y_run[1] = -low;
      y_run[2] = high;
      y_run[3] = -high;
    }, wide::in(&x[i]), wide::out(&y[i]));
  } else {
    for (int j = i; j < n; ++j)
      y[j] = 0 * x[j];
  }
}

__global__ void eachGuarded(int *x, int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  wide::run<4>(i + 3 < n, [&](int *x_run) {
    if (i < n) x_run[0] += 1;
    if (i + 1 < n) x_run[1] += 1;
    if (i + 2 < n) x_run[2] += 1;
    if (i + 3 < n) x_run[3] += 1;
  }, wide::inout(&x[i]));
}

__global__ void blockRow(const int *x, int *sums, int cols) {
  const int *row = x + (size_t)blockIdx.x * cols;
  int sum = 0;
  wide::each<4>(wide::loop<int>(threadIdx.x, cols, blockDim.x), [&](int, const int &row_c) {
    sum += row_c;
  }, wide::in(row));
  atomicAdd(&sums[blockIdx.x], sum);
}

__global__ void warpRow(const float *x, float *peaks, int rows, int cols) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int lane = threadIdx.x % 32;
  if (row >= rows)
    return;
  float peak = -1e30f;
  wide::each<4>(wide::loop<int>(lane, cols, 32), [&](int, const float &x_c) {
    peak = fmaxf(peak, x_c);
  }, wide::in(x + row * cols));
  for (int offset = 16; offset > 0; offset /= 2)
    peak = fmaxf(peak, __shfl_down_sync(~0u, peak, offset));
  if (lane == 0)
    peaks[row] = peak;
}

__device__ float warpSum(float value) {
  for (int mask = 16; mask > 0; mask >>= 1)
    value += __shfl_xor_sync(~0u, value, mask);
  return value;
}

__device__ float blockSum(float value) {
  __shared__ float parts[32];
  int lane = threadIdx.x % 32;
  value = warpSum(value);
  if (lane == 0)
    parts[threadIdx.x / 32] = value;
  __syncthreads();
  return warpSum(lane < blockDim.x / 32 ? parts[lane] : 0);
}

// All threads have the same sum, and the last loop has to wait for the first.
__global__ void normalize(float *x, const float *weights, int cols) {
  float *row = x + blockIdx.x * cols;
  float scale = 1 / blockSum(weights[threadIdx.x]);
  // From here on, other threads may take these elements.
  __syncthreads();
  wide::each(wide::loop<int>(threadIdx.x, cols, 256).packed_if(blockDim.x == 256), [&](int, float &row_c) {
    row_c *= scale;
  }, wide::inout(row));
  // From here on, other threads may take these elements.
  __syncthreads();
  // From here on, other threads may take these elements.
  __syncthreads();
  wide::each(wide::loop<int>(threadIdx.x, cols, 256).packed_if(blockDim.x == 256), [&](int, float &row_c) {
    row_c += 1;
  }, wide::inout(row));
}

// What shares a line with the loop must survive the barrier's comment.
__global__ void oneLine(int *x, int *total, int n) {
  wide::each(wide::loop<int>(threadIdx.x, n, blockDim.x), [&](int c, int &x_c) {
    x_c += c;
  }, wide::inout(x));
  // From here on, other threads may take these elements.
  __syncthreads(); atomicAdd(total, x[threadIdx.x]);
}

__global__ void threadPerColumn(const float *x, float *y, int cols) {
  int col = threadIdx.x;
  wide::each(wide::block(col, cols), [&](int, const float &x_col, float &y_col) {
    y_col = -x_col;
  }, wide::in(x, blockIdx.x * cols), wide::out(y, blockIdx.x * cols));
}

__global__ void image(const unsigned char *in, unsigned char *out, int width,
                      int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y < height) {
    wide::each(wide::grid(x, width), [&](int, const unsigned char &in_x, unsigned char &out_x) {
      out_x = 255 - in_x;
    }, wide::in(in + y * width), wide::out(out + y * width));
  }
}

__global__ void pitched(float *data, size_t pitch, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  float *row = (float *)((char *)data + y * pitch);
  if (y >= height) return;
  wide::each(wide::grid(x, width), [&](int, float &row_x) {
    row_x += 1;
  }, wide::inout(row));
}

__global__ void rejoined(float *x, const float *bias, int rows, int cols) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide::each(wide::grid(i, wide::area(rows, cols)), [&](int i, float &x_i) {
    int col = i % cols;
    x_i += bias[col];
  }, wide::inout(x));
}

__global__ void split(const float *in, float *out, int rows, int cols, int ld) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto in_at = [&](int i) {
    int row = i / cols;
    int col = i % cols;
    return &in[row * ld + col];
  };
  wide::each(wide::grid(i, rows * cols).multiple(cols).multiple(ld), [&](int, const float &in_i, float &out_i) {
    out_i = in_i;
  }, wide::in(in_at), wide::out(out));
}

__global__ void lookUp(const int *ids, const float *__restrict__ table,
                       float *out, int n, int dim) {
  auto table_at = [&](int i) {
    int token = i / dim;
    const float *entry = table + ids[token] * dim;
    return &entry[i - token * dim];
  };
  wide::each(wide::loop<int>(blockIdx.x * blockDim.x + threadIdx.x, n * dim, gridDim.x * blockDim.x).multiple(dim), [&](int, const float &table_i, float &out_i) {
    out_i = table_i;
  }, wide::in(table_at), wide::out(out));
}

__device__ void scaleRow(float *row, float factor, int n, int rank, int size) {
  wide::each(wide::loop<int>(rank, n, size), [&](int, float &row_i) {
    row_i *= factor;
  }, wide::inout(row));
}

__global__ void callsHelper(float *x, const float *factors, int cols) {
  scaleRow(x + blockIdx.x * cols, factors[blockIdx.x], cols, threadIdx.x,
           blockDim.x);
}

template <typename T> __device__ int partialSum(const T *row, int n) {
  int sum = 0;
  wide::each<4>(wide::loop<int>(threadIdx.x, n, blockDim.x), [&](int, const T &row_i) {
    sum += row_i;
  }, wide::in(row));
  return sum;
}

__global__ void sumsInHelper(const short *x, int *sums, int cols) {
  int sum = partialSum(x + blockIdx.x * cols, cols);
  atomicAdd(&sums[blockIdx.x], sum);
}

void launch(float *a, float *b, int *k, unsigned char *bytes, int n, int rows,
            int cols, size_t pitch) {
  int blocks = (n + 255) / 256;
  guarded<<<(blocks + 3) / 4, 256>>>(a, b, b, n);
  returns<<<(n / 256 + 1 + 3) / 4, 256>>>(a, n - 1);
  unbounded<<<(rows + 3LL) / 4, 256>>>(k, 1, (size_t)rows * 256);
  chunk<<<((n + 255) / 256 + 3) / 4, 256>>>(a, rows, rows + n);
  gridStride<<<1024, 256>>>(a, b, 2, n);
  macroLoop<<<((n + 511) / 512 + 3) / 4, 512>>>(n, a, b);
  warpRow<<<(rows + 7) / 8, 256>>>(a, b, rows, cols);
  threadPerColumn<<<rows, (cols + 3LL) / 4>>>(a, b, cols);
  dim3 block(32, 8);
  dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
  image<<<dim3((grid.x + 15) / 16, grid.y, grid.z), block>>>(bytes, bytes, cols, rows);
  pitched<<<dim3((grid.x + 3) / 4, grid.y, grid.z), block>>>(a, pitch, cols, rows);
  rejoined<<<((rows * cols + 255) / 256 + 3) / 4, 256>>>(a, b, rows, cols);
  split<<<((rows * cols + 255) / 256 + 3) / 4, 256>>>(a, b, rows, cols, n);
}
