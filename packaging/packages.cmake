# The packages that CPack makes: a DEB and an RPM of each component, and one tarball of them all.

set(GPUBLAS_MAINTAINER "The gpublas authors <gpublas@example.org>" CACHE STRING
    "The packages' maintainer, as NAME <ADDRESS>. The default address is a placeholder")

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "${GPUBLAS_MAINTAINER}")
set(CPACK_PACKAGE_VENDOR "The gpublas authors")
set(CPACK_PACKAGE_FILE_NAME "gpublas-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_HOLDS_ALL_GPUS ${GPUBLAS_HOLDS_ALL_GPUS})
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/finish.cmake")

# Makes the package NAME of COMPONENT. All but the library's need the library of the same version.
macro(package component name summary description)
    string(TOUPPER ${component} id)
    set(CPACK_DEBIAN_${id}_PACKAGE_NAME ${name})
    set(CPACK_DEBIAN_${id}_DESCRIPTION "${summary}\n${introduction}\n\n${description}")
    set(CPACK_RPM_${id}_PACKAGE_NAME ${name})
    set(CPACK_RPM_${id}_PACKAGE_SUMMARY "${summary}")
    set(CPACK_RPM_${id}_PACKAGE_DESCRIPTION "${introduction}\n\n${description}")
    if(NOT id STREQUAL "LIBRARY")
        set(CPACK_DEBIAN_${id}_PACKAGE_DEPENDS "libgpublas1 (= ${PROJECT_VERSION})")
        set(CPACK_RPM_${id}_PACKAGE_REQUIRES "libgpublas1 = ${PROJECT_VERSION}")
    endif()
endmacro()

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(introduction "gpublas runs a program's large BLAS calls, dense solvers, eigenproblems
and SVDs on a GPU, and passes all other calls to the CPU's BLAS.")
package(library libgpublas1 "BLAS that offloads to GPUs - library"
        "This package has the library and its settings. A GPU also needs a plugin.")
package(development libgpublas-dev "BLAS that offloads to GPUs - development files"
        "This package has the headers, and the files for pkg-config and CMake.")
package(command gpublas "BLAS that offloads to GPUs - command"
        "This package has the command, which runs unmodified programs with gpublas.")
package(cuda gpublas-plugin-cuda "BLAS that offloads to GPUs - CUDA plugin"
        "This package has the kernels for NVIDIA GPUs, which need NVIDIA's driver.")
package(hip gpublas-plugin-hip "BLAS that offloads to GPUs - HIP plugin"
        "This package has the kernels for AMD GPUs, which need the HIP runtime.")
package(opencl gpublas-plugin-opencl "BLAS that offloads to GPUs - OpenCL plugin"
        "This package has the kernels for any device that has an OpenCL driver.")

# In neither format does a package provide libblas.so.3, so gpublas is never its own host BLAS.
# Ours ranks below the reference, whose priority is 10.
cmake_path(APPEND libdir /usr "${CMAKE_INSTALL_LIBDIR}")
set(our_libblas "${libdir}/gpublas/libblas.so.3")
set(priority 5)
cmake_path(APPEND settings / "${CMAKE_INSTALL_SYSCONFDIR}" gpublas.ini)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The command's package links our library, which is not installed yet.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libopenblas0 | libblas3 | libblas.so.3")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "libopenblas0 | liblapack3 | liblapack.so.3")
set(CPACK_DEBIAN_CUDA_PACKAGE_SUGGESTS "libcuda1 | libcuda.so.1")
set(CPACK_DEBIAN_HIP_PACKAGE_SUGGESTS "libamdhip64-7 | libamdhip64-6 | libamdhip64-5")
set(CPACK_DEBIAN_OPENCL_PACKAGE_SUGGESTS opencl-icd)
foreach(file IN ITEMS conffiles postinst prerm shlibs triggers)
    configure_file(deb/${file}.in deb/${file} @ONLY)
    list(APPEND CPACK_DEBIAN_LIBRARY_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_BINARY_DIR}/deb/${file}")
endforeach()

set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE BSD-3-Clause)
set(CPACK_RPM_PACKAGE_GROUP Unspecified)
set(CPACK_RPM_LIBRARY_PACKAGE_REQUIRES
    "(libopenblas.so.0()(64bit) or libflexiblas.so.3()(64bit) or libblas.so.3()(64bit))")
set(CPACK_RPM_LIBRARY_USER_FILELIST "%config(noreplace) ${settings}")
set(CPACK_RPM_SPEC_MORE_DEFINE "%global __provides_exclude_from /gpublas/
%global _build_id_links none")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/share/man /usr/share/man/man1
    /usr/share/man/man5 ${libdir} ${libdir}/pkgconfig)
foreach(script IN ITEMS post_install pre_uninstall post_uninstall)
    string(TOUPPER ${script} id)
    configure_file(rpm/${script}.in rpm/${script} @ONLY)
    set(CPACK_RPM_LIBRARY_${id}_SCRIPT_FILE "${CMAKE_CURRENT_BINARY_DIR}/rpm/${script}")
endforeach()
string(TIMESTAMP today "%a %b %d %Y" UTC)
set(CPACK_RPM_CHANGELOG_FILE "${CMAKE_CURRENT_BINARY_DIR}/rpm/changelog")
file(WRITE "${CPACK_RPM_CHANGELOG_FILE}"
     "* ${today} ${GPUBLAS_MAINTAINER} - ${PROJECT_VERSION}-1\n- Version ${PROJECT_VERSION}.\n")

include(CPack)
