// The part of the CUDA driver's stable binary interface that is used here. It
// is loaded at run time, so cuda-tidy builds and starts without a driver.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_DRIVERAPI_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_DRIVERAPI_H

#include "runtime-validate/support/Result.h"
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

struct DriverApi {
  static constexpr int OutOfMemory = 2;
  // Attributes of a device.
  static constexpr int Multiprocessors = 16;
  static constexpr int L2Bytes = 38;
  static constexpr int CapabilityMajor = 75;
  static constexpr int CapabilityMinor = 76;
  // An attribute of a function.
  static constexpr int MaxDynamicShared = 8;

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

  ApiFunction<DeviceAddress *, size_t> Allocate{Library, "cuMemAlloc_v2"};
  ApiFunction<DeviceAddress> Free{Library, "cuMemFree_v2"};
  ApiFunction<size_t *, size_t *> MemoryInfo{Library, "cuMemGetInfo_v2"};
  ApiFunction<DeviceAddress *, size_t *, DeviceAddress> AddressRange{
      Library, "cuMemGetAddressRange_v2"};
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
