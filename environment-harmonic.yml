# The same as environment.yml, with Gazebo Harmonic. PANTER_GAZEBO=harmonic ./run uses this one.
name: panter-harmonic
channels:
  - conda-forge
dependencies:
  # conda-forge builds Harmonic 8.10 only for this version of Python.
  - python=3.11
  - pip
  - libgz-sim8>=8.10,<9
  - libgl-devel
  - cxx-compiler
  - cmake>=3.22,<4
  - xsimd>=13,<15
  - ninja
  - pkg-config
