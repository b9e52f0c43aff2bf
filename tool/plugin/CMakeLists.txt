add_library(CudaTidyNvccReading OBJECT NvccReading.cpp)
cuda_tidy_configure(CudaTidyNvccReading)

# A plugin shares the libraries of the clang-tidy that loads it.
if(CUDA_TIDY_SELF_CONTAINED)
  return()
endif()

# The driver is named by its file, which keeps clang-tidy's library out of the
# link: the program that loads the plugin must own the only registry of checks.
add_library(CudaTidy MODULE Plugin.cpp)
cuda_tidy_configure(CudaTidy)
add_dependencies(CudaTidy CudaTidyDriver)
target_link_libraries(CudaTidy PRIVATE
  CudaTidyChecks CudaTidyNvccReading $<TARGET_FILE:CudaTidyDriver>)
