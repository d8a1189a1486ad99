find_package(OpenCL REQUIRED QUIET)

add_library(disguise MODULE disguise.c)
target_compile_definitions(disguise PRIVATE MODEL_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(disguise SYSTEM PRIVATE "${OpenCL_INCLUDE_DIRS}")
target_link_libraries(disguise PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(disguise PROPERTIES PREFIX "")

add_library(icd MODULE icd.c)
target_include_directories(icd SYSTEM PRIVATE "${OpenCL_INCLUDE_DIRS}")
target_link_libraries(icd PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(icd PROPERTIES PREFIX "")

gpublas_python_test(configs.opencl test_configs.py)
gpublas_python_test(drivers.opencl test_drivers.py)

add_executable(test_signals test_signals.c "${PROJECT_SOURCE_DIR}/plugins/opencl/signals.c")
target_include_directories(test_signals PRIVATE .. "${PROJECT_SOURCE_DIR}/plugins")
target_link_libraries(test_signals PRIVATE PkgConfig::cmocka Threads::Threads ${CMAKE_DL_LIBS})
gpublas_test(signals test_signals)

# Sets the variable NAME to an environment in which OpenCL runs every gemm with KERNEL.
function(tuned_to name kernel)
    foreach(type IN ITEMS f32 f64 c32 c64)
        string(APPEND rules "[gemm.${type}]\nkernel = ${kernel}\n")
    endforeach()
    file(CONFIGURE OUTPUT ${name}/gpublas/tuned/opencl/default.ini CONTENT "${rules}")
    set(${name} "XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/${name}" PARENT_SCOPE)
endfunction()

# A CPU device has a gemm of its own, but is also where the gemm of GPUs is tested without one.
tuned_to(as_on_gpus portable_64x64x8)
tuned_to(in_tiny_packed_tiles packed_8x16x4_4x2)
tuned_to(in_tiny_vector_tiles vector_4x8x4_4x2)

gpublas_test(conformance.opencl.portable ${conformance} opencl --only native.* --level 3
             ENVIRONMENT "${as_on_gpus}")
gpublas_test(conformance.opencl.packed ${conformance} opencl --only native.* --level 3
             ENVIRONMENT "${in_tiny_packed_tiles}")

add_executable(test_opencl_import test_opencl_import.c)
target_compile_definitions(test_opencl_import PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(test_opencl_import PRIVATE test_subject OpenCL::OpenCL)
gpublas_test(native.opencl.import test_opencl_import)

if(under_oclgrind)
    set(reduced $<TARGET_FILE:conformance> opencl --strict --timeout 900 --only native.*)
    # Inlining a function that returns a structure leaves an intrinsic that Oclgrind 21.10 lacks,
    # and with inlining alone turned off it gives NaN for a complex axpby that devices get right.
    gpublas_test(oclgrind.level1 ${under_oclgrind}
                 --build-options "-cl-opt-disable -Dalways_inline="
                 ${reduced} --level 1 --cases 3 --largest 6000)
    gpublas_test(oclgrind.level2 ${under_oclgrind} ${reduced} --level 2 --cases 1 --largest 70)
    gpublas_test(oclgrind.level3 ${under_oclgrind} ${reduced} --level 3 --cases 1 --largest 16
                 ENVIRONMENT "${as_on_gpus}")
    # The core rounds scratch up, which would hide a read past its end.
    gpublas_test(oclgrind.packed ${under_oclgrind} $<TARGET_FILE:test_kernels> opencl
                 f32 packed_16x8x4_4x2 c64 packed_8x16x4_4x2)
    gpublas_test(oclgrind.vector ${under_oclgrind} ${reduced} --level 3 --cases 1 --largest 16
                 ENVIRONMENT "${in_tiny_vector_tiles}")
endif()
