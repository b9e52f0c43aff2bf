// What nvcc gives every file, and Clang does not.

#pragma once

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0

#include <assert.h>
#include <cuda_device_runtime_api.h>
