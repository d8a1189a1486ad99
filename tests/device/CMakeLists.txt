gpublas_python_test(devices test_devices.py)

# These use the programs of the binding's tests.
set(kernels "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/test_missing_kernels.py")
set(modules "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests:${PROJECT_SOURCE_DIR}/tests/binding")
gpublas_test(missing_kernels.mock ${kernels} Mock ENVIRONMENT "${modules}")
gpublas_test(missing_kernels.frozen_plugin ${kernels} Frozen ENVIRONMENT "${modules}")
if(TARGET opencl_plugin)
    gpublas_test(missing_kernels.opencl ${kernels} Opencl ENVIRONMENT "${modules}")
endif()

# On the mock, this only keeps the test itself in working order.
gpublas_test_program(loss test_exact test_subject)
target_sources(test_loss PRIVATE mock_trap.c)
gpublas_test(loss.mock.between_calls test_loss mock between_calls)
