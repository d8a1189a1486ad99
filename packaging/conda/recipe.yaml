# rattler-build build --recipe packaging/conda --channel conda-forge
# With --variant cuda=true the package has the CUDA plugin too.
context:
  version: "0.2.0"
  with_cuda: ${{ (cuda | default(false)) in [true, "true"] }}

package:
  name: gpublas
  version: ${{ version }}

source:
  - path: ../..
  # conda-forge has no inih.
  - git: https://github.com/benhoyt/inih.git
    tag: r55
    target_directory: inih

build:
  python:
    version_independent: true
    entry_points:
      - gpublas = gpublas._command:main
  script: >-
    CMAKE_GENERATOR=Ninja python -m pip install . --no-deps --no-build-isolation
    -Ccmake.define.GPUBLAS_CUDA=${{ "ON" if with_cuda else "OFF" }}
    -Ccmake.define.GPUBLAS_HIP=OFF
    -Ccmake.define.GPUBLAS_OPENCL=ON
    -Ccmake.define.FETCHCONTENT_SOURCE_DIR_INIH=$SRC_DIR/inih
    -Ccmake.define.GPUBLAS_JANSSON_LIBRARY=$PREFIX/lib/libjansson.so

requirements:
  build:
    - ${{ compiler('c') }}
    - sysroot_${{ target_platform }} 2.34.*
    - cmake >=3.22
    - ninja
    - if: with_cuda
      then: cuda-nvcc >=12
  host:
    - python >=3.9
    - pip
    - scikit-build-core >=0.11
    - jansson
    - opencl-headers
  run:
    - python >=3.9
  ignore_run_exports:
    by_name:
      - python_abi

tests:
  - requirements:
      run:
        - numpy
    script:
      - test "$(gpublas --version)" = "gpublas ${{ version }}"
      - gpublas info | grep 'plugin opencl:.*opencl.so'
      - echo 'import numpy; numpy.linalg.inv([numpy.eye(3)] * 5)' > job.py
      - python -m gpublas --summary job.py 2>&1 | grep dgesv_batch_strided

about:
  summary: A BLAS and LAPACK that sends each call to the best device in the machine
  license: BSD-3-Clause
  license_file: LICENSE
