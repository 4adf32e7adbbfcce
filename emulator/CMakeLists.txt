# Each layer lists what it may use; see cmake/layers.cmake.
ki_layer(support PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})
set_property(SOURCE support/install.cpp PROPERTY COMPILE_DEFINITIONS KI_CLANG_PROGRAM="${KI_CLANG_PROGRAM}"
                                                                     KI_CLANG_HEADERS="${KI_CLANG_HEADERS}")
ki_layer(ir PUBLIC ki_support)
ki_layer(findings PUBLIC ki_ir)

ki_layer(report PUBLIC ki_findings nlohmann_json::nlohmann_json)
foreach(part page.css elements.js source.js timeline.js map.js profile.js page.js)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page/${part})
    file(READ report/page/${part} text)
    if(part MATCHES "css$")
        set(page_css "${text}")
    else()
        string(APPEND page_js "${text}")
    endif()
endforeach()
configure_file(report/page/frame.hpp.in page_frame.hpp @ONLY)
target_include_directories(ki_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# They run once, and optimising the JSON library into each only slows the build.
set_source_files_properties(report/page.cpp report/picture.cpp report/sarif.cpp report/summary.cpp
                            PROPERTIES COMPILE_OPTIONS -Og)

ki_layer(exec/ops PUBLIC ki_ir PkgConfig::SLEEF)
ki_layer(exec/memory PUBLIC ki_ops ki_findings)
ki_layer(exec/sync PUBLIC ki_ops ki_findings)
ki_layer(exec/check PUBLIC ki_memory)
ki_layer(exec/engine PUBLIC ki_check ki_sync)
ki_layer(exec/fiber PUBLIC ki_engine Boost::context)
ki_layer(exec/simd PUBLIC ki_engine)
# Its bookkeeping reads small fields just after writing them, and reading two at once stalls the processor.
target_compile_options(ki_simd PRIVATE -fno-tree-vectorize -fno-tree-slp-vectorize)

function(ki_lane_kernels isa)
    add_library(ki_lanes_${isa} OBJECT exec/simd/lanes/kernels.cpp)
    ki_expose_folder(ki_lanes_${isa} PRIVATE exec/simd)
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

ki_layer(exec/native PUBLIC ki_engine)

ki_layer(runtime PUBLIC ki_fiber ki_simd ki_native spdlog::spdlog PRIVATE TBB::tbb Threads::Threads)
ki_layer(tensors PUBLIC ki_runtime PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(ki_tensors PUBLIC ${PROJECT_SOURCE_DIR}/include)
# Only the header: the library is loaded when it is needed.
target_include_directories(ki_tensors SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})

ki_layer(session PUBLIC ki_tensors ki_report PRIVATE CLI11::CLI11)
target_compile_definitions(ki_session PUBLIC KI_EMU_VERSION="${PROJECT_VERSION}")
set_source_files_properties(session/options/parser.cpp session/options/table.cpp PROPERTIES COMPILE_OPTIONS -O1)

ki_layer(hosts/debug PUBLIC ki_session)
# All but the stepper waits for a person.
target_compile_options(ki_debug PRIVATE -Og)
set_source_files_properties(hosts/debug/stepper.cpp PROPERTIES COMPILE_OPTIONS -O2)

# The library behind the public headers. It exports only what they declare.
file(GLOB api_sources CONFIGURE_DEPENDS hosts/cpp/*.cpp)
add_library(ki_emu SHARED ${api_sources})
add_library(ki::emu ALIAS ki_emu)
set_target_properties(ki_emu PROPERTIES OUTPUT_NAME ki-emu EXPORT_NAME emu VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(ki_emu PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(ki_emu PUBLIC cxx_std_20)
# backend::kernel() compiles its caller's file again, with the same folders and macros.
target_compile_options(ki_emu INTERFACE
    "-DKI_UNIT_INCLUDE_PATHS=R\"ki($<JOIN:$<TARGET_PROPERTY:INCLUDE_DIRECTORIES>,|>)ki\""
    "-DKI_UNIT_DEFINES=R\"ki($<JOIN:$<TARGET_PROPERTY:COMPILE_DEFINITIONS>,|>$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:|NDEBUG>)ki\"")
ki_expose_folder(ki_emu PRIVATE hosts/cpp)
target_link_libraries(ki_emu PRIVATE ki_session ${CMAKE_DL_LIBS})

# Memory, commands and reports, for both drivers.
ki_layer(hosts/opencl/core PUBLIC ki_session ${CMAKE_DL_LIBS})
target_compile_definitions(ki_core PUBLIC ${KI_OPENCL_DEFINITIONS})
target_compile_options(ki_core PUBLIC -O1)
target_include_directories(ki_core SYSTEM PUBLIC ${KI_OPENCL_INCLUDE_DIR})

# The OpenCL driver. Its own calls must not reach the loader, which exports the same names, and it stays loaded since
# its threads and exit handler outlive a dlclose.
file(GLOB_RECURSE opencl_sources CONFIGURE_DEPENDS hosts/opencl/api/*.cpp)
add_library(ki-opencl SHARED ${opencl_sources})

ki_expose_folder(ki-opencl PUBLIC hosts/opencl)
target_link_libraries(ki-opencl PRIVATE ki_core)
target_link_options(ki-opencl PRIVATE LINKER:-Bsymbolic,-z,nodelete
                                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hosts/opencl/exports.map)

add_library(ki-pocl SHARED hosts/pocl/pocl.cpp)
target_compile_definitions(ki-pocl PRIVATE ${KI_OPENCL_DEFINITIONS})
target_include_directories(ki-pocl SYSTEM PRIVATE ${KI_OPENCL_INCLUDE_DIR})
target_link_libraries(ki-pocl PRIVATE ki-opencl)
target_link_options(ki-pocl PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hosts/pocl/exports.map)
set_target_properties(ki-pocl PROPERTIES INSTALL_RPATH $ORIGIN)

# CUDA's runtime. Without a soname, a program records its whole path, and needs no search path.
file(GLOB cuda_sources CONFIGURE_DEPENDS hosts/cuda/*.cpp)
add_library(ki-cudart SHARED ${cuda_sources})
ki_expose_folder(ki-cudart PRIVATE hosts/cuda)
set_target_properties(ki-cudart PROPERTIES NO_SONAME ON)
target_include_directories(ki-cudart SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include/ki/cuda/api)
target_link_libraries(ki-cudart PRIVATE ki_core)
target_link_options(ki-cudart PRIVATE LINKER:-Bsymbolic,-z,nodelete
                                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hosts/cuda/exports.map)

ki_layer(compiler PUBLIC ki_ir ${clang_library} LLVM PRIVATE PkgConfig::SPIRV_TOOLS)
target_include_directories(ki_compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} PRIVATE ${KI_SPIRV_INCLUDE_DIR})
foreach(library images pipes enqueue)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS compiler/builtins/${library}.cl)
    file(READ compiler/builtins/${library}.cl ${library}_library)
endforeach()
configure_file(compiler/builtins/libraries.hpp.in libraries.hpp @ONLY)
target_include_directories(ki_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Nearly all of a compilation is spent inside Clang, and optimising around its headers only slows the build.
target_compile_options(ki_compiler PRIVATE -O1)
# GCC wrongly sees a null pointer in Clang's own accessor for base classes.
set_source_files_properties(compiler/clang/declarations.cpp compiler/clang/native_kernels.cpp PROPERTIES COMPILE_OPTIONS -Wno-nonnull)
