// With a scalar path, every input works.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
// The repair hides no name, and no macro of any build changes it.
enum { left = 3 };
#define SCALED(value) ((value) * left)
#ifdef NDEBUG
#define lanes 32
#endif

namespace wide {
#ifndef HELPER_WIDE_PARTIAL
#define HELPER_WIDE_PARTIAL
// Reads a vector: at once if it is aligned and all its elements are among the
// `count` that are left, else one by one. The first stands in for missing ones.
template <typename Element, typename Vector>
__device__ Vector load_vector(const Vector *from, size_t count = size_t(-1)) {
  Element parts[sizeof(Vector) / sizeof(Element)];
  static_assert(sizeof parts == sizeof(Vector), "not a vector of Element");
  const size_t lanes_ = sizeof parts / sizeof *parts;
  if (count >= lanes_ && size_t(from) % alignof(Vector) == 0)
    return *from;
  for (size_t i = 0; i < lanes_; ++i)
    parts[i] = reinterpret_cast<const Element *>(from)[i < count ? i : 0];
  Vector value;
  memcpy(static_cast<void *>(&value), parts, sizeof value);
  return value;
}

// Writes a vector in the same way, and no more than `count` elements of it.
template <typename Element, typename Vector>
__device__ void store_vector(Vector *to, Vector value,
                             size_t count = size_t(-1)) {
  Element parts[sizeof(Vector) / sizeof(Element)];
  static_assert(sizeof parts == sizeof(Vector), "not a vector of Element");
  const size_t lanes_ = sizeof parts / sizeof *parts;
  if (count >= lanes_ && size_t(to) % alignof(Vector) == 0) {
    *to = value;
    return;
  }
  memcpy(static_cast<void *>(parts), &value, sizeof value);
  for (size_t i = 0; i < lanes_; ++i)
    if (i < count)
      reinterpret_cast<Element *>(to)[i] = parts[i];
}
#endif // HELPER_WIDE_PARTIAL
} // namespace wide

// Both paths must survive: a compiler may take the pointer's type as proof.
__global__ void firstLane(float *y, const float *x, int n) {
  int i = 4 * THREAD;
  if (i < n) {
    float4 v = wide::load_vector<float>(reinterpret_cast<const float4 *>(x + i), n - i);
    v.x = fmaxf(v.x, 0);
    v.y = fmaxf(v.y, 0);
    v.z = v.z > 0 ? v.z : 0;
    v.w = fmaxf(v.w, 0);
    wide::store_vector<float>(reinterpret_cast<float4 *>(y + i), v, n - i);
  }
}
void runFirstLane(float *y, const float *x, int n) {
  firstLane<<<n / 128 + 1, 32>>>(y, x, n);
}

__device__ int scaled(int value) { return SCALED(value); }
__global__ void scaleRows(int *y, int cols) {
  int4 *row = reinterpret_cast<int4 *>(y + blockIdx.x * cols);
  for (int q = threadIdx.x; 4LL * q < cols; q += blockDim.x) {
    int4 v = wide::load_vector<int>(&row[q], cols - 4LL * q);
    wide::store_vector<int>(&row[q], make_int4(scaled(v.x), scaled(v.y), SCALED(v.z), SCALED(v.w)), cols - 4LL * q);
  }
}
void runScaleRows(int *y, int cols) { scaleRows<<<3, 32>>>(y, cols); }

__global__ void leavesEarly(short *y, size_t n) {
  size_t i = 2 * size_t(THREAD);
  if (i >= n)
    return;
  wide::store_vector<short>(reinterpret_cast<short2 *>(y + i), make_short2(1, 1), n - i);
}
void runLeavesEarly(short *y, size_t n) { leavesEarly<<<n / 64 + 1, 32>>>(y, n); }

// Rows with a tail are only misaligned.
__global__ void rowSums(int *sums, const int *x, int cols) {
  const int *row = x + blockIdx.x * cols;
  int sum = 0;
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) {
    int4 v = wide::load_vector<int>(&reinterpret_cast<const int4 *>(row)[q]);
    sum += v.x + v.y + v.z + v.w;
  }
  if (threadIdx.x < unsigned(cols % 4))
    sum += row[cols - cols % 4 + threadIdx.x];
  atomicAdd(sums + blockIdx.x, sum);
}
__global__ void eitherWay(int *y, int n) {
  for (int i = 2 * THREAD; i < n; i += 2 * THREADS) {
    if (i + 1 < n)
      wide::store_vector<int>(reinterpret_cast<int2 *>(y + i), make_int2(1, 1));
    else
      for (int j = i; j < n; ++j)
        y[j] = 1;
  }
}
void runRowSums(int *sums, int *x, int cols) {
  eitherWay<<<2, 32>>>(x, 2 * cols + 1);
  rowSums<<<2, 32>>>(sums, x, cols);
}

// A pitch has no part in where a row ends.
__global__ void firstEight(float *y, int pitch) {
  wide::store_vector<float>(reinterpret_cast<float4 *>(y + blockIdx.x * pitch + 4 * threadIdx.x), make_float4(1, 1, 1, 1));
}
void runFirstEight(float *y, int pitch) { firstEight<<<2, 2>>>(y, pitch); }

// Bytes may misalign even the elements.
__global__ void carved(int *x) { wide::store_vector<char>(reinterpret_cast<int4 *>(x), make_int4(-1, -1, -1, -1)); }
void runCarved(char *workspace, int flags) {
  carved<<<1, 1>>>(reinterpret_cast<int *>(workspace + flags));
}
