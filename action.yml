name: cuda-tidy
description: Lint CUDA code for narrow, misaligned and incomplete memory accesses

inputs:
  paths:
    description: Files and folders to lint, one a line; empty to only install cuda-tidy
    default: .
  arguments:
    description: Further arguments of cuda-tidy, one a line
    default: ''
  sarif:
    description: A file to write a SARIF report to, beside the annotations
    default: ''
  package:
    description: The path or URL of a tarball of cuda-tidy; by default that of the Action's release
    default: ''

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
      env:
        INPUT_PACKAGE: ${{ inputs.package }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - if: inputs.paths != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" lint'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF: ${{ inputs.sarif }}
