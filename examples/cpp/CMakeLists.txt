# A project that uses ki-emu: an installed one, or one that is fetched if KI_EMU_GIT names a repository.
cmake_minimum_required(VERSION 3.22)
project(transpose CXX)

if(KI_EMU_GIT)
    include(FetchContent)
    FetchContent_Declare(ki-emu GIT_REPOSITORY ${KI_EMU_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(ki-emu)
elseif(NOT TARGET ki::emu)
    find_package(ki-emu REQUIRED)
endif()

add_executable(transpose main.cpp)
target_link_libraries(transpose PRIVATE ki::emu)
