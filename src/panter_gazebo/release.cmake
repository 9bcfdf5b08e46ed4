# Finds Gazebo. It sets `release` to fortress or harmonic, and `gazebo_libraries` to its targets.
# `release` stays empty if Gazebo is missing. PANTER_GAZEBO chooses, if both are installed.
set(wanted "$ENV{PANTER_GAZEBO}")
if(NOT wanted MATCHES "^(fortress|harmonic)?$")
  message(FATAL_ERROR "PANTER_GAZEBO is \"${wanted}\". Set it to fortress or harmonic.")
endif()
set(release "")

if(NOT wanted STREQUAL harmonic)
  find_package(ignition-gazebo6 QUIET)
  if(ignition-gazebo6_FOUND)
    find_package(ignition-math6 QUIET REQUIRED COMPONENTS eigen3)
    set(release fortress)
    set(gazebo_libraries ignition-gazebo6::core ignition-math6::eigen3)
  endif()
endif()

if(NOT release AND NOT wanted STREQUAL fortress)
  find_package(gz-sim8 QUIET)
  if(gz-sim8_FOUND)
    find_package(gz-math7 QUIET REQUIRED COMPONENTS eigen3)
    set(release harmonic)
    set(gazebo_libraries gz-sim8::core gz-math7::eigen3)
  endif()
endif()

if(wanted AND NOT release)
  message(FATAL_ERROR "PANTER_GAZEBO is ${wanted}, but that release of Gazebo was not found.")
endif()

# panter_common/gazebo.py imports this module, to learn which release was built against.
set(release_module ${CMAKE_CURRENT_BINARY_DIR}/panter_gazebo_release.py)
file(WRITE ${release_module} "NAME = \"${release}\"\n")
