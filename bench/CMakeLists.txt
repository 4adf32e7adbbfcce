find_package(OpenCL REQUIRED)
add_executable(ki-bench main.cpp contenders.cpp measure.cpp opencl_device.cpp)
target_compile_definitions(ki-bench PRIVATE CL_TARGET_OPENCL_VERSION=120 KI_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/workloads")
target_compile_options(ki-bench PRIVATE -O1)
target_link_libraries(ki-bench PRIVATE ki_cli ki_conformance OpenCL::OpenCL CLI11::CLI11)
add_dependencies(ki-bench ki-compile ki-opencl)

add_executable(ki-bench-barrier native_barrier.cpp)
target_link_libraries(ki-bench-barrier PRIVATE ki::emu Boost::context)
