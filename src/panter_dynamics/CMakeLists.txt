# The force laws are headers. Under pip this also builds their Python module.
cmake_minimum_required(VERSION 3.22)
project(panter_dynamics LANGUAGES CXX)

find_package(Eigen3 REQUIRED NO_MODULE)
add_library(dynamics INTERFACE)
target_compile_features(dynamics INTERFACE cxx_std_17)
target_compile_options(dynamics INTERFACE -Wall -Wextra)
target_include_directories(dynamics INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/..> $<INSTALL_INTERFACE:include>)
target_link_libraries(dynamics INTERFACE Eigen3::Eigen)

if(SKBUILD)
  pybind11_add_module(panter_dynamics NO_EXTRAS python/bindings.cc)
  target_link_libraries(panter_dynamics PRIVATE dynamics)
  install(TARGETS panter_dynamics DESTINATION .)
  install(FILES python/panter_dynamics.pyi DESTINATION .)
else()
  install(DIRECTORY . DESTINATION include/${PROJECT_NAME} FILES_MATCHING PATTERN *.hh)
  install(TARGETS dynamics EXPORT ${PROJECT_NAME}Config)
  install(EXPORT ${PROJECT_NAME}Config DESTINATION share/${PROJECT_NAME}/cmake)
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
endif()
