cmake_minimum_required(VERSION 3.22)
project(separate LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(steps STATIC steps.cu)
add_executable(program main.cu count.cpp)
target_link_libraries(program PRIVATE steps CUDA::cudart)
