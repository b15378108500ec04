# SPDX-License-Identifier: MIT
# A project that uses the installed library: see ../install.sh.
cmake_minimum_required(VERSION 3.10)
project(consumer C)

find_package(tlsf 999 QUIET)
if(tlsf_FOUND)
  message(FATAL_ERROR "tlsf ${tlsf_VERSION} was taken for a later version")
endif()
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  foreach(range 0.0.1...0.0.9 0.0.1...<0.1.0)
    find_package(tlsf ${range} QUIET)
    if(tlsf_FOUND)
      message(FATAL_ERROR "tlsf ${tlsf_VERSION} was taken for ${range}")
    endif()
  endforeach()
  find_package(tlsf 0.1...<999 REQUIRED)
endif()
find_package(tlsf 0.1 REQUIRED)
find_package(tlsf REQUIRED)

foreach(name one other)
  add_library(${name} SHARED plugin.c)
  target_compile_definitions(${name} PRIVATE PLUGIN=plugin_${name})
  target_link_libraries(${name} PRIVATE tlsf::tlsf)
endforeach()

add_executable(host host.c)
target_link_libraries(host PRIVATE tlsf::shared one other)

add_executable(conte conte.c)
target_link_libraries(conte PRIVATE tlsf::conte)
