# Installation, find_package(ki-emu), and a Debian package from `cpack`.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ki-emu)
install(TARGETS ki-emu ki-compile)
install(TARGETS ki_emu EXPORT ki-emu)
install(DIRECTORY include/ki TYPE INCLUDE)
install(EXPORT ki-emu NAMESPACE ki:: FILE ki-emu-config.cmake DESTINATION ${config_folder})
write_basic_package_version_file(ki-emu-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ki-emu-config-version.cmake DESTINATION ${config_folder})
install(FILES README.md LICENSE DESTINATION share/doc/ki-emu)
install(DIRECTORY docs examples DESTINATION share/doc/ki-emu)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_STRIP_FILES ON)
    set(CPACK_PACKAGE_CONTACT "The ki-emu authors")
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # Headers that kernels are compiled with.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_VERSION_MAJOR}-dev, libstdc++-dev")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS binutils)
    include(CPack)
endif()
