if(NOT TARGET clangdMain)
  message(WARNING "This Clang has no clangd libraries, so cuda-tidy-clangd is left out")
  return()
endif()

file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_executable(cuda-tidy-clangd ${Sources})
cuda_tidy_configure(cuda-tidy-clangd)

# Without the remote index, which Main.cpp stands in for. Refactorings register
# themselves, so nothing else would pull them out of their archive.
set_target_properties(clangdMain PROPERTIES
  INTERFACE_LINK_LIBRARIES "clangDaemon;clangdSupport")
target_link_libraries(cuda-tidy-clangd PRIVATE
  CudaTidyNvccReading CudaTidyDriver clangdMain
  -Wl,--whole-archive $<TARGET_FILE:clangDaemonTweaks> -Wl,--no-whole-archive
  clangDaemon)
if(CUDA_TIDY_SELF_CONTAINED)
  target_link_libraries(cuda-tidy-clangd PRIVATE CudaTidyServerResources)
endif()

file(READ Hooks.cpp Hooks)
string(REGEX MATCHALL "_ZN[A-Za-z0-9_]+" Symbols "${Hooks}")
list(TRANSFORM Symbols PREPEND "LINKER:--wrap=")
target_link_options(cuda-tidy-clangd PRIVATE ${Symbols})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Hooks.cpp)
