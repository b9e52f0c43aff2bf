// The alignment that the PTX manual demands of matrix and bulk instructions.
// RUN: %marked %s
#include <mma.h>
using namespace nvcuda;
using Tile = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;

__global__ void matrices() {
  __shared__ alignas(32) half tile[1024];
  Tile a;
  wmma::load_matrix_sync(a, tile + 16, 24);
}
__global__ void matrixStart() {
  __shared__ alignas(32) half tile[1024];
  Tile a;
  wmma::load_matrix_sync(a, tile + 4, 16); // FAULT
}
__global__ void matrixStride() {
  __shared__ alignas(32) half tile[1024];
  Tile a;
  wmma::load_matrix_sync(a, tile, 20); // FAULT
}

#define ROWS(name, pitch)                                                      \
  __global__ void name(unsigned *out) {                                        \
    __shared__ alignas(16) half tile[1024];                                    \
    unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 8 * pitch);   \
    asm("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"                 \
        : "=r"(*out) : "r"(row));                                              \
  }
ROWS(paddedByEight, 24)
ROWS(paddedByFour, 20) // FAULT

#define BULK(name, start)                                                      \
  __global__ void name(const float4 *x, unsigned barrier) {                    \
    __shared__ alignas(16) float tile[256];                                    \
    unsigned to = __cvta_generic_to_shared(tile + start);                      \
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 64, [%2];" \
                 :: "r"(to), "l"(x), "r"(barrier));                            \
  }
BULK(bulkAligned, 4)
BULK(bulkShifted, 2) // FAULT

#define MULTIMEM(name, start)                                                  \
  __global__ void name(float4 *x) {                                            \
    asm volatile("multimem.st.relaxed.sys.global.v4.f32 [%0], {%1, %1, %1, %1};" \
                 :: "l"((float *)x + start), "f"(0.f));                        \
  }
MULTIMEM(multicastAligned, 4)
MULTIMEM(multicastShifted, 1) // FAULT
