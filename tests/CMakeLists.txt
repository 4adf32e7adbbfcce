find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ki-tests ${sources})
target_compile_definitions(ki-tests PRIVATE KI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KI_EMU_PROGRAM="$<TARGET_FILE:ki-emu>")
target_compile_options(ki-tests PRIVATE -O0)
target_link_libraries(ki-tests PRIVATE ki_cli ki::emu Catch2::Catch2)
add_dependencies(ki-tests ki-emu)
if(KI_BUILD_CONFORMANCE)
    file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
    target_sources(ki-tests PRIVATE ${sources})
    target_include_directories(ki-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(ki-tests PRIVATE ki_conformance)
    add_dependencies(ki-tests ki-conform)
endif()

catch_discover_tests(ki-tests PROPERTIES TIMEOUT 600 ENVIRONMENT KI_EMU_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/cpp examples)
add_test(NAME "examples pass" COMMAND ki-emu test ${PROJECT_SOURCE_DIR}/examples)
set(others "examples pass")
if(KI_BUILD_BENCH)
    add_test(NAME "the benchmark finds the engines agreeing"
             COMMAND ki-bench --seconds 0 --rounds 1 --skip simd-1-thread,drivers)
    list(APPEND others "the benchmark finds the engines agreeing")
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
