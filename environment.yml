# Everything that building, testing and linting Limno needs. `make` creates this environment by itself.
name: limno
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - gxx=15.*
  - cmake=4.*
  - ninja=1.*
  - ccache=4.*
  - mold=2.*
  - clang-tools=22.1.*
  - clang-22=22.1.*
  - ruff=0.*
  - mypy
  # Libraries
  - libarrow=25.0.*
  - libarrow-compute=25.0.*
  - libparquet=25.0.*
  - orc=2.3.*
  - croaring=4.*
  - libhwy=1.4.*
  - xxhash=0.8.*
  - zstd=1.5.*
  - zlib=1.*
  - libdeflate=1.*
  - nlohmann_json=3.12.*
  - cli11=2.*
  - tzdata
  # Tests and benchmarks
  - gtest=1.*
  - python=3.12.*
  - pip
  - openjdk=21.*
  - maven=3.9.*
