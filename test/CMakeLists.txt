find_package(GTest REQUIRED)
find_program(CUDA_TIDY_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

file(GLOB Sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(cuda-tidy-unit-tests ${Sources})
cuda_tidy_configure(cuda-tidy-unit-tests)
target_link_libraries(cuda-tidy-unit-tests PRIVATE CudaTidyValidate GTest::gtest_main)
set_property(SOURCE unit/ReaderFuzzTest.cpp PROPERTY COMPILE_DEFINITIONS
  CUDA_TIDY_OLD_SHARD="${CMAKE_CURRENT_SOURCE_DIR}/driver/Inputs/shards-v1/2.shard")
set_target_properties(cuda-tidy-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)

# Hides the project's own configuration from the files that tests write.
file(CONFIGURE OUTPUT .clang-tidy CONTENT "Checks: clang-diagnostic-*\n")
file(CONFIGURE OUTPUT .clang-format CONTENT "DisableFormat: true\n")
if(CUDA_TIDY_SANITIZE)
  set(Sanitized yes)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)

add_test(NAME lit COMMAND ${CUDA_TIDY_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(check USES_TERMINAL
  COMMAND ${CUDA_TIDY_LIT} -sv -o results.json ${CMAKE_CURRENT_BINARY_DIR})
