cuda_tidy_library(CudaTidyFixits STATIC RECURSE LINK CudaTidyAnalysis)

# The helpers that fixes write are CUDA code, built in as strings.
file(GLOB Parts CONFIGURE_DEPENDS */helper/*.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${Parts})
foreach(Part IN LISTS Parts)
  get_filename_component(Name ${Part} NAME_WE)
  file(READ ${Part} Code)
  file(CONFIGURE OUTPUT helper/${Name}.inc CONTENT "R\"code(@Code@)code\"" @ONLY)
endforeach()
target_include_directories(CudaTidyFixits PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
