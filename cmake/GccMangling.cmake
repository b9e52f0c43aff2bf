# Lets checks that Clang compiles link to a clang-tidy that GCC has built, such
# as conda-forge's.

# Always defined, so that clang-tidy finds its flags in any build.
add_library(CudaTidyGccMangling OBJECT EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/GccMangling.cpp)
target_link_libraries(CudaTidyGccMangling PRIVATE CudaTidySettings)

get_target_property(Archive clangTidy LOCATION)
file(STRINGS ${Archive} GccNames LIMIT_COUNT 1
  REGEX "OptionsView3getIbEENSt9enable_ifIX13is_integral_v")
if(GccNames AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_dependencies(CudaTidyChecks CudaTidyGccMangling)
  target_link_libraries(CudaTidyChecks INTERFACE $<TARGET_OBJECTS:CudaTidyGccMangling>)
endif()
