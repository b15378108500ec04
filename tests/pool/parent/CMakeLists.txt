# SPDX-License-Identifier: MIT
# A project that builds the library from source: PROGRAM, linked with TARGETS.
cmake_minimum_required(VERSION 3.14)
project(parent C)

include(FetchContent)
FetchContent_Declare(tlsf SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../..")
FetchContent_MakeAvailable(tlsf)

add_executable(program ${PROGRAM})
target_include_directories(program PRIVATE ../../firmware/stand-in)
target_link_libraries(program PRIVATE ${TARGETS})
