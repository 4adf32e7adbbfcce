find_package(Catch2 REQUIRED)
include(Catch)

add_library(ki_test_support OBJECT main.cpp support.cpp)
target_include_directories(ki_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_property(SOURCE modules_test.cpp PROPERTY COMPILE_DEFINITIONS KI_LLVM_VERSION="${LLVM_VERSION_MAJOR}")
target_compile_definitions(ki_test_support PUBLIC KI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KI_EMU_PROGRAM="$<TARGET_FILE:ki-emu>")
target_compile_options(ki_test_support PUBLIC -O0)
target_link_libraries(ki_test_support PUBLIC ki_cli ki_spirv_producer Catch2::Catch2)

# A program of its own, since the driver and the loader have the same symbols.
file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(ki-driver-tests ${sources})
target_compile_definitions(ki-driver-tests PRIVATE ${KI_OPENCL_DEFINITIONS} KI_POCL_LIBRARY="$<TARGET_FILE:ki-pocl>")
target_include_directories(ki-driver-tests SYSTEM PRIVATE ${KI_OPENCL_INCLUDE_DIR})
target_link_libraries(ki-driver-tests PRIVATE ki_test_support ki-opencl ki::emu)
add_dependencies(ki-driver-tests ki-emu ki-pocl)
# Its reports must name its own lines, in every kind of build.
set_source_files_properties(driver/origin_test.cpp PROPERTIES COMPILE_OPTIONS "-g1;-O0")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|support).cpp$")
add_executable(ki-tests ${sources})
target_link_libraries(ki-tests PRIVATE ki_test_support ki::emu)
add_dependencies(ki-tests ki-emu ki-debug ki-nvcc)
if(KI_BUILD_CONFORMANCE)
    file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
    target_sources(ki-tests PRIVATE ${sources})
    target_link_libraries(ki-tests PRIVATE ki_conformance)
    add_dependencies(ki-tests ki-conform)
endif()

# Only the preset "fuzzer" can link it. It is declared here so that it is linted.
add_executable(ki-fuzzer EXCLUDE_FROM_ALL fuzzer/readers.cpp)
target_link_libraries(ki-fuzzer PRIVATE ki_cli ki_compiler)
target_link_options(ki-fuzzer PRIVATE -fsanitize=fuzzer)

# The limit is there to end hangs, and sanitizers make some tests ten times slower.
set(test_seconds 600)
if(KI_SANITIZE)
    set(test_seconds 3600)
endif()
foreach(program ki-tests ki-driver-tests)
    catch_discover_tests(${program} PROPERTIES TIMEOUT ${test_seconds}
        ENVIRONMENT KI_EMU_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
add_test(NAME "the driver exports only OpenCL and links no LLVM"
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-exports $<TARGET_FILE:ki-opencl>)

# A program that ki-nvcc builds has no sanitizer of its own, and cannot load one.
if(NOT KI_SANITIZE)
    file(GLOB programs CONFIGURE_DEPENDS cuda/programs/*.cu cuda/toolkit/*.cu)
    foreach(program ${programs} ${CMAKE_CURRENT_SOURCE_DIR}/cuda/project)
        cmake_path(GET program STEM name)
        add_test(NAME "CUDA: ${name}" COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/check $<TARGET_FILE_DIR:ki-emu> ${program})
        set_tests_properties("CUDA: ${name}" PROPERTIES SKIP_RETURN_CODE 77
                             ENVIRONMENT KI_EMU_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
    endforeach()
endif()

# Each is a target, a header that it may include, and one that it may not.
foreach(case "ki_ir;support/text.hpp;findings/finding.hpp" "ki_simd;findings/log.hpp;report/wording.hpp"
             "ki_fiber;exec/check/batch.hpp;exec/simd/isa.hpp" "ki_report;findings/cause.hpp;exec/ops/half.hpp"
             "ki_session;report/wording.hpp;compiler/compile.hpp" "ki-opencl;session/launcher.hpp;hosts/debug/session.hpp")
    list(POP_FRONT case target)
    add_test(NAME "an include against the layers fails in ${target}"
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layers ${CMAKE_CXX_COMPILER} ${case}
                     "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>" COMMAND_EXPAND_LISTS)
endforeach()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/cpp examples)
add_test(NAME "examples pass" COMMAND ki-emu test ${PROJECT_SOURCE_DIR}/examples)
set(others "examples pass")
if(KI_BUILD_CONFORMANCE)
    set(brief --rounds 2 --patience 20000)
    add_test(NAME "the conformance suite passes through the driver" COMMAND ki-emu conform --backend opencl:$<TARGET_FILE:ki-opencl> ${brief})
    add_test(NAME "the conformance suite passes as SPIR-V" COMMAND ki-emu conform --backend spirv:$<TARGET_FILE:ki-opencl> ${brief})
    add_executable(batched_matmul ${PROJECT_SOURCE_DIR}/examples/batched_matmul.c)
    target_include_directories(batched_matmul PRIVATE ${PROJECT_SOURCE_DIR}/include)
    find_package(OpenCL REQUIRED)
    target_link_libraries(batched_matmul PRIVATE OpenCL::OpenCL)
    if(NOT KI_SANITIZE)
        add_test(NAME "a C program runs a batched, transposed matmul" COMMAND ki-emu exec -- $<TARGET_FILE:batched_matmul>)
        set_tests_properties("a C program runs a batched, transposed matmul" PROPERTIES
                             PASS_REGULAR_EXPRESSION "34 16 18 42 23 24\n66 110 94 72 120 103" FAIL_REGULAR_EXPRESSION "error")
    endif()
    list(APPEND others "the conformance suite passes through the driver" "the conformance suite passes as SPIR-V")
endif()
if(KI_BUILD_BENCH)
    add_test(NAME "the benchmark finds the engines agreeing"
             COMMAND ki-bench --seconds 0 --rounds 1 --skip 1-thread,no-driver,drivers)
    list(APPEND others "the benchmark finds the engines agreeing")
endif()
if(KI_BUILD_PYTHON)
    add_test(NAME "the Python package" COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
                                               ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
    list(APPEND others "the Python package")
endif()
find_program(KI_NODE node)
if(KI_NODE)
    file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/editors/vscode/test/*.test.js)
    add_test(NAME "the extension for VS Code" COMMAND ${CMAKE_COMMAND} -E env KI_EMU=$<TARGET_FILE:ki-emu> ${KI_NODE} --test ${scripts})
    list(APPEND others "the extension for VS Code")
endif()
if(NOT KI_SANITIZE)
    add_test(NAME "an installed package works after it is moved"
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-package ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    list(APPEND others "an installed package works after it is moved")
endif()
set_tests_properties(${others} PROPERTIES ENVIRONMENT KI_EMU_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

if(TARGET ki_lanes_avx2 AND NOT KI_SANITIZE)
    add_test(NAME "code for one instruction set cannot leak into another"
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-isa-symbols $<TARGET_OBJECTS:ki_lanes_avx2> $<TARGET_OBJECTS:ki_lanes_avx512>)
endif()
