foreach(program IN ITEMS one_solver test_native_solvers test_singular test_solvers test_spectral)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE test_subject)
endforeach()

foreach(program IN ITEMS one_batch test_batches)
    add_executable(${program} ${program}.c batch_case.c)
    target_link_libraries(${program} PRIVATE test_subject ${CMAKE_DL_LIBS})
endforeach()

gpublas_test_program(drivers test_resident)
gpublas_test(drivers test_drivers)
gpublas_test_program(look_ahead test_resident)
gpublas_test(look_ahead test_look_ahead)
gpublas_test_program(decomposition test_resident)
foreach(plugin IN LISTS plugins)
    gpublas_test(decomposition.${plugin} test_decomposition
                 ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=${plugin})
endforeach()

add_library(default_abstol MODULE default_abstol.c)
target_compile_options(default_abstol PRIVATE -fno-sanitize=all)
target_link_libraries(default_abstol PRIVATE ${CMAKE_DL_LIBS})

add_executable(corner_cases corner_cases.c)
target_link_libraries(corner_cases PRIVATE gpublas)
gpublas_python_test(solvers.mock.corner_cases test_corner_cases.py)

gpublas_test(solvers.host test_solvers host small*)
gpublas_test(solvers.mock.f32_only test_solvers mock small* dz ENVIRONMENT MOCK_F32_ONLY=1)
foreach(plugin IN ITEMS host ${plugins})
    gpublas_test(solvers.${plugin}.native test_native_solvers ${plugin})
endforeach()
gpublas_test(batches.host test_batches host small*)
gpublas_test(batches.mock test_batches mock small*)
gpublas_test(batches.mock.large test_batches mock large* d)
gpublas_python_test(batches.mock.staging test_batch_staging.py)
gpublas_test(solvers.mock.small test_solvers mock small*)
gpublas_test(solvers.mock.medium test_solvers mock medium*)
gpublas_test(singular.mock.small test_singular mock small*)
gpublas_test(singular.mock.large test_singular mock large* d)
gpublas_test(singular.mock.past_the_limit test_singular mock large* s
             ENVIRONMENT GPUBLAS_DISPATCH_MEMORY_LIMIT=4M)
gpublas_python_test(solvers.mock.failures test_solver_failures.py Everyday)
gpublas_python_test(solvers.mock.more_failures test_solver_failures.py OtherCases RowMajor)
gpublas_python_test(solvers.mock.overlap test_solver_failures.py Overlap)
gpublas_python_test(lapack.mock test_lapack.py Mock)
gpublas_python_test(rank.mock test_rank.py)
gpublas_python_test(delicate.mock test_delicate.py)
gpublas_python_test(smooth.mock test_smooth.py Mock)
gpublas_python_test(solvers.mock.past_the_limit test_large_solvers.py
                    PastTheLimit Faults Shortage)

gpublas_test(spectral.host test_spectral host small*)
gpublas_test(spectral.mock.small test_spectral mock small*)
gpublas_test(spectral.mock.medium test_spectral mock medium*)
gpublas_python_test(lapack.mock.spectral test_lapack.py SpectralOnMock)
gpublas_python_test(scipy.mock test_numpy.py Mock)

# These use the programs of the binding's tests.
foreach(part IN ITEMS Failures Routes Workspaces Results)
    string(TOLOWER ${part} name)
    gpublas_test(spectral_drivers.${name} "${GPUBLAS_TEST_PYTHON}"
                 "${CMAKE_CURRENT_SOURCE_DIR}/test_spectral_drivers.py" ${part} ENVIRONMENT
                 "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests:${PROJECT_SOURCE_DIR}/tests/binding")
endforeach()

if(TARGET opencl_plugin)
    gpublas_test(solvers.opencl.small test_solvers opencl small* sz)
    gpublas_test(solvers.opencl.large test_solvers opencl large* d)
    gpublas_test(singular.opencl.small test_singular opencl small* sz)
    gpublas_test(singular.opencl.large test_singular opencl large* d)
    gpublas_test(batches.opencl test_batches opencl small* d)
    gpublas_test(spectral.opencl.small test_spectral opencl small* sz)
    gpublas_test(spectral.opencl.large test_spectral opencl large* d)
    gpublas_python_test(solvers.opencl.past_the_limit test_large_solvers.py Opencl)
    gpublas_python_test(smooth.opencl test_smooth.py Opencl)
    gpublas_python_test(lapack.opencl test_lapack.py Subset)
    gpublas_python_test(numpy.opencl test_numpy.py Opencl)
    gpublas_python_test(lapack.opencl.gpu test_lapack.py FullOnOpencl)
    gpublas_python_test(numpy.opencl.gpu test_numpy.py OpenclGpu)
    # One at a time, so that each kernel is compiled once, and first, lest they end the run alone.
    set_tests_properties(solvers.opencl.native solvers.opencl.small solvers.opencl.large
                         singular.opencl.small singular.opencl.large batches.opencl
                         spectral.opencl.small spectral.opencl.large
                         solvers.opencl.past_the_limit smooth.opencl lapack.opencl numpy.opencl
                         PROPERTIES RESOURCE_LOCK solvers COST 100)
    # The build options are those of oclgrind.level1, for the reduction that finds info.
    if(under_oclgrind)
        gpublas_test(oclgrind.solvers ${under_oclgrind}
                     --build-options "-cl-opt-disable -Dalways_inline="
                     $<TARGET_FILE:test_solvers> opencl tiny* c)
        gpublas_test(oclgrind.spectral ${under_oclgrind}
                     --build-options "-cl-opt-disable -Dalways_inline="
                     $<TARGET_FILE:test_spectral> opencl least* s)
    endif()
endif()
foreach(plugin IN ITEMS cuda hip)
    if(TARGET ${plugin}_plugin)
        gpublas_test(solvers.${plugin} test_solvers ${plugin} *)
        gpublas_test(singular.${plugin} test_singular ${plugin} *)
        gpublas_test(spectral.${plugin} test_spectral ${plugin} *)
        gpublas_test(batches.${plugin} test_batches ${plugin} *)
    endif()
endforeach()
if(TARGET cuda_plugin)
    gpublas_python_test(solvers.cuda.past_the_limit test_large_solvers.py Cuda)
    gpublas_python_test(smooth.cuda test_smooth.py Cuda)
    gpublas_python_test(lapack.cuda test_lapack.py Full)
    gpublas_python_test(numpy.cuda test_numpy.py Cuda)
endif()
