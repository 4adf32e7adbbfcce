# What find_package(ki-emu) reads.
include(${CMAKE_CURRENT_LIST_DIR}/ki-emu-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kernel_tests.cmake)
