# What runs at every step is in headers, so that it can be inlined. The set-up code is in src/.
# The ROS nodes need the driver's Python module. pip also builds the fast engine's.
cmake_minimum_required(VERSION 3.22)
project(panter_dynamics LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Eigen3 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(FATAL_ERROR "Eigen was not found. On Ubuntu: sudo apt install libeigen3-dev")
endif()
add_library(dynamics STATIC src/chassis_contact.cc src/control.cc src/engine.cc src/ground.cc
  src/powertrain.cc src/suspension.cc src/tyre.cc src/vehicle.cc)
# A unity build parses Eigen's headers only once.
set_target_properties(dynamics PROPERTIES OUTPUT_NAME panter_dynamics
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_VISIBILITY_PRESET hidden)
target_compile_features(dynamics PUBLIC cxx_std_17)
target_compile_options(dynamics PUBLIC -Wall -Wextra -fno-math-errno)
# On vectors of three numbers, Eigen's own SIMD code costs more time than it saves. The alignment
# stays at Eigen's default, so that types have the same layout as in Gazebo's libraries.
target_compile_definitions(dynamics PUBLIC
  EIGEN_DONT_VECTORIZE EIGEN_MAX_ALIGN_BYTES=16 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
target_include_directories(dynamics PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(dynamics PUBLIC Eigen3::Eigen)

if(NOT SKBUILD)
  find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
  find_package(pybind11 CONFIG REQUIRED)
endif()
pybind11_add_module(panter_driver NO_EXTRAS python/driver.cc)
target_link_libraries(panter_driver PRIVATE dynamics)
# A call from Python takes far longer than the driver's own work, so a short build matters more.
target_compile_options(panter_driver PRIVATE -O1)

if(SKBUILD)
  find_package(Threads REQUIRED)
  pybind11_add_module(panter_dynamics NO_EXTRAS python/engine.cc python/rigs.cc)
  target_link_libraries(panter_dynamics PRIVATE dynamics Threads::Threads)
  # If the two files were compiled separately, each would compile all the force models.
  set_target_properties(panter_dynamics PROPERTIES UNITY_BUILD ON)
  # These make a step a third faster. Unlike -ffast-math, they keep the meaning of NaN and infinity.
  target_compile_options(panter_dynamics PRIVATE -O3 -fno-tree-slp-vectorize -fno-plt
    -fassociative-math -freciprocal-math -fno-signed-zeros -fno-trapping-math)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # A control period is compiled with and without FMA, and one is chosen when the module loads.
    target_compile_options(panter_dynamics PRIVATE -mtune=generic
      "-DPANTER_HOT=__attribute__((flatten,target_clones(\"fma\",\"default\")))")
  endif()
  install(TARGETS panter_dynamics panter_driver DESTINATION .)
  install(FILES python/panter_dynamics.pyi python/panter_driver.pyi DESTINATION .)
else()
  install(TARGETS panter_driver DESTINATION lib/${PROJECT_NAME})
  install(DIRECTORY include/ DESTINATION include)
  install(TARGETS dynamics EXPORT ${PROJECT_NAME}Config ARCHIVE DESTINATION lib)
  install(EXPORT ${PROJECT_NAME}Config DESTINATION share/${PROJECT_NAME}/cmake)
  install(FILES package.xml hooks/python_path.dsv DESTINATION share/${PROJECT_NAME})
endif()
