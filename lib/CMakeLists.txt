# SPDX-License-Identifier: MIT
# The pool library, for add_subdirectory. tlsf-firmware(7) lists the targets.
cmake_minimum_required(VERSION 3.13)
project(tlsf C)

# A cache entry would hide what the parent project has just set.
if(NOT DEFINED TLSF_ALIGN)
  set(TLSF_ALIGN "" CACHE STRING "Alignment of blocks, if not max_align_t's")
endif()
if(NOT DEFINED TLSF_HEAPS)
  set(TLSF_HEAPS "" CACHE STRING "Number of heap indexes in firmware, if not 8")
endif()
option(TLSF_CHECKED "Make every pool a checked one" OFF)
option(TLSF_TRACE "Record the calls of firmware for tlsf-trace" OFF)

file(GLOB sources *.c)
add_library(tlsf STATIC ${sources})
add_library(tlsf::tlsf ALIAS tlsf)
target_include_directories(tlsf PUBLIC .)
set_target_properties(tlsf PROPERTIES C_STANDARD 11 C_EXTENSIONS ON)
target_compile_options(tlsf PRIVATE -ffunction-sections -fdata-sections)
foreach(option TLSF_ALIGN TLSF_HEAPS)
  if(${option})
    target_compile_definitions(tlsf PUBLIC ${option}=${${option}})
  endif()
endforeach()
if(TLSF_CHECKED)
  target_compile_definitions(tlsf PRIVATE TLSF_CHECKED=1)
endif()
if(TLSF_TRACE)
  target_sources(tlsf PRIVATE ports/trace.c)
  target_compile_definitions(tlsf PUBLIC TLSF_TRACE=1)
endif()

# As installed: its symbols stay private, so each plug-in has its default pool.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  file(GLOB_RECURSE sources linux/*.c)
  target_sources(tlsf PRIVATE ${sources})
  target_compile_definitions(tlsf PRIVATE TLSF_LINUX _GNU_SOURCE)
  target_compile_options(tlsf PRIVATE -fno-semantic-interposition)
  set_target_properties(tlsf PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_link_libraries(tlsf PUBLIC -pthread -Wl,--exclude-libs,libtlsf.a)

  # Built only if it is linked. tlsf-trace records the calls of this one.
  add_library(tlsf_shared SHARED EXCLUDE_FROM_ALL
    $<TARGET_PROPERTY:tlsf,SOURCES>)
  add_library(tlsf::shared ALIAS tlsf_shared)
  target_include_directories(tlsf_shared PUBLIC .)
  target_compile_definitions(tlsf_shared PRIVATE
    $<TARGET_PROPERTY:tlsf,COMPILE_DEFINITIONS>)
  set_target_properties(tlsf_shared PROPERTIES OUTPUT_NAME tlsf SOVERSION 0
    C_STANDARD 11 C_EXTENSIONS ON C_VISIBILITY_PRESET hidden)
  target_link_libraries(tlsf_shared PRIVATE -pthread -Wl,-Bsymbolic-functions
    "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libtlsf.sym")
endif()

add_library(tlsf_conte INTERFACE)
add_library(tlsf::conte ALIAS tlsf_conte)
target_include_directories(tlsf_conte INTERFACE tlsf/conte)
target_link_libraries(tlsf_conte INTERFACE tlsf)

# A port is compiled as part of the program. So it sees the program's headers
# and options, and the linker cannot pass it over as it could an archive.
function(tlsf_add_port name)
  add_library(tlsf_${name} INTERFACE)
  add_library(tlsf::${name} ALIAS tlsf_${name})
  foreach(file ${name} ${ARGN})
    target_sources(tlsf_${name} INTERFACE
      "${CMAKE_CURRENT_SOURCE_DIR}/ports/${file}.c")
  endforeach()
  target_link_libraries(tlsf_${name} INTERFACE tlsf)
endfunction()

tlsf_add_port(newlib libc)
tlsf_add_port(picolibc libc)
tlsf_add_port(freertos)
tlsf_add_port(lwip)
