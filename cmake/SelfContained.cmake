# Under CUDA_TIDY_SELF_CONTAINED, the programs need no library but glibc, and
# are installed with Clang's headers.

set(CUDA_TIDY_RESOURCE_DIR ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})

# Always defined, so that clang-tidy finds its flags in any build.
add_library(CudaTidyServerResources OBJECT EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/ServerResources.cpp)
target_link_libraries(CudaTidyServerResources PRIVATE CudaTidySettings)
target_link_options(CudaTidyServerResources INTERFACE
  LINKER:--wrap=_ZN5clang16GetResourcesPathB5cxx11EPKcPv)

if(NOT CUDA_TIDY_SELF_CONTAINED)
  return()
elseif(CUDA_TIDY_TESTS)
  message(FATAL_ERROR "The tests need the plugin, which a self-contained build "
    "has not; add -DCUDA_TIDY_TESTS=OFF")
endif()

# The archives of clang-tidy and clangd ask for the shared library TARGET. So a
# linker script takes its place, and names the archives that it was made of.
function(cuda_tidy_link_archives_for TARGET)
  list(JOIN ARGN "\"\n\"" Archives)
  set(Script ${PROJECT_BINARY_DIR}/${TARGET}-archives.ld)
  file(CONFIGURE OUTPUT ${Script} CONTENT "GROUP(\"${Archives}\")\n")
  get_target_property(Configurations ${TARGET} IMPORTED_CONFIGURATIONS)
  foreach(Configuration IN LISTS Configurations)
    set_target_properties(${TARGET} PROPERTIES IMPORTED_LOCATION_${Configuration} ${Script})
  endforeach()
endfunction()

file(GLOB ClangArchives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a)
file(GLOB LlvmArchives ${LLVM_LIBRARY_DIR}/libLLVM*.a)
find_library(CUDA_TIDY_ZLIB libz.a REQUIRED)
find_library(CUDA_TIDY_ZSTD libzstd.a REQUIRED)
cuda_tidy_link_archives_for(clang-cpp ${ClangArchives})
cuda_tidy_link_archives_for(LLVM ${LlvmArchives} ${CUDA_TIDY_ZLIB} ${CUDA_TIDY_ZSTD})
set_property(TARGET LLVM APPEND PROPERTY INTERFACE_LINK_LIBRARIES rt dl pthread)

set(CMAKE_SKIP_RPATH ON)
add_link_options(-static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)

# Below the prefix, but not in `lib/clang`, which may belong to a Clang there.
set(ClangHeaders ${CUDA_TIDY_RESOURCE_DIR}/include)
set(CUDA_TIDY_RESOURCE_DIR lib/cuda-tidy/clang/${LLVM_VERSION_MAJOR})
# omp.h is a link into another package.
file(COPY ${ClangHeaders} DESTINATION ${PROJECT_BINARY_DIR}/${CUDA_TIDY_RESOURCE_DIR}
  PATTERN omp.h EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cuda-tidy DESTINATION lib)
