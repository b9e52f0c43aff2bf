#include <torch/extension.h>
#define KERNEL(name)                              \
  __global__ void name(float *x, long cols) {     \
    *(float4 *)(x + blockIdx.x * cols) = {};      \
  }
#define RUN(name, t, cols) name<<<4, 1>>>((t).data_ptr<float>(), cols)

KERNEL(anyWidth) // FAULT
void a(torch::Tensor x) { RUN(anyWidth, x, x.size(-1)); }
KERNEL(checkedFromTheEnd)
void b(torch::Tensor x) {
  TORCH_CHECK(x.dim() == 2 && x.size(-1) % 4 == 0, "width");
  RUN(checkedFromTheEnd, x, x.sizes()[1]);
}
KERNEL(otherAxisChecked) // FAULT
void c(torch::Tensor x) {
  TORCH_CHECK(x.dim() == 2 && x.size(0) % 4 == 0, "height");
  RUN(otherAxisChecked, x, x.size(1));
}
KERNEL(strideOfContiguous)
void d(torch::Tensor x) {
  TORCH_CHECK(x.dim() == 2 && x.is_contiguous());
  TORCH_CHECK_EQ(x.size(1) % 4, 0);
  RUN(strideOfContiguous, x, x.stride(0));
}
KERNEL(strideOfAnyView) // FAULT
void e(torch::Tensor x) {
  TORCH_CHECK(x.dim() == 2 && x.size(1) % 4 == 0);
  RUN(strideOfAnyView, x, x.stride(0));
}
KERNEL(madeContiguous)
void f(torch::Tensor x) {
  TORCH_CHECK(x.dim() == 2 && x.size(1) % 4 == 0);
  torch::Tensor dense = x.contiguous();
  RUN(madeContiguous, dense, dense.stride(0));
}
KERNEL(fresh)
void g(torch::Tensor x, long quads) {
  torch::Tensor y = torch::empty({4, 4 * quads}, x.options());
  RUN(fresh, y, y.size(1));
}
KERNEL(narrowed) // FAULT
void h(torch::Tensor x) {
  torch::Tensor y = torch::empty({4, 64}, x.options()).narrow(1, 1, 32);
  RUN(narrowed, y, y.stride(0));
}
KERNEL(dispatched) // FAULT
void i(torch::Tensor x) {
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "i", [&] { RUN(dispatched, x, x.numel() / 4); });
}
