add_executable(ki-compile ki-compile/main.cpp)
target_link_libraries(ki-compile PRIVATE ki_compiler)

# All of ki-emu but its main function, for the programs that it hands over to, and for tests.
file(GLOB sources CONFIGURE_DEPENDS ki-emu/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(ki_cli STATIC ${sources})
target_include_directories(ki_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(ki_cli PUBLIC KI_CLANG_VERSION="${LLVM_PACKAGE_VERSION}")
target_link_libraries(ki_cli PUBLIC ki_session PRIVATE CLI11::CLI11)
set_source_files_properties(ki-emu/command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(ki-emu ki-emu/main.cpp)
add_executable(ki::ki-emu ALIAS ki-emu)
target_link_libraries(ki-emu PRIVATE ki_cli)
add_dependencies(ki-emu ki-compile)
add_dependencies(ki_emu ki-compile)
add_dependencies(ki-opencl ki-compile)

add_executable(ki-nvcc ki-nvcc/main.cpp ki-nvcc/arguments.cpp ki-nvcc/toolkit.cpp)
target_include_directories(ki-nvcc PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(ki-nvcc PRIVATE -O0)
target_compile_definitions(ki-nvcc PRIVATE KI_CLANG_PROGRAM="${LLVM_TOOLS_BINARY_DIR}/clang++"
                                           KI_EMU_VERSION="${PROJECT_VERSION}")
target_link_libraries(ki-nvcc PRIVATE ki_runtime)
add_dependencies(ki-cudart ki-compile)
add_dependencies(ki-nvcc ki-cudart)

add_executable(ki-debug ki-debug/main.cpp ki-debug/terminal.cpp)
target_compile_options(ki-debug PRIVATE -O0)
target_link_libraries(ki-debug PRIVATE ki_debug ki_cli PkgConfig::EDIT)
add_dependencies(ki-debug ki-compile)

set_target_properties(ki-compile PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(KI_BUILD_CONFORMANCE)
    add_executable(ki-conform ki-conform/main.cpp ki-conform/commands.cpp ki-conform/conform.cpp ki-conform/fuzz.cpp)
    target_compile_options(ki-conform PRIVATE -O0)
    target_link_libraries(ki-conform PRIVATE ki_conformance ki_cli CLI11::CLI11)
    set_target_properties(ki-conform PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
    add_dependencies(ki-conform ki-compile)
endif()
