# The loops that stand in for NumPy's. Of the core it links only tables and the starting of threads.
add_library(numpy_loops MODULE loops/linalg.c loops/matmul.c loops/stack.c loops/table.c loops/task.c)
target_include_directories(numpy_loops PRIVATE .)
target_link_libraries(numpy_loops PRIVATE gpublas core)
target_compile_options(numpy_loops PRIVATE -ffp-contract=off)
# It has no run path, since the package has loaded libgpublas.so.1 by then.
set_target_properties(numpy_loops PROPERTIES PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/gpublas")
if(SKBUILD)
    install(TARGETS numpy_loops LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpublas"
            COMPONENT python)
    return()
endif()

# The package as this build has it, for PYTHONPATH=build/python.
set(package "${PROJECT_BINARY_DIR}/python/gpublas")
file(GLOB modules CONFIGURE_DEPENDS gpublas/*.py)
foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    configure_file("${module}" "${package}/${name}" COPYONLY)
endforeach()
file(CREATE_LINK "../../${CMAKE_INSTALL_LIBDIR}" "${package}/lib" SYMBOLIC)
file(CREATE_LINK "../../${CMAKE_INSTALL_BINDIR}" "${package}/bin" SYMBOLIC)
