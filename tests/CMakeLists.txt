pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
# The system's Python comes first, since it is the one that has the system's NumPy.
find_program(GPUBLAS_TEST_PYTHON python3 HINTS /usr/bin)
if(NOT cmocka_FOUND OR NOT GPUBLAS_TEST_PYTHON)
    set_property(GLOBAL APPEND PROPERTY gpublas_summary "tests skipped: they need cmocka and python3")
    return()
endif()

add_library(test_matrices STATIC support/matrix.c)
target_include_directories(test_matrices PUBLIC .)
target_link_libraries(test_matrices PUBLIC check_elements)
target_compile_options(test_matrices PRIVATE -fno-sanitize=thread)

add_library(test_resident STATIC support/resident.c)
target_compile_definitions(test_resident PRIVATE BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")
target_link_libraries(test_resident PUBLIC core test_matrices)

add_library(mock MODULE support/mock_plugin.c support/panels.c support/primitives.c
                        support/spectral.c)
target_link_libraries(mock PRIVATE test_matrices)
# It stands for a driver, whose insides ThreadSanitizer would not see.
target_compile_options(mock PRIVATE -fno-sanitize=thread)
# These compute on copies. They reach a device's memory only through functions that are sanitized.
set_source_files_properties(support/panels.c support/primitives.c
                            PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-fno-sanitize=all")
set_target_properties(mock PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY plugins)

add_library(test_precision STATIC support/accuracy.c support/narrow.c)
target_include_directories(test_precision PUBLIC "${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(test_precision PUBLIC test_resident PkgConfig::cmocka)

add_library(test_subject INTERFACE)
target_link_libraries(test_subject INTERFACE check_subject test_matrices PkgConfig::cmocka
                                             Threads::Threads)

add_library(test_exact OBJECT support/exact.c)
target_link_libraries(test_exact PUBLIC test_subject)

add_subdirectory(programs)

set(environment
    "TEST_BUILD_DIRECTORY=${PROJECT_BINARY_DIR}" "TEST_LIBDIR=${CMAKE_INSTALL_LIBDIR}"
    "XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config"
    "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache"
    "GPUBLAS_PLUGINS_PATH=${CMAKE_CURRENT_BINARY_DIR}/plugins" GPUBLAS_OPENCL_ALLOW_CPU=true
    PYTHONDONTWRITEBYTECODE=1
    # Otherwise PoCL compiles each kernel a second time, for the size that it already has.
    POCL_WORK_GROUP_SPECIALIZATION=0
    # Otherwise OpenBLAS's idle threads spin, on the core that the next test needs.
    OPENBLAS_THREAD_TIMEOUT=4)
if(GPUBLAS_SANITIZE)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    # Python, the shells and PoCL all leak, so only one test, without them, looks for leaks.
    # Both of our libraries define CBLAS's two variables, on purpose.
    list(APPEND environment "TEST_SANITIZER_RUNTIME=${runtime}"
         ASAN_OPTIONS=detect_leaks=0:detect_odr_violation=0)
endif()

# The plugins that this build has.
foreach(plugin IN ITEMS opencl cuda hip)
    if(TARGET ${plugin}_plugin)
        list(APPEND real_plugins ${plugin})
    endif()
endforeach()
set(plugins mock ${real_plugins})

# The conformance program, as the project's own plugins must pass it.
set(conformance conformance --strict --no-solvers --cases 24 --timeout 900)

# Oclgrind must be the first library loaded, and so must the sanitizers' runtime.
find_program(GPUBLAS_OCLGRIND oclgrind)
if(TARGET opencl_plugin AND GPUBLAS_OCLGRIND AND NOT GPUBLAS_SANITIZE)
    set(under_oclgrind "${CMAKE_CURRENT_SOURCE_DIR}/support/under-oclgrind" "${GPUBLAS_OCLGRIND}")
endif()

# What ./dev test runs. These need only its everyday_packages, and must take under three minutes on
# two cores, with no kernel cached.
set(everyday
    # gemm and the solvers, on OpenCL and on the mock
    gemm.opencl gemm.opencl.small_memory solvers.opencl.large examples.opencl
    gemm.mock gemm.mock.small_memory conformance.mock.cblas solvers.mock.small singular.mock.small
    spectral.mock.small
    # The ways in, and the host
    drop_in affixed host_lapack loader binding.modules binding.names binding.no_other_blas
    native.host native.mock solvers.mock.native examples.host abi.frozen_plugin long_copy
    # Routes, plans, and devices that fail
    costs policy shares plan look_ahead devices loss.mock.between_calls solvers.mock.failures
    # The command, the settings, and the project's own rules
    command summary settings docs structure)

# gpublas_test(NAME COMMAND...), where variables for it may follow ENVIRONMENT. The test is labelled
# with its folder.
function(gpublas_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" ENVIRONMENT)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME labels)
    if(name IN_LIST everyday)
        list(APPEND labels everyday)
    endif()
    add_test(NAME ${name} COMMAND ${test_UNPARSED_ARGUMENTS})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${labels}"
                                            ENVIRONMENT "${environment};${test_ENVIRONMENT}")
endfunction()

function(gpublas_python_test name script)
    gpublas_test(${name} "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN}
                 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()

# Builds test_UNIT from test_UNIT.c, and links it to the libraries that follow.
function(gpublas_test_program unit)
    add_executable(test_${unit} test_${unit}.c)
    target_link_libraries(test_${unit} PRIVATE ${ARGN} PkgConfig::cmocka)
endfunction()

# The folders of core/, in its order, and then the rest.
foreach(folder IN ITEMS base loader host binding device blas cpu staging lapack verify dispatch
                        native abi tune check cli kernels robustness examples project packaging
                        python bench fuzz)
    add_subdirectory(${folder})
endforeach()
foreach(plugin IN LISTS real_plugins)
    add_subdirectory(${plugin})
endforeach()
if(TARGET hip_plugin)
    add_subdirectory(stand_in)
endif()
