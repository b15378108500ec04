# SPDX-License-Identifier: MIT
# For FetchContent and add_subdirectory: the pool library and its ports.
# Autoconf builds and installs everything, the preload and the tools too.
cmake_minimum_required(VERSION 3.13)
project(libtlsf C)
add_subdirectory(lib)
