# The laws are headers. The ROS nodes need the driver's Python module; pip builds the fast engine's too.
cmake_minimum_required(VERSION 3.22)
project(panter_dynamics LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Eigen3 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(FATAL_ERROR "Eigen was not found. On Ubuntu: sudo apt install libeigen3-dev")
endif()
add_library(dynamics INTERFACE)
target_compile_features(dynamics INTERFACE cxx_std_17)
target_compile_options(dynamics INTERFACE -Wall -Wextra -fno-math-errno)
target_include_directories(dynamics INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/..> $<INSTALL_INTERFACE:include>)
target_link_libraries(dynamics INTERFACE Eigen3::Eigen)

if(NOT SKBUILD)
  find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
  find_package(pybind11 CONFIG REQUIRED)
endif()
pybind11_add_module(panter_driver NO_EXTRAS python/driver.cc)
target_link_libraries(panter_driver PRIVATE dynamics)

if(SKBUILD)
  find_package(Threads REQUIRED)
  pybind11_add_module(panter_dynamics NO_EXTRAS python/engine.cc python/laws.cc)
  target_link_libraries(panter_dynamics PRIVATE dynamics Threads::Threads)
  # Compiled apart, the two files would each compile all the laws.
  set_target_properties(panter_dynamics PROPERTIES UNITY_BUILD ON)
  # These take a third off a step. NaN and infinity keep their meaning, which -ffast-math would lose.
  # Eigen's own vector code costs more than it saves on three numbers.
  target_compile_definitions(panter_dynamics PRIVATE EIGEN_DONT_VECTORIZE)
  target_compile_options(panter_dynamics PRIVATE -O3 -fno-tree-slp-vectorize
    -fassociative-math -freciprocal-math -fno-signed-zeros -fno-trapping-math)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # The processor chooses between two copies when the module loads.
    target_compile_options(panter_dynamics PRIVATE -mtune=generic
      "-DPANTER_HOT=__attribute__((flatten,target_clones(\"fma\",\"default\")))")
  endif()
  install(TARGETS panter_dynamics panter_driver DESTINATION .)
  install(FILES python/panter_dynamics.pyi python/panter_driver.pyi DESTINATION .)
else()
  install(TARGETS panter_driver DESTINATION lib/${PROJECT_NAME})
  install(DIRECTORY . DESTINATION include/${PROJECT_NAME} FILES_MATCHING PATTERN *.hh)
  install(TARGETS dynamics EXPORT ${PROJECT_NAME}Config)
  install(EXPORT ${PROJECT_NAME}Config DESTINATION share/${PROJECT_NAME}/cmake)
  install(FILES package.xml hooks/python_path.dsv DESTINATION share/${PROJECT_NAME})
endif()
