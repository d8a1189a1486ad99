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

add_library(mock MODULE support/mock_plugin.c support/panels.c support/primitives.c)
target_link_libraries(mock PRIVATE test_matrices)
# It stands for a driver, whose insides ThreadSanitizer would not see.
target_compile_options(mock PRIVATE -fno-sanitize=thread)
set_target_properties(mock PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY plugins)

add_subdirectory(programs)
add_subdirectory(bench)

set(environment
    "TEST_BUILD_DIRECTORY=${PROJECT_BINARY_DIR}" "TEST_LIBDIR=${CMAKE_INSTALL_LIBDIR}"
    "XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config"
    "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache"
    "GPUBLAS_PLUGINS_PATH=${CMAKE_CURRENT_BINARY_DIR}/plugins" GPUBLAS_OPENCL_ALLOW_CPU=true
    PYTHONDONTWRITEBYTECODE=1
    # Otherwise PoCL compiles each kernel a second time, for the size that it already has.
    POCL_WORK_GROUP_SPECIALIZATION=0)
if(GPUBLAS_SANITIZE)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=libasan.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    # Python, the shells and PoCL all leak, so only one test, without them, looks for leaks.
    # Both of our libraries define CBLAS's two variables, on purpose.
    list(APPEND environment "TEST_SANITIZER_RUNTIME=${runtime}"
         ASAN_OPTIONS=detect_leaks=0:detect_odr_violation=0)
endif()

# gpublas_test(NAME COMMAND...), where variables for it may follow ENVIRONMENT.
function(gpublas_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" ENVIRONMENT)
    add_test(NAME ${name} COMMAND ${test_UNPARSED_ARGUMENTS})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                                            ENVIRONMENT "${environment};${test_ENVIRONMENT}")
endfunction()

# The conformance program, as the project's own plugins must pass it.
set(conformance conformance --strict --no-solvers --cases 24 --timeout 900)

function(gpublas_python_test name script)
    gpublas_test(${name} "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN}
                 ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()

foreach(unit IN ITEMS costs dmma kernels loader look_ahead plan policy shares)
    add_executable(test_${unit} test_${unit}.c)
    target_link_libraries(test_${unit} PRIVATE test_resident PkgConfig::cmocka)
endforeach()
target_compile_definitions(test_loader PRIVATE LATE_LIBRARY="$<TARGET_FILE:late_library>")
add_library(test_precision STATIC support/accuracy.c support/narrow.c)
target_include_directories(test_precision PUBLIC "${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(test_precision PUBLIC test_resident PkgConfig::cmocka)
foreach(unit IN ITEMS emulation guard verify)
    add_executable(test_${unit} test_${unit}.c)
    target_link_libraries(test_${unit} PRIVATE test_precision)
endforeach()
add_executable(test_gemm test_gemm.c)
target_link_libraries(test_gemm PRIVATE gpublas test_matrices PkgConfig::cmocka Threads::Threads)
add_executable(test_reproducible test_reproducible.c support/product_calls.c support/products.c)
target_link_libraries(test_reproducible PRIVATE gpublas test_matrices PkgConfig::cmocka
                                                ${CMAKE_DL_LIBS})
target_compile_definitions(test_reproducible PRIVATE MOCK_DIRECTORY="$<TARGET_FILE_DIR:mock>")
add_dependencies(test_reproducible mock)

gpublas_test(reproducible.host test_reproducible host)
gpublas_test(costs test_costs)
gpublas_test(guard test_guard)
gpublas_test(loader test_loader)
gpublas_test(look_ahead test_look_ahead)
gpublas_test(plan test_plan)
gpublas_test(policy test_policy)
gpublas_test(shares test_shares)
gpublas_python_test(clusters.mock test_clusters.py Ranks Traces)
gpublas_python_test(sharing.mock test_sharing.py Choice Results Failures Reports)
foreach(script IN ITEMS affixed check command devices docs drop_in exit failures host_lapack
                        output settings structure summary)
    gpublas_python_test(${script} test_${script}.py)
endforeach()
gpublas_python_test(threads test_threads.py)
gpublas_python_test(trust test_trust.py)
foreach(plugin IN ITEMS Mock Opencl Cuda)
    string(TOLOWER ${plugin} name)
    gpublas_python_test(guest.${name} test_guest.py ${plugin})
endforeach()
gpublas_python_test(tune test_tune.py)
gpublas_test(verify.threshold test_verify)
gpublas_python_test(verify.faults test_verify.py)
gpublas_python_test(netlib.never test_netlib.py Never)

if(GPUBLAS_SANITIZE)
    gpublas_test(leaks test_gemm mock ENVIRONMENT ASAN_OPTIONS=detect_leaks=1)
endif()
foreach(plugin IN ITEMS mock opencl cuda hip)
    if(TARGET ${plugin} OR TARGET ${plugin}_plugin)
        gpublas_test(gemm.${plugin} test_gemm ${plugin})
        gpublas_test(gemm.${plugin}.small_memory test_gemm ${plugin}
                     ENVIRONMENT GPUBLAS_DISPATCH_MEMORY_LIMIT=4M)
    endif()
endforeach()
if(TARGET opencl_plugin)
    add_executable(test_signals test_signals.c "${PROJECT_SOURCE_DIR}/plugins/opencl/signals.c")
    target_include_directories(test_signals PRIVATE "${PROJECT_SOURCE_DIR}/plugins")
    target_link_libraries(test_signals PRIVATE PkgConfig::cmocka Threads::Threads ${CMAKE_DL_LIBS})
    gpublas_test(signals test_signals)
    gpublas_test(kernels.opencl test_kernels opencl)
    gpublas_python_test(clusters.opencl test_clusters.py Mpirun)
    gpublas_python_test(sharing.opencl test_sharing.py Opencl)
    add_subdirectory(opencl)
    gpublas_test(reproducible.opencl test_reproducible opencl)
    gpublas_test(reproducible.opencl.verify test_reproducible opencl
                 ENVIRONMENT GPUBLAS_PRECISION_VERIFY=true)
    foreach(level IN ITEMS 1 2 3)
        gpublas_python_test(netlib.opencl.${level} test_netlib.py Opencl.test_level_${level})
        # One at a time, so that each kernel is compiled once, and first, since they take longest.
        set_tests_properties(netlib.opencl.${level} PROPERTIES RESOURCE_LOCK netlib COST 100)
    endforeach()
endif()
if(TARGET cuda_plugin)
    gpublas_test(kernels.cuda test_kernels cuda)
    gpublas_test(dmma.cuda test_dmma)
    add_executable(test_dmma_plans test_dmma_plans.c)
    target_link_libraries(test_dmma_plans PRIVATE test_matrices cuda_plans PkgConfig::cmocka)
    gpublas_test(dmma_plans test_dmma_plans)
    add_executable(test_cuda_images test_cuda_images.c)
    target_link_libraries(test_cuda_images PRIVATE test_matrices cuda_images PkgConfig::cmocka)
    gpublas_test(cuda_images test_cuda_images)
    gpublas_test(reproducible.cuda test_reproducible cuda)
    add_executable(test_tensor_kernels test_tensor_kernels.c support/tensor_check.c
                                       support/tensor_plans.c)
    target_link_libraries(test_tensor_kernels PRIVATE test_precision cuda_plans)
    gpublas_test(tensor_plans test_tensor_kernels plans_are_sound)
    gpublas_test(tensor_kernels.cuda test_tensor_kernels)
    gpublas_test(emulation.cuda test_emulation)
    gpublas_python_test(netlib.cuda test_netlib.py Cuda)
endif()

add_subdirectory(device_math)
gpublas_python_test(examples.host test_examples.py Host)
gpublas_python_test(examples.opencl test_examples.py Opencl)
gpublas_python_test(examples.cuda test_examples.py Cuda)
gpublas_test(bench.cases bench_alone 1 ${small_bench_cases})
gpublas_test(bench.solvers bench_alone 1 ${small_solver_cases}
             ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
gpublas_test(bench.parts "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/bench/bench.py"
             --build "${PROJECT_BINARY_DIR}" --output bench/rows ${small_part_cases}
             ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
add_subdirectory(abi)
add_subdirectory(conformance)
add_subdirectory(fuzz)
add_subdirectory(packaging)
add_subdirectory(robustness)
add_subdirectory(solvers)
if(TARGET hip_plugin)
    add_subdirectory(hip)
    add_subdirectory(stand_in)
endif()
