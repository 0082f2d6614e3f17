# Everything that the build needs, from conda-forge alone. See docs/install.md.
name: clcapture
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=15
  - gxx_linux-64=15
  - sysroot_linux-64=2.28  # what is built runs on glibc 2.28 and later
  - cmake>=3.25
  - ninja
  - cli11
  - clangdev=21
  - d3=5
  - elfutils
  - flatbuffers
  - fmt=12
  - nlohmann_json
  - ocl-icd
  - opencl-headers
  - spirv-headers
  - spirv-tools
  - tomlplusplus
  - xxhash
  - zlib
  - zstd-static
  # For the Python module.
  - numpy
  - pybind11
  - python=3.12
  # For ./dev archive.
  - patchelf
