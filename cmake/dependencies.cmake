# Everything comes from the system; tools/dev lists the Debian packages.
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)
find_package(TBB REQUIRED)
find_package(xsimd REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(OPENBLAS REQUIRED openblas)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(SPIRV_TOOLS REQUIRED IMPORTED_TARGET SPIRV-Tools)
find_path(KI_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp REQUIRED)

find_path(KI_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
set(KI_OPENCL_DEFINITIONS CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    list(APPEND KI_OPENCL_DEFINITIONS CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
# Clang's own package file fails unless every tool of its distribution is installed.
find_library(KI_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIRS} REQUIRED NO_DEFAULT_PATH)
find_path(KI_CLANG_INCLUDE_DIR opencl-c-base.h HINTS ${LLVM_LIBRARY_DIRS}/clang/${LLVM_VERSION_MAJOR}/include
          REQUIRED NO_DEFAULT_PATH)

if(KI_BUILD_PYTHON)
    find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
    find_package(pybind11 REQUIRED CONFIG)
endif()
