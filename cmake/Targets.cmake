# The settings that every target built on Clang shares.

add_library(CudaTidySettings INTERFACE)
target_include_directories(CudaTidySettings INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(CudaTidySettings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(CudaTidySettings INTERFACE
  -fPIC -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${CUDA_TIDY_WERROR}>:-Werror>)
# Before glibc 2.34 threads take a flag, which the precompiled header needs too.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
target_link_libraries(CudaTidySettings INTERFACE clang-cpp LLVM Threads::Threads)

if(CUDA_TIDY_PCH)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(CudaTidyPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  target_link_libraries(CudaTidyPrecompiled PRIVATE CudaTidySettings)
  target_precompile_headers(CudaTidyPrecompiled PRIVATE
    ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endif()

# Under CMAKE_UNITY_BUILD, the sources of one folder are compiled together.
function(cuda_tidy_group_by_folder TARGET)
  set_target_properties(${TARGET} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(Sources ${TARGET} SOURCES)
  foreach(Source IN LISTS Sources)
    get_filename_component(Folder ${Source} DIRECTORY)
    get_filename_component(Folder "${Folder}" NAME)
    set_source_files_properties(${Source} PROPERTIES UNITY_GROUP "of-${Folder}")
  endforeach()
endfunction()

# Gives TARGET the shared settings and the precompiled header.
function(cuda_tidy_configure TARGET)
  cuda_tidy_group_by_folder(${TARGET})
  target_link_libraries(${TARGET} PUBLIC $<BUILD_INTERFACE:CudaTidySettings>)
  get_target_property(Type ${TARGET} TYPE)
  if(CUDA_TIDY_SANITIZE AND Type STREQUAL "EXECUTABLE")
    target_link_libraries(${TARGET} PRIVATE CudaTidySanitizerSetup)
  endif()
  if(CUDA_TIDY_PCH)
    target_precompile_headers(${TARGET} REUSE_FROM CudaTidyPrecompiled)
  endif()
endfunction()

# Adds the library NAME of kind KIND, made of the sources in the current folder.
# With RECURSE, also of those in the folders below it.
function(cuda_tidy_library NAME KIND)
  cmake_parse_arguments(ARG "RECURSE" "" "LINK" ${ARGN})
  if(ARG_RECURSE)
    file(GLOB_RECURSE Sources CONFIGURE_DEPENDS *.cpp)
  else()
    file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(${NAME} ${KIND} ${Sources})
  cuda_tidy_configure(${NAME})
  target_link_libraries(${NAME} PUBLIC ${ARG_LINK})
endfunction()
