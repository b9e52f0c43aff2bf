// Stands in for PyTorch's headers where they are missing. It declares what
// extensions use on the way to a launch, so that their kernel templates are
// instantiated and their checks are seen. The file still counts as partly
// analysed.

#pragma once

#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <initializer_list>
#include <iostream>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

struct cublasContext;

namespace c10 {

#define __CUDA_TIDY_FLOAT(Name, Bits, Extra)                                   \
  struct Name {                                                                \
    Bits x;                                                                    \
    Name() = default;                                                          \
    __host__ __device__ Name(float);                                           \
    __host__ __device__ operator float() const;                                \
    Extra                                                                      \
  };                                                                           \
  __host__ __device__ Name &operator+=(Name &, const Name &);                  \
  __host__ __device__ Name &operator-=(Name &, const Name &);                  \
  __host__ __device__ Name &operator*=(Name &, const Name &);                  \
  __host__ __device__ Name &operator/=(Name &, const Name &);
__CUDA_TIDY_FLOAT(Half, uint16_t, __host__ __device__ Half(const __half &);
                  __host__ __device__ operator __half() const;)
__CUDA_TIDY_FLOAT(BFloat16, uint16_t,
                  __host__ __device__ BFloat16(const __nv_bfloat16 &);
                  explicit __host__ __device__ operator __nv_bfloat16() const;)
__CUDA_TIDY_FLOAT(Float8_e4m3fn, uint8_t, )
__CUDA_TIDY_FLOAT(Float8_e4m3fnuz, uint8_t, )
__CUDA_TIDY_FLOAT(Float8_e5m2, uint8_t, )
#undef __CUDA_TIDY_FLOAT

__device__ Half __ldg(const Half *);
__device__ BFloat16 __ldg(const BFloat16 *);

// With a built-in floating-point type the result has that type.
#define __CUDA_TIDY_MIXED(Sign, Own, Other, Result)                            \
  __host__ __device__ Result operator Sign(Own, Other);                        \
  __host__ __device__ Result operator Sign(Other, Own);
#define __CUDA_TIDY_OPERATOR(Sign, Own)                                        \
  __host__ __device__ Own operator Sign(Own, Own);                             \
  __CUDA_TIDY_MIXED(Sign, Own, float, float)                                   \
  __CUDA_TIDY_MIXED(Sign, Own, double, double)                                 \
  __CUDA_TIDY_MIXED(Sign, Own, int, Own)                                       \
  __CUDA_TIDY_MIXED(Sign, Own, int64_t, Own)
#define __CUDA_TIDY_ARITHMETIC(Own)                                            \
  __host__ __device__ Own operator-(Own);                                      \
  __CUDA_TIDY_OPERATOR(+, Own)                                                 \
  __CUDA_TIDY_OPERATOR(-, Own)                                                 \
  __CUDA_TIDY_OPERATOR(*, Own)                                                 \
  __CUDA_TIDY_OPERATOR(/, Own)
__CUDA_TIDY_ARITHMETIC(Half)
__CUDA_TIDY_ARITHMETIC(BFloat16)
#undef __CUDA_TIDY_ARITHMETIC
#undef __CUDA_TIDY_OPERATOR
#undef __CUDA_TIDY_MIXED

// PyTorch's builds turn off the operators of __half, which would be as good a
// match as those of float.
template <class T>
using __if_half =
    typename std::enable_if<std::is_same<T, Half>::value, bool>::type;
template <class T> __host__ __device__ __if_half<T> operator<(T, T);
template <class T> __host__ __device__ __if_half<T> operator>(T, T);
template <class T> __host__ __device__ __if_half<T> operator<=(T, T);
template <class T> __host__ __device__ __if_half<T> operator>=(T, T);
template <class T> __host__ __device__ __if_half<T> operator==(T, T);
template <class T> __host__ __device__ __if_half<T> operator!=(T, T);

enum class MemoryFormat { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

enum class ScalarType {
  Byte,
  Char,
  Short,
  Int,
  Long,
  Half,
  Float,
  Double,
  Bool,
  BFloat16,
  Float8_e4m3fn,
  Float8_e4m3fnuz,
  Float8_e5m2,
  UInt16,
  UInt32,
  UInt64
};
constexpr ScalarType kByte = ScalarType::Byte, kUInt8 = kByte,
                     kChar = ScalarType::Char, kInt8 = kChar,
                     kShort = ScalarType::Short, kInt16 = kShort,
                     kInt = ScalarType::Int, kInt32 = kInt,
                     kLong = ScalarType::Long, kInt64 = kLong,
                     kHalf = ScalarType::Half, kFloat16 = kHalf,
                     kFloat = ScalarType::Float, kFloat32 = kFloat,
                     kDouble = ScalarType::Double, kFloat64 = kDouble,
                     kBool = ScalarType::Bool, kBFloat16 = ScalarType::BFloat16,
                     kFloat8_e4m3fn = ScalarType::Float8_e4m3fn,
                     kFloat8_e5m2 = ScalarType::Float8_e5m2,
                     kUInt32 = ScalarType::UInt32;
std::ostream &operator<<(std::ostream &, ScalarType);

template <ScalarType> struct __element;
template <class> struct CppTypeToScalarType;
#define __CUDA_TIDY_ELEMENT(Name, Type)                                        \
  template <> struct __element<ScalarType::Name> {                             \
    using type = Type;                                                         \
  };                                                                           \
  template <> struct CppTypeToScalarType<Type> {                               \
    static constexpr ScalarType value = ScalarType::Name;                      \
  };
__CUDA_TIDY_ELEMENT(Byte, uint8_t)
__CUDA_TIDY_ELEMENT(Char, int8_t)
__CUDA_TIDY_ELEMENT(Short, int16_t)
__CUDA_TIDY_ELEMENT(Int, int)
__CUDA_TIDY_ELEMENT(Long, int64_t)
__CUDA_TIDY_ELEMENT(Half, Half)
__CUDA_TIDY_ELEMENT(Float, float)
__CUDA_TIDY_ELEMENT(Double, double)
__CUDA_TIDY_ELEMENT(Bool, bool)
__CUDA_TIDY_ELEMENT(BFloat16, BFloat16)
__CUDA_TIDY_ELEMENT(Float8_e4m3fn, Float8_e4m3fn)
__CUDA_TIDY_ELEMENT(Float8_e4m3fnuz, Float8_e4m3fnuz)
__CUDA_TIDY_ELEMENT(Float8_e5m2, Float8_e5m2)
#undef __CUDA_TIDY_ELEMENT

enum class DeviceType { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;

struct Device {
  Device(DeviceType, int = -1);
  DeviceType type() const;
  int index() const;
  bool is_cuda() const;
  bool is_cpu() const;
  bool operator==(const Device &) const;
};

struct TensorOptions {
  TensorOptions();
  TensorOptions(ScalarType);
  TensorOptions(Device);
  ScalarType dtype() const;
  TensorOptions dtype(ScalarType) const;
  TensorOptions device(Device) const;
  TensorOptions device(DeviceType, int = -1) const;
  TensorOptions requires_grad(bool) const;
};
std::ostream &operator<<(std::ostream &, const TensorOptions &);
TensorOptions dtype(ScalarType);
TensorOptions device(Device);

struct IntArrayRef {
  IntArrayRef(int64_t);
  IntArrayRef(std::initializer_list<int64_t>);
  IntArrayRef(const std::vector<int64_t> &);
  int64_t operator[](size_t) const;
  size_t size() const;
  std::vector<int64_t> vec() const;
  int64_t front() const;
  int64_t back() const;
  const int64_t *data() const;
  const int64_t *begin() const;
  const int64_t *end() const;
  bool operator==(IntArrayRef) const;
  bool operator!=(IntArrayRef) const;

private:
  const int64_t *__data;
  size_t __size;
};

#if __cplusplus >= 201703L
using std::nullopt;
using std::optional;
#endif

namespace cuda {
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
};
CUDAStream getCurrentCUDAStream(int = -1);
cudaDeviceProp *getCurrentDeviceProperties();
int current_device();
struct CUDAGuard {
  CUDAGuard(Device);
  CUDAGuard(int);
};
using OptionalCUDAGuard = CUDAGuard;
} // namespace cuda

} // namespace c10

namespace at {
using namespace c10;
namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getDeviceProperties(int);
int warp_size();
cublasContext *getCurrentCUDABlasHandle();
} // namespace cuda

template <class T> struct numeric_limits {
  static __host__ __device__ T lowest();
  static __host__ __device__ T max();
  static __host__ __device__ T lower_bound();
  static __host__ __device__ T upper_bound();
};

template <class T> struct DefaultPtrTraits {};
template <class T> struct RestrictPtrTraits {};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct GenericPackedTensorAccessor {
  __host__ __device__ Index size(Index) const;
  __host__ __device__ Index stride(Index) const;
  __host__ __device__ T *data() const;
  __host__ __device__ typename std::conditional<
      N == 1, T &, GenericPackedTensorAccessor<T, N - 1, Traits, Index>>::type
  operator[](Index) const;
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 =
    GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits>;

struct Tensor {
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  void *data_ptr() const;
  const void *const_data_ptr() const;
  void *mutable_data_ptr() const;
  template <class T> T *data_ptr() const;
  template <class T> const T *const_data_ptr() const;
  template <class T> T *mutable_data_ptr() const;
  template <class T> T *data() const;
  template <class T> T item() const;
  int64_t dim() const;
  int64_t ndimension() const;
  int64_t numel() const;
  int64_t size(int64_t) const;
  int64_t stride(int64_t) const;
  int64_t element_size() const;
  int64_t get_device() const;
  IntArrayRef sizes() const;
  IntArrayRef strides() const;
  ScalarType scalar_type() const;
  ScalarType dtype() const;
  ScalarType type() const;
  Device device() const;
  TensorOptions options() const;
  bool defined() const;
  bool is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const;
  bool is_cuda() const;
  Tensor clone() const;
  Tensor contiguous(MemoryFormat = MemoryFormat::Contiguous) const;
  Tensor to(TensorOptions) const;
  Tensor view(IntArrayRef) const;
  Tensor reshape(IntArrayRef) const;
  Tensor transpose(int64_t, int64_t) const;
  Tensor &zero_() const;
  Tensor &fill_(double) const;
  Tensor &copy_(const Tensor &) const;
  Tensor cpu() const;
  Tensor cuda() const;
  Tensor flatten(int64_t = 0, int64_t = -1) const;
  Tensor permute(IntArrayRef) const;
  Tensor narrow(int64_t, int64_t, int64_t) const;
  Tensor select(int64_t, int64_t) const;
  Tensor slice(int64_t = 0, int64_t = 0, int64_t = -1, int64_t = 1) const;
  Tensor squeeze(int64_t = 0) const;
  Tensor unsqueeze(int64_t) const;
  Tensor t() const;
  Tensor max() const;
  Tensor sum() const;
  Tensor operator[](int64_t) const;
  Tensor new_empty(IntArrayRef, TensorOptions = {}) const;
  Tensor new_zeros(IntArrayRef, TensorOptions = {}) const;
  Tensor detach() const;
  int64_t itemsize() const;
  int64_t nbytes() const;
  int64_t storage_offset() const;

private:
  void *__tensor;
};

using TensorList = std::vector<Tensor>;
size_t elementSize(ScalarType);
int64_t numel(const Tensor &);
Tensor from_blob(void *, IntArrayRef, TensorOptions = {});
Tensor from_blob(void *, IntArrayRef, IntArrayRef, TensorOptions = {});
Device device_of(const Tensor &);
Tensor max(const Tensor &);
std::tuple<Tensor, Tensor> max(const Tensor &, int64_t, bool = false);
Tensor empty(IntArrayRef, TensorOptions = {});
Tensor zeros(IntArrayRef, TensorOptions = {});
Tensor ones(IntArrayRef, TensorOptions = {});
Tensor full(IntArrayRef, double, TensorOptions = {});
Tensor empty_like(const Tensor &, TensorOptions = {});
Tensor zeros_like(const Tensor &, TensorOptions = {});
Tensor ones_like(const Tensor &, TensorOptions = {});
Tensor rand(IntArrayRef, TensorOptions = {});
Tensor randn(IntArrayRef, TensorOptions = {});

template <class T, bool>
using acc_type = typename std::conditional<
    std::is_integral<T>::value, int64_t,
    typename std::conditional<std::is_same<T, double>::value, double,
                              float>::type>::type;
template <class T>
using opmath_type =
    typename std::conditional<std::is_class<T>::value, float, T>::type;
} // namespace at

namespace torch {
using namespace at;
struct __module {
  template <class... Anything> __module &def(Anything &&...);
  template <class... Anything> __module &impl(Anything &&...);
};
ScalarType __dispatched();
} // namespace torch

namespace pybind11 {
struct arg {
  arg(const char *);
  template <class T> arg &operator=(const T &);
};
} // namespace pybind11
namespace py = pybind11;

#define PYBIND11_MODULE(Name, Variable)                                        \
  static void __cuda_tidy_module(torch::__module &Variable)

#define TORCH_LIBRARY(Name, Variable)                                          \
  static void __cuda_tidy_library_##Name(torch::__module &Variable)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(Name, Key, Variable)                                \
  static void __cuda_tidy_library_##Name##Key(torch::__module &Variable)
#define TORCH_FN(Function) Function

#define TORCH_CHECK(Condition, ...)                                            \
  if (!(Condition)) {                                                          \
    __builtin_trap();                                                          \
  }
// A message may follow, after `<<`.
#define __CUDA_TIDY_COMPARE(Condition)                                         \
  if (Condition) {                                                             \
  } else                                                                       \
    (__builtin_trap(), std::cerr)
#define TORCH_CHECK_EQ(A, B) __CUDA_TIDY_COMPARE((A) == (B))
#define TORCH_CHECK_NE(A, B) __CUDA_TIDY_COMPARE((A) != (B))
#define TORCH_CHECK_LE(A, B) __CUDA_TIDY_COMPARE((A) <= (B))
#define TORCH_CHECK_LT(A, B) __CUDA_TIDY_COMPARE((A) < (B))
#define TORCH_CHECK_GE(A, B) __CUDA_TIDY_COMPARE((A) >= (B))
#define TORCH_CHECK_GT(A, B) __CUDA_TIDY_COMPARE((A) > (B))
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_INDEX TORCH_CHECK
#define TORCH_CHECK_NOT_IMPLEMENTED TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_ERROR(...) __builtin_trap()
#define AT_CUDA_CHECK(Call) static_cast<void>(Call)
#define C10_CUDA_CHECK AT_CUDA_CHECK
#define TORCH_CUDABLAS_CHECK AT_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() static_cast<void>(0)
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_LAUNCH_BOUNDS_1 __launch_bounds__
#define C10_LAUNCH_BOUNDS_2 __launch_bounds__
#define C10_WARP_SIZE 32
#define CUDA_KERNEL_ASSERT assert

#define AT_DISPATCH_SWITCH(Type, Name, ...)                                    \
  [&] {                                                                        \
    switch (torch::__dispatched()) {                                           \
      __VA_ARGS__                                                              \
    default:                                                                   \
      __builtin_trap();                                                        \
    }                                                                          \
  }()
#define AT_DISPATCH_CASE(Type, ...)                                            \
  case Type: {                                                                 \
    using scalar_t = c10::__element<Type>::type;                               \
    return __VA_ARGS__();                                                      \
  }
#define AT_DISPATCH_CASE_FLOATING_TYPES(...)                                   \
  AT_DISPATCH_CASE(at::kDouble, __VA_ARGS__)                                   \
  AT_DISPATCH_CASE(at::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                   \
  AT_DISPATCH_CASE(at::kByte, __VA_ARGS__)                                     \
  AT_DISPATCH_CASE(at::kChar, __VA_ARGS__)                                     \
  AT_DISPATCH_CASE(at::kShort, __VA_ARGS__)                                    \
  AT_DISPATCH_CASE(at::kInt, __VA_ARGS__)                                      \
  AT_DISPATCH_CASE(at::kLong, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...)                                        \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__)                                 \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)

#define __CUDA_TIDY_AND0(Cases, Type, Name, ...)                               \
  AT_DISPATCH_SWITCH(Type, Name, Cases(__VA_ARGS__))
#define __CUDA_TIDY_AND1(Cases, A, Type, Name, ...)                            \
  AT_DISPATCH_SWITCH(Type, Name,                                               \
                     Cases(__VA_ARGS__) AT_DISPATCH_CASE(A, __VA_ARGS__))
#define __CUDA_TIDY_AND2(Cases, A, B, Type, Name, ...)                         \
  AT_DISPATCH_SWITCH(Type, Name,                                               \
                     Cases(__VA_ARGS__) AT_DISPATCH_CASE(A, __VA_ARGS__)       \
                         AT_DISPATCH_CASE(B, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES(...)                                        \
  __CUDA_TIDY_AND0(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...)                                    \
  __CUDA_TIDY_AND1(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...)                                   \
  __CUDA_TIDY_AND2(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...)                               \
  AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...)                                        \
  __CUDA_TIDY_AND0(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...)                                             \
  __CUDA_TIDY_AND0(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...)                                         \
  __CUDA_TIDY_AND1(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...)                                        \
  __CUDA_TIDY_AND2(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
