# Under colcon this builds the Gazebo systems; under pip, the Python module round the same plant.
cmake_minimum_required(VERSION 3.22)
project(panter_gazebo LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  # Fortress may be in this Python's conda environment, even if that is not activated.
  cmake_path(GET Python_INCLUDE_DIRS PARENT_PATH python_include)
  list(APPEND CMAKE_PREFIX_PATH "${python_include}/..")
endif()

find_package(ignition-gazebo6 QUIET)
if(NOT ignition-gazebo6_FOUND)
  message(FATAL_ERROR
    "Gazebo Fortress was not found. Use ./run, which installs it, or install it yourself:\n"
    "  conda:        conda env create -f environment.yml\n"
    "  Ubuntu 22.04: sudo apt install libignition-gazebo6-dev")
endif()
find_package(ignition-math6 QUIET REQUIRED COMPONENTS eigen3)

add_library(plant STATIC plant/handles.cc plant/plant.cc plant/wheel.cc)
target_include_directories(plant PUBLIC .)
target_compile_options(plant PUBLIC -Wall -Wextra)
target_link_libraries(plant PUBLIC ignition-gazebo6::core ignition-math6::eigen3)

if(SKBUILD)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(panter_gazebo NO_EXTRAS
    stepper/bare_world.cc stepper/bindings.cc stepper/served_world.cc stepper/stepper.cc)
  target_link_libraries(panter_gazebo PRIVATE plant)
  install(TARGETS panter_gazebo DESTINATION .)
  install(FILES python/panter_gazebo.pyi DESTINATION .)
else()
  find_package(ignition-plugin1 QUIET REQUIRED COMPONENTS register)
  add_library(panter_system SHARED plant/system.cc plant/telemetry.cc)
  target_link_libraries(panter_system PRIVATE plant ignition-plugin1::register)
  install(TARGETS panter_system DESTINATION lib)
  foreach(name pacer first_frame)
    add_library(panter_${name} SHARED pacing/${name}.cc)
    target_compile_options(panter_${name} PRIVATE -Wall -Wextra)
    target_link_libraries(panter_${name} PRIVATE ignition-gazebo6::core ignition-plugin1::register)
    install(TARGETS panter_${name} DESTINATION lib)
  endforeach()
  install(FILES package.xml hooks/plugin_path.dsv DESTINATION share/${PROJECT_NAME})
endif()
