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

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" identify'
    - id: built
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.source.outputs.program }}
        key: ${{ steps.source.outputs.key }}
    - if: steps.source.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    # Saved here, since a job that findings fail would save nothing at its end.
    - if: steps.source.outputs.key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.source.outputs.program }}
        key: ${{ steps.source.outputs.key }}
    - if: inputs.paths != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" lint'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF: ${{ inputs.sarif }}
