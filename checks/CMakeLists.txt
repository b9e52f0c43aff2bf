# An object library, because the module registers from a static constructor.
cuda_tidy_library(CudaTidyChecks OBJECT LINK CudaTidyFixits)
