gpublas_test_program(kernels test_resident)
gpublas_test_program(special_kernels test_resident)
gpublas_test_program(blocks test_resident)
foreach(plugin IN LISTS real_plugins)
    gpublas_test(kernels.${plugin} test_kernels ${plugin})
    gpublas_test(special_kernels.${plugin} test_special_kernels ${plugin})
    gpublas_test(blocks.${plugin} test_blocks ${plugin})
endforeach()

gpublas_test_program(guard test_precision)
gpublas_test(guard test_guard)

set(kernels "${PROJECT_SOURCE_DIR}/kernels/portable")

add_library(device_math_compare OBJECT compare.c)
target_include_directories(device_math_compare PRIVATE "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(device_math_compare PUBLIC test_matrices PkgConfig::cmocka)

# Adds the test for one kind of device, whose host code is in NAME.c.
function(device_math_test name)
    add_executable(test_device_math_${name} ${name}.c)
    target_link_libraries(test_device_math_${name} PRIVATE device_math_compare)
    gpublas_test(device_math.${name} test_device_math_${name})
endfunction()

if(TARGET opencl_plugin)
    find_package(OpenCL REQUIRED QUIET)
    device_math_test(opencl)
    target_link_libraries(test_device_math_opencl PRIVATE OpenCL::OpenCL)
    gpublas_embed_source(test_device_math_opencl evaluate "${kernels}/dialect.h"
                         "${kernels}/device_math.h" sample.h evaluate.cl)
endif()

if(TARGET cuda_plugin AND TARGET CUDA::cudart_static)
    device_math_test(cuda)
    foreach(bits IN ITEMS 32 64)
        set(name evaluate_${bits})
        set(flags "-I${kernels}" -DREAL_BITS=${bits})
        gpublas_add_cuda_object(test_device_math_cuda ${name} evaluate.cl ${flags}
                                -DKERNEL_NAME=${name})
        gpublas_add_cuda_object(test_device_math_cuda ${name}_fast evaluate.cl ${flags}
                                -DKERNEL_NAME=${name}_fast --use_fast_math)
    endforeach()
endif()
