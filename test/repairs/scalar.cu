// RUN: %repairs "--config={CheckOptions: {Repair: Scalar}}"
// RUN: FileCheck %s --check-prefix=PTX --input-file=%t/scalar.ptx
// With a scalar path, every input works.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
// The repair hides no name, and no macro of any build changes it.
enum { left = 3 };
#define SCALED(value) ((value) * left)
#ifdef NDEBUG
#define lanes 32
#endif

// Both paths must survive: a compiler may take the pointer's type as proof.
// PTX-LABEL: .entry {{.*}}firstLane
// PTX-DAG: ld.global{{.*}}.v4.
// PTX-DAG: ld.global{{(.nc)?.[fub]32}}
// PTX-DAG: st.global.v4.
// PTX-DAG: st.global.{{[fub]32}}
// CHECK-DAG: overrun: {{[0-9]+ same, [0-9]+ repaired}}
__global__ void firstLane(float *y, const float *x, int n) {
  int i = 4 * THREAD;
  if (i < n) {
    float4 v = *reinterpret_cast<const float4 *>(x + i);
    v.x = fmaxf(v.x, 0);
    v.y = fmaxf(v.y, 0);
    v.z = v.z > 0 ? v.z : 0;
    v.w = fmaxf(v.w, 0);
    *reinterpret_cast<float4 *>(y + i) = v;
  }
}
void runFirstLane(float *y, const float *x, int n) {
  firstLane<<<n / 128 + 1, 32>>>(y, x, n);
}

// CHECK-DAG: dropped: {{[0-9]+ same, [0-9]+ repaired}}
__device__ int scaled(int value) { return SCALED(value); }
__global__ void scaleRows(int *y, int cols) {
  int4 *row = reinterpret_cast<int4 *>(y + blockIdx.x * cols);
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) {
    int4 v = row[q];
    row[q] = make_int4(scaled(v.x), scaled(v.y), SCALED(v.z), SCALED(v.w));
  }
}
void runScaleRows(int *y, int cols) { scaleRows<<<3, 32>>>(y, cols); }

// CHECK-DAG: skipped: {{[0-9]+ same, [0-9]+ repaired}}
__global__ void leavesEarly(short *y, size_t n) {
  size_t i = 2 * size_t(THREAD);
  if (i + 1 >= n)
    return;
  *reinterpret_cast<short2 *>(y + i) = make_short2(1, 1);
}
void runLeavesEarly(short *y, size_t n) { leavesEarly<<<n / 64 + 1, 32>>>(y, n); }

// Rows with a tail are only misaligned.
// CHECK-DAG: tails: {{[0-9]+ same, [0-9]+ repaired}}
__global__ void rowSums(int *sums, const int *x, int cols) {
  const int *row = x + blockIdx.x * cols;
  int sum = 0;
  for (int q = threadIdx.x; q < cols / 4; q += blockDim.x) {
    int4 v = reinterpret_cast<const int4 *>(row)[q];
    sum += v.x + v.y + v.z + v.w;
  }
  if (threadIdx.x < unsigned(cols % 4))
    sum += row[cols - cols % 4 + threadIdx.x];
  atomicAdd(sums + blockIdx.x, sum);
}
__global__ void eitherWay(int *y, int n) {
  for (int i = 2 * THREAD; i < n; i += 2 * THREADS) {
    if (i + 1 < n)
      *reinterpret_cast<int2 *>(y + i) = make_int2(1, 1);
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
// CHECK-DAG: pitch: {{[0-9]+ same, [0-9]+ repaired}}
__global__ void firstEight(float *y, int pitch) {
  *reinterpret_cast<float4 *>(y + blockIdx.x * pitch + 4 * threadIdx.x) = make_float4(1, 1, 1, 1);
}
void runFirstEight(float *y, int pitch) { firstEight<<<2, 2>>>(y, pitch); }

// Bytes may misalign even the elements.
// PTX-LABEL: .entry {{.*}}carved
// PTX-DAG: st.global.v4.
// PTX-DAG: st.global.{{[ub]8}}
// CHECK-DAG: bytes: {{[0-9]+ same, [0-9]+ repaired}}
__global__ void carved(int *x) { *reinterpret_cast<int4 *>(x) = make_int4(-1, -1, -1, -1); }
void runCarved(char *workspace, int flags) {
  carved<<<1, 1>>>(reinterpret_cast<int *>(workspace + flags));
}
