// The part of CUPTI's binary interface that the recorder uses. CUPTI is loaded
// at run time, since the program may have brought its own copy.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_RECORD_INJECTED_CUPTIAPI_H
#define CUDA_TIDY_RUNTIME_VALIDATE_RECORD_INJECTED_CUPTIAPI_H

#include "runtime-validate/gpu/DriverApi.h"

namespace cudatidy::runtime {

/// The start of CUpti_CallbackData.
struct ApiCall {
  int IsExit;
  const char *FunctionName;
  const void *Parameters;
  void *ReturnValue;
  const char *Symbol;
};

/// The start of cuLaunchKernel_params and cuLaunchCooperativeKernel_params.
struct PlainLaunch {
  Handle Function;
  LaunchShape Shape;
  void **Values;
};

/// The start of cuLaunchKernelEx_params.
struct ExtendedLaunch {
  const LaunchConfiguration *Configuration;
  Handle Function;
  void **Values;
};

/// The start of the parameters of each cuGraphInstantiate.
struct GraphInstantiation {
  Handle *Executable;
  Handle Graph;
};

/// The start of the parameters of cuGraphExecUpdate, and with a stream for the
/// graph, those of cuGraphLaunch.
struct GraphUse {
  Handle Executable;
  Handle Other;
};

/// What all versions of CUpti_ActivityKernel since the fourth have in common.
struct KernelActivity {
  uint32_t Kind;
  uint32_t BeforeStart[3];
  uint64_t Start;
  uint64_t End;
  uint64_t BeforeName[9];
  const char *Symbol;
};

struct CuptiApi {
  static constexpr int DriverDomain = 1;
  static constexpr int ConcurrentKernel = 10;
  /// Calls of the driver. Those for a per-thread default stream stand apart.
  enum CallId : uint32_t {
    Launch = 307,
    LaunchPerThread = 442,
    Cooperative = 477,
    CooperativePerThread = 478,
    LaunchEx = 652,
    LaunchExPerThread = 653,
    GraphLaunch = 514,
    GraphLaunchPerThread = 515,
    Instantiate = 513,
    InstantiateV2 = 578,
    InstantiateWithFlags = 643,
    InstantiateWithParams = 656,
    InstantiateWithParamsPerThread = 657,
    UpdateGraph = 561,
    UpdateGraphV2 = 696,
  };

  using Callback = void (*)(void *, int, uint32_t, const ApiCall *);
  using BufferRequest = void (*)(uint8_t **, size_t *, size_t *);
  using BufferReturn = void (*)(Handle, uint32_t, uint8_t *, size_t, size_t);

  void *Library;
  ApiFunction<Handle *, Callback, void *> Subscribe{Library, "cuptiSubscribe"};
  ApiFunction<uint32_t, Handle, int, uint32_t> EnableCallback{
      Library, "cuptiEnableCallback"};
  ApiFunction<BufferRequest, BufferReturn> RegisterBuffers{
      Library, "cuptiActivityRegisterCallbacks"};
  ApiFunction<int> EnableActivity{Library, "cuptiActivityEnable"};
  ApiFunction<uint8_t *, size_t, KernelActivity **> NextActivity{
      Library, "cuptiActivityGetNextRecord"};
  ApiFunction<uint32_t> FlushActivity{Library, "cuptiActivityFlushAll"};
};

} // namespace cudatidy::runtime

#endif
