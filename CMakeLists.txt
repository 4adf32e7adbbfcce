cmake_minimum_required(VERSION 3.22)
project(ki-emu VERSION 0.1.0 DESCRIPTION "A CPU emulator and checker for GPU kernels" LANGUAGES C CXX)

option(KI_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KI_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KI_WERROR "Treat warnings as errors" OFF)
set(KI_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/settings.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(emulator)
add_subdirectory(tools)
if(KI_BUILD_BENCH)
    add_subdirectory(bench)
endif()
