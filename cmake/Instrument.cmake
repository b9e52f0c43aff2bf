# The builds that watch themselves run. Both need Clang's runtime libraries.

# Always defined, so that clang-tidy finds its flags in any build.
add_library(CudaTidySanitizerSetup OBJECT EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/SanitizerSetup.cpp)
target_link_options(CudaTidySanitizerSetup INTERFACE LINKER:--wrap=setrlimit)

if(CUDA_TIDY_SANITIZE)
  set(Sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${Sanitizers} -fno-omit-frame-pointer -gline-tables-only
    -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_link_options(${Sanitizers})
endif()

if(CUDA_TIDY_COVERAGE)
  # Workers leave by _exit, which writes no profile. In continuous mode the
  # counters are a mapped file instead, which all processes of a program share.
  set(Profile -fprofile-instr-generate=${PROJECT_BINARY_DIR}/profiles/%m.profraw)
  add_compile_options(${Profile} -fcoverage-mapping -fprofile-continuous -fprofile-update=atomic)
  add_link_options(${Profile})
  find_program(CUDA_TIDY_LLVM_COV llvm-cov HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
endif()
