- id: cuda-tidy
  name: cuda-tidy
  description: Lint the CUDA files that a commit affects
  entry: scripts/hook --changed
  language: script
  files: '(\.(cu|cuh|h|hh|hpp|hxx|inl)|(^|/)\.clang-tidy)$'
  # One run sees a kernel with all of its launches, and uses every core itself.
  require_serial: true
