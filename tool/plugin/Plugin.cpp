// What `clang-tidy -load` gets beside the checks, which register themselves.

#include "tool/plugin/NvccReading.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

static const clang::FrontendPluginRegistry::Add<cudatidy::NvccReading>
    Registration("cuda-tidy", "Reads CUDA as nvcc does.");
