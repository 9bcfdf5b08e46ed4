# The force laws are in headers. The files in src/ set them up, and combine them into a step.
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
add_library(dynamics STATIC src/chassis_contact.cc src/control.cc src/energy_balance.cc
  src/engine.cc src/ground.cc src/integrate.cc src/powertrain.cc src/step.cc src/suspension.cc
  src/tyre.cc src/vehicle.cc src/wheels.cc)
# A unity build parses Eigen's headers only once, and can inline one file's functions in another.
set(library_properties POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden)
set_target_properties(dynamics PROPERTIES OUTPUT_NAME panter_dynamics ${library_properties})
target_compile_features(dynamics PUBLIC cxx_std_17)
# Unlike -ffast-math, these keep the meaning of NaN and infinity, which Select relies on. Do not add
# -fno-signed-zeros or -fassociative-math: they can make xsimd's sine and cosine wrong.
target_compile_options(dynamics PUBLIC -Wall -Wextra -Wno-psabi -fno-math-errno -fno-trapping-math)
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
  set_target_properties(panter_dynamics PROPERTIES UNITY_BUILD ON)
  target_compile_options(panter_dynamics PRIVATE -fno-plt)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    include(avx2.cmake)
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
