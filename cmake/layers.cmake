# The layers of emulator/. A target's include path holds only links to its own folder and to those of the targets that
# it uses, so an include against the layers is a header that is not found.

# Lets a target, and with PUBLIC those that link it, include "FOLDER/...".
function(ki_expose_folder target visibility folder)
    set(root ${PROJECT_BINARY_DIR}/layers/${target})
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY ${root}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/emulator/${folder} ${root}/${folder} SYMBOLIC)
    target_include_directories(${target} ${visibility} ${root})
endfunction()

# Makes the static library ki_NAME of a folder. The further arguments are its links, and so all that it may use.
function(ki_layer folder)
    cmake_path(GET folder FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/lanes/[a-z_]+.cpp$")
    add_library(ki_${name} STATIC ${sources})
    ki_expose_folder(ki_${name} PUBLIC ${folder})
    target_link_libraries(ki_${name} ${ARGN})
endfunction()
