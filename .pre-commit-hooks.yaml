# `types: [cuda]` would miss .cuh files. One serial run reports a shared header's findings once.
- id: cudalint
  name: cudalint
  description: Check CUDA kernel launches. Builds cudalint on first use.
  entry: lint/install/pre-commit
  language: script
  files: \.(cu|cuh)$
  require_serial: true
- id: cudalint-system
  name: cudalint
  description: Check CUDA kernel launches with the cudalint on PATH.
  entry: cudalint
  language: system
  files: \.(cu|cuh)$
  require_serial: true
