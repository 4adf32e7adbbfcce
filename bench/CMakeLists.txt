find_package(OpenCL REQUIRED)
add_executable(ki-bench main.cpp contenders.cpp measure.cpp opencl_device.cpp plot.cpp saxpy.cpp scaling.cpp table.cpp)
target_compile_definitions(ki-bench PRIVATE CL_TARGET_OPENCL_VERSION=120 KI_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(ki-bench PRIVATE -O1)
# The plain loop is the limit, so it gets all that this machine has.
set_source_files_properties(saxpy.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
target_link_libraries(ki-bench PRIVATE ki_cli ki_conformance OpenCL::OpenCL CLI11::CLI11)
add_dependencies(ki-bench ki-emu ki-opencl)

add_executable(ki-bench-barrier native_barrier.cpp)
target_link_libraries(ki-bench-barrier PRIVATE ki::emu Boost::context)

add_executable(ki-bench-built-ins built_ins.cpp)
target_compile_definitions(ki-bench-built-ins PRIVATE KI_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_compile_options(ki-bench-built-ins PRIVATE -O0)
target_include_directories(ki-bench-built-ins SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})
target_link_libraries(ki-bench-built-ins PRIVATE ki::emu ki_support ${OPENBLAS_LINK_LIBRARIES})
