find_package(OpenCL REQUIRED)

foreach(language opencl native cuda)
    file(READ preludes/${language}.h ${language}_prelude)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS preludes/${language}.h)
endforeach()
configure_file(backends/preludes.hpp.in generated/preludes.hpp @ONLY)

# It stands apart because the driver's tests use it, and cannot link OpenCL's loader.
add_library(ki_spirv_producer STATIC spirv/producer.cpp)
target_include_directories(ki_spirv_producer PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ki_spirv_producer PUBLIC ki_ir)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/spirv/producer.cpp$")
add_library(ki_conformance STATIC ${sources})
target_include_directories(ki_conformance PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(ki_conformance PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# Its time goes to the back ends' compilers.
target_compile_options(ki_conformance PRIVATE -O0)
target_link_libraries(ki_conformance PUBLIC ki_session ki_spirv_producer PRIVATE ki::emu OpenCL::OpenCL ${CMAKE_DL_LIBS})
