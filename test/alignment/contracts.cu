// RUN: %findings %s | FileCheck %s --implicit-check-not=[cuda-
// RUN: %findings %s --config='{CheckOptions: {cuda-unproven-alignment.AlignedSources: "Tensor::data;poolAllocate=64;Buffer::start;weakAllocate=8"}}' \
// RUN:   | FileCheck %s --check-prefix=TRUSTED --implicit-check-not=[cuda-
#define KERNEL(name) __global__ void name(float *x) { *(float4 *)x = {}; }
struct Tensor {
  template <typename T> T *data() const;
};
struct Buffer {
  float *start;
};
void poolAllocate(float **result, size_t bytes);
void *weakAllocate(size_t bytes);
__attribute__((assume_aligned(16))) float *promised();

KERNEL(fromTensor) // CHECK: [[@LINE]]: {{.*}} is not proved aligned{{.*}}
KERNEL(fromPool)   // CHECK: [[@LINE]]: {{.*}} is not proved aligned{{.*}}
KERNEL(fromMember) // CHECK: [[@LINE]]: {{.*}} is not proved aligned{{.*}}
KERNEL(tooWeak)    // CHECK: [[@LINE]]: {{.*}} is not proved aligned{{.*}}
// TRUSTED: [[@LINE-1]]: {{.*}} is not proved aligned{{.*}}
KERNEL(fromAttribute)
__global__ void annotated(float *__attribute__((align_value(16))) x) { *(float4 *)x = {}; }

void run(const Tensor &tensor, const Buffer &buffer) {
  float *pooled;
  poolAllocate(&pooled, 16);
  fromTensor<<<1, 1>>>(tensor.data<float>());
  fromPool<<<1, 1>>>(pooled);
  fromMember<<<1, 1>>>(buffer.start);
  tooWeak<<<1, 1>>>((float *)weakAllocate(16));
  fromAttribute<<<1, 1>>>(promised());
}
