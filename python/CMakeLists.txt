# The Python package. Its folder is a prefix, with bin, lib and include, so the module lies in lib.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emulator/hosts/python/*.cpp)
pybind11_add_module(ki-python NO_EXTRAS ${sources})
set_target_properties(ki-python PROPERTIES OUTPUT_NAME _core)
ki_expose_folder(ki-python PRIVATE hosts/python)
target_compile_options(ki-python PRIVATE -O1)
target_link_libraries(ki-python PRIVATE ki_session)
add_dependencies(ki-python ki-emu ki-opencl)

if(SKBUILD)
    install(TARGETS ki-python DESTINATION lib)
    return()
endif()

# With python/ of the build folder on PYTHONPATH, the package runs from there.
set(package ${CMAKE_CURRENT_BINARY_DIR}/ki_emu)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS ki_emu/*.py)
foreach(path ${modules} ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()
