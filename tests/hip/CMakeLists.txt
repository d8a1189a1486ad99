add_executable(test_matrix_cores test_matrix_cores.c)
target_link_libraries(test_matrix_cores PRIVATE test_precision)
add_executable(test_hip_import test_import.c)
target_link_libraries(test_hip_import PRIVATE test_subject hip_headers ${CMAKE_DL_LIBS})

# These need an AMD GPU. Of all tests, only those that do have "hip" in their names.
gpublas_test(matrix_cores.hip test_matrix_cores)
gpublas_test(native.hip.import test_hip_import)

gpublas_python_test(stand_in.runtimes test_runtimes.py)
if(NOT GPUBLAS_HIP_PLACEHOLDERS)
    get_target_property(targets hip_plugin HIP_TARGETS)
    gpublas_python_test(code_objects test_code_objects.py "${GPUBLAS_HIP_COMPILER}" ${targets})
endif()
