# What other projects need to find an installation: pkg-config and find_package.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH prefix_from_pkgconfig "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_PREFIX}")
configure_file(gpublas.pc.in gpublas.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpublas.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT development)

set(cmake_folder "${CMAKE_INSTALL_LIBDIR}/cmake/gpublas")
write_basic_package_version_file(gpublasConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/gpublasConfigVersion.cmake"
        DESTINATION "${cmake_folder}" COMPONENT development)
install(EXPORT gpublas NAMESPACE gpublas:: FILE gpublasConfig.cmake DESTINATION "${cmake_folder}"
        COMPONENT development)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC COMPONENT library)
