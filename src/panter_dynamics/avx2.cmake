# Compiles the fast engine's step a second time, for processors with AVX2. The module panter_dynamics
# chooses between the two when it runs: see engine/instruction_sets.hh.
find_package(xsimd QUIET)
if(NOT xsimd_FOUND OR xsimd_VERSION VERSION_LESS 10)
  message(WARNING "xsimd 10 or later was not found, so the fast engine will be slower. ./run installs it.")
  return()
endif()

add_library(panter_avx2 SHARED
  src/avx2.cc src/chassis_contact.cc src/ground.cc src/integrate.cc src/step.cc src/wheels.cc)
set_target_properties(panter_avx2 PROPERTIES ${library_properties})
target_link_libraries(panter_avx2 PRIVATE Eigen3::Eigen xsimd)
target_compile_features(panter_avx2 PRIVATE cxx_std_17)
target_include_directories(panter_avx2 PRIVATE include)
target_compile_definitions(panter_avx2 PRIVATE
  $<TARGET_PROPERTY:dynamics,INTERFACE_COMPILE_DEFINITIONS> PANTER_AVX2)
target_compile_options(panter_avx2 PRIVATE $<TARGET_PROPERTY:dynamics,INTERFACE_COMPILE_OPTIONS>
  -O3 -mavx2 -mfma -mtune=generic -freciprocal-math -fno-tree-slp-vectorize -fno-plt)
# The library exports one name, so that no other code can call its copy of a standard function.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/avx2.exports "{ global: *kAvx2*; local: *; };")
target_link_options(panter_avx2 PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/avx2.exports LINKER:--no-undefined)

target_link_libraries(panter_dynamics PRIVATE panter_avx2)
target_compile_definitions(panter_dynamics PRIVATE PANTER_HAS_AVX2_LIBRARY)
set_target_properties(panter_dynamics PROPERTIES INSTALL_RPATH $ORIGIN/panter_libraries)
install(TARGETS panter_avx2 DESTINATION panter_libraries)
