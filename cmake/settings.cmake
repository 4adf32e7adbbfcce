# Compiler settings for all of the project's own targets.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# emulator/support/install.cpp finds these folders from the running code, so an installed tree can be moved. The build
# tree is laid out in the same way.
set(CMAKE_INSTALL_BINDIR bin)
set(CMAKE_INSTALL_LIBDIR lib)
set(CMAKE_INSTALL_INCLUDEDIR include)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/lib>")
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
endif()

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KI_WERROR}>:-Werror>)
# A switch without a default must name every case, so a new opcode or language does not compile until it is handled.
add_compile_options(-Werror=switch)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 warns about its own std::string and its own AVX-512 intrinsics.
    add_compile_options(-Wno-restrict)
    set(KI_AVX512_WARNINGS -Wno-maybe-uninitialized)
endif()
# The engines must give the same bits, so the compiler may not fuse a multiplication with an addition.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
# As in OpenCL C. It is not so by default on Arm.
add_compile_options(-fsigned-char)

if(KI_SANITIZE)
    add_compile_options(-fsanitize=${KI_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${KI_SANITIZE})
endif()
