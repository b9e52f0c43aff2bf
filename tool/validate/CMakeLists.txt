cuda_tidy_library(CudaTidyValidate STATIC RECURSE LINK CudaTidyDriver CudaTidyRuntime)
cuda_tidy_embed(CudaTidyValidate runtimeSources ${PROJECT_SOURCE_DIR}/runtime-validate
  *.cpp *.cu *.h run)
