# Builds with what scripts/install-toolchain has installed.

get_filename_component(Toolchain ${CMAKE_CURRENT_LIST_DIR}/../.toolchain ABSOLUTE)
set(CMAKE_C_COMPILER ${Toolchain}/bin/clang)
set(CMAKE_CXX_COMPILER ${Toolchain}/bin/clang++)
list(PREPEND CMAKE_PREFIX_PATH ${Toolchain})
