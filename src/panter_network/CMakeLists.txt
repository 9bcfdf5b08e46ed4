cmake_minimum_required(VERSION 3.22)
project(panter_network LANGUAGES C)

add_library(panter_loopback SHARED loopback.c)
target_compile_options(panter_loopback PRIVATE -Wall -Wextra)

if(SKBUILD)
  install(TARGETS panter_loopback DESTINATION panter_libraries)
else()
  install(TARGETS panter_loopback DESTINATION lib)
  install(FILES package.xml hooks/library_path.dsv hooks/network.sh
    DESTINATION share/${PROJECT_NAME})
endif()
