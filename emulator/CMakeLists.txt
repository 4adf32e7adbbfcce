# One static library per folder. Its links are the only dependencies that the folder may have.
function(ki_folder name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/lanes/[a-z_]+.cpp$")
    add_library(ki_${name} STATIC ${sources})
    target_include_directories(ki_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(ki_${name} ${ARGN})
endfunction()

ki_folder(ir PUBLIC fmt::fmt)
ki_folder(ops PUBLIC ki_ir PkgConfig::SLEEF)
ki_folder(report PUBLIC ki_ir nlohmann_json::nlohmann_json)
foreach(part page.css elements.js source.js timeline.js map.js profile.js page.js)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
    file(READ report/page/${part} text)
    if(part MATCHES "css$")
        set(page_css "${text}")
    else()
        string(APPEND page_script "${text}")
    endif()
endforeach()
configure_file(report/page/frame.hpp.in page_frame.hpp @ONLY)
target_include_directories(ki_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# They run once, and optimising the JSON library into each only slows the build.
set_source_files_properties(report/page.cpp report/picture.cpp report/sarif.cpp report/summary.cpp
                            PROPERTIES COMPILE_OPTIONS -Og)
ki_folder(memory PUBLIC ki_ops ki_report)
ki_folder(sync PUBLIC ki_ops ki_report)
ki_folder(check PUBLIC ki_memory)
ki_folder(engine PUBLIC ki_check ki_sync)
ki_folder(fiber PUBLIC ki_engine Boost::context)
ki_folder(simd PUBLIC ki_engine)
# Its bookkeeping reads small fields just after writing them, and reading two at once stalls the processor.
target_compile_options(ki_simd PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)

function(ki_lane_kernels isa)
    add_library(ki_lanes_${isa} OBJECT simd/lanes/kernels.cpp)
    target_link_libraries(ki_lanes_${isa} PRIVATE ki_ops xsimd)
    target_compile_definitions(ki_lanes_${isa} PRIVATE KI_ISA=${isa})
    # Optimised in every kind of build: see the top of kernels.cpp.
    target_compile_options(ki_lanes_${isa} PRIVATE -O3 -g0 -fopenmp-simd ${ARGN})
    target_sources(ki_simd PRIVATE $<TARGET_OBJECTS:ki_lanes_${isa}>)
endfunction()

ki_lane_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mf16c)
    ki_lane_kernels(avx2 ${avx2_flags})
    ki_lane_kernels(avx512 ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl
                    -mprefer-vector-width=512 ${KI_AVX512_WARNINGS})
endif()

ki_folder(runtime PUBLIC ki_fiber ki_simd spdlog::spdlog PRIVATE TBB::tbb Threads::Threads)
ki_folder(dbk PUBLIC ki_runtime PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(ki_dbk PUBLIC ${PROJECT_SOURCE_DIR}/include)
# Only the header: the library is loaded when it is needed.
target_include_directories(ki_dbk SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})
ki_folder(debug PUBLIC ki_runtime)
# All but the machine waits for a person.
target_compile_options(ki_debug PRIVATE -Og)
set_source_files_properties(debug/machine.cpp PROPERTIES COMPILE_OPTIONS -O2)

# The library behind the public headers. It exports only what they declare.
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(ki_emu SHARED ${api_sources})
add_library(ki::emu ALIAS ki_emu)
set_target_properties(ki_emu PROPERTIES OUTPUT_NAME ki-emu EXPORT_NAME emu VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(ki_emu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(ki_emu PUBLIC cxx_std_20)
target_compile_definitions(ki_emu PRIVATE KI_BIN_FROM_LIB="${KI_BIN_FROM_LIB}")
target_link_libraries(ki_emu PRIVATE ki_dbk ${CMAKE_DL_LIBS})

# The OpenCL driver. Its own calls must not reach the loader, which exports the same names, and it stays loaded since
# its threads and exit handler outlive a dlclose.
file(GLOB_RECURSE opencl_sources CONFIGURE_DEPENDS opencl/*.cpp)
add_library(ki-opencl SHARED ${opencl_sources})
target_compile_definitions(ki-opencl PRIVATE ${KI_OPENCL_DEFINITIONS} KI_BIN_FROM_LIB="${KI_BIN_FROM_LIB}"
                                             KI_EMU_VERSION="${PROJECT_VERSION}")
target_compile_options(ki-opencl PRIVATE -O1)
target_include_directories(ki-opencl SYSTEM PRIVATE ${KI_OPENCL_INCLUDE_DIR})
target_link_libraries(ki-opencl PRIVATE ki_dbk ${CMAKE_DL_LIBS})
target_link_options(ki-opencl PRIVATE LINKER:-Bsymbolic,-z,nodelete
                                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opencl/exports.map)

add_library(ki-pocl SHARED pocl/pocl.cpp)
target_compile_definitions(ki-pocl PRIVATE ${KI_OPENCL_DEFINITIONS})
target_include_directories(ki-pocl PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(ki-pocl SYSTEM PRIVATE ${KI_OPENCL_INCLUDE_DIR})
target_link_libraries(ki-pocl PRIVATE ki-opencl)
target_link_options(ki-pocl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/pocl/exports.map)
set_target_properties(ki-pocl PROPERTIES INSTALL_RPATH $ORIGIN)

ki_folder(frontend PUBLIC ki_ir ${KI_CLANG_LIBRARY} LLVM PRIVATE PkgConfig::SPIRV_TOOLS)
target_include_directories(ki_frontend SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} PRIVATE ${KI_SPIRV_INCLUDE_DIR})
target_compile_definitions(ki_frontend PRIVATE KI_CLANG_INCLUDE_DIR="${KI_CLANG_INCLUDE_DIR}")
set_source_files_properties(frontend/cpp_dialect.cpp PROPERTIES COMPILE_DEFINITIONS KI_INCLUDE_FROM_BIN="${KI_INCLUDE_FROM_BIN}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS frontend/builtins/images.cl)
file(READ frontend/builtins/images.cl image_library)
configure_file(frontend/builtins/images.hpp.in images.hpp @ONLY)
target_include_directories(ki_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Nearly all of a compilation is spent inside Clang, and optimising around its headers only slows the build.
target_compile_options(ki_frontend PRIVATE -O1)
# GCC wrongly sees a null pointer in Clang's own accessor for base classes.
set_source_files_properties(frontend/declarations.cpp PROPERTIES COMPILE_OPTIONS -Wno-nonnull)
