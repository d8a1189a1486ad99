gpublas_test_program(dmma test_resident)
gpublas_test(dmma.cuda test_dmma)
gpublas_test_program(dmma_plans test_matrices cuda_plans)
gpublas_test(dmma_plans test_dmma_plans)
gpublas_test_program(cuda_images test_matrices cuda_images)
gpublas_test(cuda_images test_cuda_images)
gpublas_test_program(trials test_matrices cuda_images)
gpublas_test(trials test_trials)
gpublas_test_program(tensor_kernels test_precision cuda_plans)
target_sources(test_tensor_kernels PRIVATE ../support/tensor_check.c ../support/tensor_plans.c)
gpublas_test(tensor_plans test_tensor_kernels plans_are_sound)
gpublas_test(tensor_kernels.cuda test_tensor_kernels)
gpublas_test_program(emulation test_precision)
gpublas_test(emulation.cuda test_emulation)

set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/trap.fatbin")
add_custom_command(
    OUTPUT "${fatbin}"
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -fatbin -gencode=arch=compute_75,code=sm_75
            -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_80,code=compute_80
            -gencode=arch=compute_90,code=sm_90 "${CMAKE_CURRENT_SOURCE_DIR}/trap.cu" -o "${fatbin}"
    DEPENDS trap.cu
    VERBATIM)
add_library(test_cuda_program STATIC cuda_program.c)
target_include_directories(test_cuda_program SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(test_cuda_program PUBLIC test_subject ${CMAKE_DL_LIBS})

gpublas_test_program(capture test_cuda_program)
gpublas_test(capture.cuda test_capture ENVIRONMENT XDG_CACHE_HOME=/dev/null)

add_executable(test_loss_cuda ../device/test_loss.c cuda_trap.c)
gpublas_embed(test_loss_cuda trap_image "${fatbin}")
add_executable(test_idle_cuda test_idle_cuda.c)
foreach(program IN ITEMS test_loss_cuda test_idle_cuda)
    target_link_libraries(${program} PRIVATE test_exact test_cuda_program)
endforeach()
# A fault lasts until exit, so each has a process of its own.
foreach(moment IN ITEMS between_calls during_gemm during_trsm)
    gpublas_test(loss.cuda.${moment} test_loss_cuda cuda ${moment})
endforeach()
gpublas_test(idle.cuda test_idle_cuda)
set_tests_properties(idle.cuda PROPERTIES RUN_SERIAL ON)

# ctest -L guise: a Hopper GPU stands for other chips, and then takes only PTX.
gpublas_test_program(guise test_resident plugin_common)
function(guise_test guise name)
    set(variables TEST_CUDA_GUISE=${guise})
    if(guise STREQUAL ptx)
        set(variables CUDA_FORCE_PTX_JIT=1 "CUDA_CACHE_PATH=${CMAKE_CURRENT_BINARY_DIR}/jit")
    endif()
    gpublas_test(guise.${guise}.${name} ${ARGN} ENVIRONMENT ${variables})
    set_property(TEST guise.${guise}.${name} APPEND PROPERTY LABELS guise)
    # Otherwise a kernel that fails its self-check would only be replaced.
    set_tests_properties(guise.${guise}.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "got a test product")
endfunction()
foreach(guise IN ITEMS ptx sm_80 sm_89 sm_120)
    string(REPLACE ptx sm_80 architecture ${guise})
    guise_test(${guise} emulation test_emulation)
    guise_test(${guise} conformance.native ${conformance} cuda --only native.*)
    guise_test(${guise} conformance.cblas ${conformance} cuda --only cblas.* --level 3)
    guise_test(${guise} solvers.small test_solvers cuda small* sz)
    guise_test(${guise} solvers.medium test_solvers cuda medium*)
    guise_test(${guise} solvers.large test_solvers cuda large*)
    guise_test(${guise} kernels test_guise ${architecture})
endforeach()
guise_test(sm_80 dmma test_dmma)
guise_test(sm_80 tile_edges test_kernels cuda)
guise_test(sm_80 reproducible test_reproducible cuda)
guise_test(sm_80 solvers.huge test_solvers cuda huge_squares d)
