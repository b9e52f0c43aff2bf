# The installed tree, and the packages made of it. No file in it names the
# prefix, so it can be moved.

include(CMakePackageConfigHelpers)

set(Programs cuda-tidy)
if(TARGET cuda-tidy-clangd)
  list(APPEND Programs cuda-tidy-clangd)
endif()
install(TARGETS ${Programs} EXPORT CudaTidyTargets)
if(NOT CUDA_TIDY_SELF_CONTAINED)
  set_target_properties(${Programs} CudaTidy PROPERTIES
    INSTALL_RPATH ${LLVM_LIBRARY_DIR} BUILD_WITH_INSTALL_RPATH ON)
  set_target_properties(CudaTidy PROPERTIES EXPORT_NAME plugin)
  install(TARGETS CudaTidy EXPORT CudaTidyTargets DESTINATION lib)
endif()

set(Package lib/cmake/CudaTidy)
write_basic_package_version_file(CudaTidyConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT CudaTidyTargets NAMESPACE CudaTidy:: DESTINATION ${Package})
install(FILES packaging/CudaTidyConfig.cmake
  ${PROJECT_BINARY_DIR}/CudaTidyConfigVersion.cmake DESTINATION ${Package})

set(Manual ${PROJECT_BINARY_DIR}/cuda-tidy.1)
add_custom_command(OUTPUT ${Manual}
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/write-manual $<TARGET_FILE:cuda-tidy> ${Manual}
  DEPENDS cuda-tidy packaging/write-manual packaging/cuda-tidy.1.in
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${Manual})
install(FILES ${Manual} packaging/cuda-tidy-clangd.1 DESTINATION share/man/man1)
install(FILES packaging/completion/cuda-tidy.bash
  DESTINATION share/bash-completion/completions RENAME cuda-tidy)
install(FILES packaging/completion/cuda-tidy.zsh
  DESTINATION share/zsh/vendor-completions RENAME _cuda-tidy)
install(FILES README.md DESTINATION share/doc/cuda-tidy)
install(DIRECTORY docs examples DESTINATION share/doc/cuda-tidy)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME cuda-tidy)
set(CPACK_PACKAGE_VENDOR cuda-tidy)
set(CPACK_PACKAGE_CONTACT "The cuda-tidy project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "linter for memory accesses in CUDA kernels")
set(CPACK_PACKAGE_FILE_NAME cuda-tidy-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It finds narrow, misaligned and incomplete accesses, rewrites kernels with
their launches, and compares both versions on a GPU. It comes with a clangd
that runs the checks, and with a plugin for clang-tidy.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No library shows that a parse reads Clang's headers and g++'s. The toolkit is
# not required, since it seldom comes from the distribution.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm${LLVM_VERSION_MAJOR}, libclang-common-${LLVM_VERSION_MAJOR}-dev, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-tidy-${LLVM_VERSION_MAJOR}, cuda-toolkit | nvidia-cuda-toolkit")
include(CPack)
