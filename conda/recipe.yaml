# For rattler-build: see docs/installing.md.
package:
  name: ki-emu
  version: 0.1.0

source:
  path: ..

build:
  script: build.sh

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - pkg-config
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - libclang-cpp ${{ llvm }}.*
    - llvm ${{ llvm }}.*
    - cli11
    - fmt
    - libboost-devel
    - libedit
    - nlohmann_json
    - ocl-icd
    - openblas
    - opencl-headers
    - sleef
    # Earlier builds have a copy of fmt of their own.
    - spdlog >=1.12
    - spirv-headers
    - spirv-tools
    - tbb-devel
    - xsimd
    - python
    - pip
    - pybind11
    - scikit-build-core
  run:
    # Kernels are compiled with Clang's headers and GCC's C++ library, and ki-nvcc runs both compilers.
    - clangxx ${{ llvm }}.*
    - gxx
    # For addr2line, which gives the host's lines in a report.
    - binutils
    # It is loaded for the first matrix product.
    - libopenblas
    - numpy
    - python

tests:
  - python:
      imports: [ki_emu]
  - requirements:
      run: [clinfo]
    script:
      - ki-emu test "$PREFIX/share/doc/ki-emu/examples"
      - ki-emu exec -- clinfo --list | grep ki-emu

about:
  summary: A CPU emulator and checker for GPU kernels
  license: MIT
  license_file: LICENSE
