# For rattler-build. scripts/release sets the variables, after it has built the tree.

package:
  name: cuda-tidy
  version: ${{ env.get("CUDA_TIDY_VERSION") }}

source:
  path: ${{ env.get("CUDA_TIDY_TREE") }}
  use_gitignore: false

build:
  number: 0
  script: cp -r bin lib share "$PREFIX"
  dynamic_linking:
    binary_relocation: false

# No headers are required: those in an active environment would hide a full
# toolkit on the machine.
requirements:
  run:
    - __glibc >=2.28

tests:
  - package_contents:
      bin: [cuda-tidy, cuda-tidy-clangd]
      files: [lib/cuda-tidy/clang/*/include/__clang_cuda_runtime_wrapper.h]
  - script: cuda-tidy explain

about:
  summary: A linter for memory accesses in CUDA kernels
