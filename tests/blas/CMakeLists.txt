gpublas_test_program(gemm gpublas test_matrices Threads::Threads)

foreach(plugin IN ITEMS host ${plugins})
    gpublas_test(conformance.${plugin}.native ${conformance} ${plugin} --only native.*)
    gpublas_test(conformance.${plugin}.cblas ${conformance} ${plugin} --only cblas.*)
endforeach()
foreach(plugin IN LISTS plugins)
    gpublas_test(conformance.${plugin}.small_memory ${conformance} ${plugin} --only cblas.* --seed 2
                 ENVIRONMENT GPUBLAS_DISPATCH_MEMORY_LIMIT=4M)
    gpublas_test(gemm.${plugin} test_gemm ${plugin})
    gpublas_test(gemm.${plugin}.small_memory test_gemm ${plugin}
                 ENVIRONMENT GPUBLAS_DISPATCH_MEMORY_LIMIT=4M)
endforeach()
gpublas_test(conformance.mock.verify ${conformance} mock --only cblas.* --level 3 --cases 8
             ENVIRONMENT GPUBLAS_PRECISION_VERIFY=true)
gpublas_test(conformance.mock.f32_only ${conformance} mock --cases 6 --largest 40
             ENVIRONMENT MOCK_F32_ONLY=1)
if(GPUBLAS_SANITIZE)
    gpublas_test(leaks test_gemm mock ENVIRONMENT ASAN_OPTIONS=detect_leaks=1)
endif()

gpublas_python_test(netlib.never test_netlib.py Never)
if(TARGET opencl_plugin)
    foreach(level IN ITEMS 1 2 3)
        gpublas_python_test(netlib.opencl.${level} test_netlib.py Opencl.test_level_${level})
        # One at a time, so that each kernel is compiled once, and first, since they take longest.
        set_tests_properties(netlib.opencl.${level} PROPERTIES RESOURCE_LOCK netlib COST 100)
    endforeach()
endif()
if(TARGET cuda_plugin)
    gpublas_python_test(netlib.cuda test_netlib.py Cuda)
endif()
