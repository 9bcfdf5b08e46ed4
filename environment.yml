# What PyPI cannot give. Everything else is in pyproject.toml.
name: panter
channels:
  - conda-forge
dependencies:
  - python=3.10
  - pip
  - libignition-gazebo6>=6.16,<7
  - libgl-devel
  # Later ones leave a dlerror behind, and Gazebo then refuses the next plugin that it loads.
  - libsystemd0<258
  - cxx-compiler
  - cmake>=3.22,<4
  - xsimd>=13,<15
  - ninja
  - pkg-config
