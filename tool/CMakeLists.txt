# All that the command line, the validator and an editor's server share.
file(GLOB Sources CONFIGURE_DEPENDS
  cli/*.cpp compile/*.cpp fix/*.cpp integrate/*.cpp lint/*.cpp project/*.cpp
  report/*.cpp support/*.cpp)
add_library(CudaTidyDriver STATIC ${Sources})
cuda_tidy_configure(CudaTidyDriver)
target_link_libraries(CudaTidyDriver
  PUBLIC CudaTidyChecks $<TARGET_OBJECTS:CudaTidyChecks> clangTidy
  PRIVATE CudaTidyRuntime)
set_property(SOURCE compile/ClangCommand.cpp PROPERTY COMPILE_DEFINITIONS
  CUDA_TIDY_RESOURCE_DIR="${CUDA_TIDY_RESOURCE_DIR}")
set_property(SOURCE support/Version.cpp PROPERTY COMPILE_DEFINITIONS
  CUDA_TIDY_VERSION="${PROJECT_VERSION}")
cuda_tidy_embed(CudaTidyDriver shimHeaders ${CMAKE_CURRENT_SOURCE_DIR}/compile/shims *.h *.cuh)
cuda_tidy_embed(CudaTidyDriver checkPages ${PROJECT_SOURCE_DIR}/docs/checks *.md)

add_subdirectory(validate)

add_executable(cuda-tidy Main.cpp)
cuda_tidy_configure(cuda-tidy)
target_link_libraries(cuda-tidy PRIVATE CudaTidyValidate)

add_subdirectory(plugin)
add_subdirectory(clangd)
