// The part of the CUDA driver's stable binary interface that is used here. It
// is loaded at run time, so cuda-tidy builds and starts without a driver.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_DRIVERAPI_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_DRIVERAPI_H

#include "runtime-validate/support/Result.h"
#include <array>
#include <cstdint>
#include <dlfcn.h>

namespace cudatidy::runtime {

using DeviceAddress = uint64_t;
/// A context, module, function, stream or event.
using Handle = void *;

/// A function in a shared library that returns 0 or an error code.
template <typename... Parameters> class ApiFunction {
public:
  static constexpr int NotSupported = 801;

  ApiFunction(void *Library, const char *Name)
      : Address(
            reinterpret_cast<int (*)(Parameters...)>(dlsym(Library, Name))) {}
  int operator()(Parameters... Values) const {
    return Address ? Address(Values...) : NotSupported;
  }

private:
  int (*Address)(Parameters...);
};

/// CUlaunchAttribute. Its value is what a graph's node has too.
struct LaunchAttribute {
  static constexpr int Cooperative = 2;
  static constexpr int Cluster = 4;

  int Id;
  alignas(8) std::array<uint32_t, 16> Value;
};

/// CUlaunchConfig up to its stream, which is how cuLaunchKernel's arguments lie
/// in memory too.
struct LaunchShape {
  std::array<uint32_t, 3> Grid;
  std::array<uint32_t, 3> Block;
  uint32_t SharedBytes;
  Handle Stream;
};

struct LaunchConfiguration {
  LaunchShape Shape;
  const LaunchAttribute *Attributes;
  uint32_t AttributeCount;
};

/// CUDA_KERNEL_NODE_PARAMS_v2.
struct KernelNode {
  Handle Function;
  std::array<uint32_t, 3> Grid;
  std::array<uint32_t, 3> Block;
  uint32_t SharedBytes;
  void **Values;
  void **Extra;
  Handle Kernel;
  Handle Context;
};

struct DriverApi {
  static constexpr int OutOfMemory = 2;
  // Attributes of a device.
  static constexpr int Multiprocessors = 16;
  static constexpr int L2Bytes = 38;
  static constexpr int CapabilityMajor = 75;
  static constexpr int CapabilityMinor = 76;
  // Attributes of a function.
  static constexpr int MaxDynamicShared = 8;
  static constexpr int AllowsLargeCluster = 14;
  // Attributes of a pointer.
  static constexpr int RangeStart = 11;
  static constexpr int RangeSize = 12;
  // Kinds of a graph's node.
  static constexpr int KernelKind = 0;
  static constexpr int GraphKind = 4;

  static Result<DriverApi> load() {
    if (void *Library = dlopen("libcuda.so.1", RTLD_NOW))
      return DriverApi{Library};
    return Failure{
        "no NVIDIA driver is installed (libcuda.so.1 was not found)"};
  }

  std::string describe(int Error) const {
    const char *Text = nullptr;
    if (GetErrorString(Error, &Text) == 0 && Text)
      return Text;
    return "CUDA error " + std::to_string(Error);
  }

  void *Library;
  ApiFunction<int, const char **> GetErrorString{Library, "cuGetErrorString"};
  ApiFunction<unsigned> Init{Library, "cuInit"};
  ApiFunction<int *> GetVersion{Library, "cuDriverGetVersion"};
  ApiFunction<int *, int> GetDevice{Library, "cuDeviceGet"};
  ApiFunction<char *, int, int> GetName{Library, "cuDeviceGetName"};
  ApiFunction<int *, int, int> GetAttribute{Library, "cuDeviceGetAttribute"};
  ApiFunction<Handle *, int> RetainContext{Library, "cuDevicePrimaryCtxRetain"};
  ApiFunction<Handle> SetContext{Library, "cuCtxSetCurrent"};
  ApiFunction<Handle> Synchronize{Library, "cuStreamSynchronize"};
  ApiFunction<Handle, int *> IsCapturing{Library, "cuStreamIsCapturing"};
  ApiFunction<int *> ExchangeCaptureMode{Library,
                                         "cuThreadExchangeStreamCaptureMode"};

  ApiFunction<Handle *, const char *> LoadModule{Library, "cuModuleLoad"};
  ApiFunction<Handle *, Handle, const char *> GetFunction{
      Library, "cuModuleGetFunction"};
  ApiFunction<Handle, int, int> SetFunctionAttribute{Library,
                                                     "cuFuncSetAttribute"};
  ApiFunction<Handle, size_t, size_t *, size_t *> FunctionParameter{
      Library, "cuFuncGetParamInfo"};
  ApiFunction<Handle, size_t, size_t *, size_t *> KernelParameter{
      Library, "cuKernelGetParamInfo"};
  ApiFunction<Handle, unsigned, unsigned, unsigned, unsigned, unsigned,
              unsigned, unsigned, Handle, void **, void **>
      Launch{Library, "cuLaunchKernel"};
  ApiFunction<const LaunchConfiguration *, Handle, void **, void **> LaunchEx{
      Library, "cuLaunchKernelEx"};
  ApiFunction<const char **, Handle> FunctionName{Library, "cuFuncGetName"};
  ApiFunction<const char **, Handle> KernelName{Library, "cuKernelGetName"};

  ApiFunction<Handle, Handle *, size_t *> GraphNodes{Library,
                                                     "cuGraphGetNodes"};
  ApiFunction<Handle, int *> NodeKind{Library, "cuGraphNodeGetType"};
  ApiFunction<Handle, Handle *> ChildGraph{Library,
                                           "cuGraphChildGraphNodeGetGraph"};
  ApiFunction<Handle, KernelNode *> NodeLaunch{Library,
                                               "cuGraphKernelNodeGetParams_v2"};
  ApiFunction<Handle, int, void *> NodeAttribute{
      Library, "cuGraphKernelNodeGetAttribute"};

  ApiFunction<DeviceAddress *, size_t> Allocate{Library, "cuMemAlloc_v2"};
  ApiFunction<DeviceAddress> Free{Library, "cuMemFree_v2"};
  ApiFunction<size_t *, size_t *> MemoryInfo{Library, "cuMemGetInfo_v2"};
  ApiFunction<DeviceAddress *, size_t *, DeviceAddress> AddressRange{
      Library, "cuMemGetAddressRange_v2"};
  ApiFunction<void *, int, DeviceAddress> PointerAttribute{
      Library, "cuPointerGetAttribute"};
  ApiFunction<DeviceAddress, const void *, size_t> Upload{Library,
                                                          "cuMemcpyHtoD_v2"};
  ApiFunction<void *, DeviceAddress, size_t, Handle> Download{
      Library, "cuMemcpyDtoHAsync_v2"};
  ApiFunction<DeviceAddress, DeviceAddress, size_t, Handle> Copy{
      Library, "cuMemcpyDtoDAsync_v2"};

  ApiFunction<uint64_t *, const void *, const void *, const void *>
      CreateTexture{Library, "cuTexObjectCreate"};
  ApiFunction<uint64_t> DestroyTexture{Library, "cuTexObjectDestroy"};

  ApiFunction<Handle *, unsigned> CreateEvent{Library, "cuEventCreate"};
  ApiFunction<Handle, Handle> RecordEvent{Library, "cuEventRecord"};
  ApiFunction<float *, Handle, Handle> ElapsedTime{Library,
                                                   "cuEventElapsedTime"};
};

} // namespace cudatidy::runtime

#endif
