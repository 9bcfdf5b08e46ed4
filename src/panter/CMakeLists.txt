# The wheel's compiled modules. It leaves out Gazebo's if Gazebo is not installed.
cmake_minimum_required(VERSION 3.22)
project(panter LANGUAGES C CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
# Eigen and Gazebo may be in this Python's conda environment, even if that is not activated.
cmake_path(GET Python_INCLUDE_DIRS PARENT_PATH python_include)
list(APPEND CMAKE_PREFIX_PATH "${python_include}/..")

add_subdirectory(../panter_dynamics dynamics)
add_subdirectory(../panter_gazebo gazebo)
add_subdirectory(../panter_network network)
