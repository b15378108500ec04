# SPDX-License-Identifier: MIT
# A project that links the installed malloc: see ../linking.sh.
cmake_minimum_required(VERSION 3.13)
project(consumer CXX)

find_package(tlsf REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(by_pkg_config REQUIRED IMPORTED_TARGET tlsf-malloc)

add_library(silent OBJECT ../silent.cc)
add_link_options(-Wl,--as-needed,--gc-sections)

function(add_program name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE silent ${ARGN})
endfunction()

add_program(default tlsf::malloc)
add_program(shared tlsf::malloc_shared)
add_program(pkg-config PkgConfig::by_pkg_config)
if(TARGET tlsf::tlsf)
  add_program(static tlsf::malloc tlsf::tlsf -static)
endif()
