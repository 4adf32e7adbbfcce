find_package(OpenCL REQUIRED)

foreach(language opencl native cuda)
    file(READ preludes/${language}.h ${language}_prelude)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS preludes/${language}.h)
endforeach()
configure_file(backends/preludes.hpp.in generated/preludes.hpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ki_conformance STATIC ${sources})
target_include_directories(ki_conformance PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(ki_conformance PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS
                           KI_INCLUDE_FROM_BIN="${KI_INCLUDE_FROM_BIN}" KI_EMU_VERSION="${PROJECT_VERSION}")
# Its time goes to the back ends' compilers.
target_compile_options(ki_conformance PRIVATE -O0)
target_link_libraries(ki_conformance PUBLIC ki_dbk PRIVATE ki::emu OpenCL::OpenCL ${CMAKE_DL_LIBS})
