cmake_minimum_required(VERSION 3.25)

# Clang 22 builds the project unless another compiler is asked for: its
# precompiled header can then serve clang-tidy as well.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CUDA_TIDY_DEFAULT_CXX clang++-22)
  if(CUDA_TIDY_DEFAULT_CXX)
    set(CMAKE_CXX_COMPILER ${CUDA_TIDY_DEFAULT_CXX})
  endif()
endif()

project(CudaTidy VERSION 0.1.0 LANGUAGES C CXX)

option(CUDA_TIDY_WERROR "Treat compiler warnings as errors" OFF)
option(CUDA_TIDY_TESTS "Build the tests" ON)
option(CUDA_TIDY_PCH "Precompile Clang's headers" ON)
option(CMAKE_UNITY_BUILD "Compile the sources of each folder together" ON)
option(CUDA_TIDY_SANITIZE "Build with assertions, ASan and UBSan" OFF)
option(CUDA_TIDY_COVERAGE "Count the lines that run, for llvm-cov" OFF)
option(CUDA_TIDY_SELF_CONTAINED "Link LLVM into the programs, and leave out the plugin" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# An assertion names its file, which must not lead back to the checkout.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_INSTALL_PREFIX})

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld CUDA_TIDY_HAS_LLD)
if(CUDA_TIDY_HAS_LLD)
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fuse-ld=lld>)
endif()

include(cmake/Embed.cmake)
include(cmake/Instrument.cmake)
include(cmake/SelfContained.cmake)
include(cmake/Targets.cmake)

add_subdirectory(analysis)
add_subdirectory(fixits)
add_subdirectory(checks)
include(cmake/GccMangling.cmake)
add_subdirectory(runtime-validate)
add_subdirectory(tool)
include(cmake/Install.cmake)
if(CUDA_TIDY_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
