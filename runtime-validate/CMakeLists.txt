# These sources also travel in every bundle, where nvcc's host compiler builds
# them. So they are C++17, and use neither LLVM nor the toolkit's headers.

add_library(CudaTidyRuntimeSettings INTERFACE)
target_include_directories(CudaTidyRuntimeSettings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(CudaTidyRuntimeSettings INTERFACE
  -fPIC -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${CUDA_TIDY_WERROR}>:-Werror>)
set(CMAKE_CXX_STANDARD 17)

find_package(Threads REQUIRED)
file(GLOB Sources CONFIGURE_DEPENDS */*.cpp)
add_library(CudaTidyRuntime STATIC ${Sources})
cuda_tidy_group_by_folder(CudaTidyRuntime)
target_link_libraries(CudaTidyRuntime
  PRIVATE CudaTidyRuntimeSettings PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# Only bundles run these; building them here checks them.
add_library(CudaTidyBundleOnly OBJECT Main.cpp record/injected/Recorder.cpp
  record/injected/Snapshot.cpp)
target_link_libraries(CudaTidyBundleOnly PRIVATE CudaTidyRuntimeSettings)
