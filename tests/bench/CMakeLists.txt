set(check "${PROJECT_SOURCE_DIR}/core/check")
add_library(bench STATIC bench.c cases.c fortran.c operand.c problem.c spectrum.c
                         "${check}/numbers.c" "${check}/projection.c" "${check}/solvers/factors.c"
                         "${check}/solvers/residual.c")
target_include_directories(bench PUBLIC "${PROJECT_SOURCE_DIR}/core")
target_link_libraries(bench PUBLIC test_matrices ${CMAKE_DL_LIBS})
# Threads only speed up making and checking the operands.
find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
    target_link_libraries(bench PUBLIC OpenMP::OpenMP_C)
else()
    target_compile_options(bench PUBLIC -Wno-unknown-pragmas)
endif()

foreach(program IN ITEMS any_size limited overhead whole_call)
    add_executable(bench_${program} ${program}.c)
    target_link_libraries(bench_${program} PRIVATE bench)
endforeach()

add_library(bench_resident OBJECT native_api.c on_device.c sample.c ../support/accuracy.c)
target_link_libraries(bench_resident PUBLIC bench gpublas)

add_executable(bench_alone rig_alone.c)
target_link_libraries(bench_alone PRIVATE bench_resident)

add_library(bench_sweeper OBJECT sweeper/agreement.c sweeper/data.c sweeper/main.c sweeper/native.c
                                 sweeper/trial.c)
target_link_libraries(bench_sweeper PUBLIC bench gpublas)

add_executable(bench_sweep_host rig_alone.c sweeper/peers_host.c)
target_link_libraries(bench_sweep_host PRIVATE bench_sweeper)

if(TARGET cuda_plugin AND TARGET CUDA::cublas AND TARGET CUDA::cusolver)
    add_executable(bench_on_device cusolver.c rig_cublas.c)
    target_link_libraries(bench_on_device PRIVATE bench_resident CUDA::cublas CUDA::cusolver
                                                  CUDA::cudart)
    add_executable(bench_sweep cusolver.c rig_cublas.c sweeper/peers_cusolver.c
                               sweeper/peers_nvidia.c)
    target_link_libraries(bench_sweep PRIVATE bench_sweeper CUDA::cublas CUDA::cusolver CUDA::cudart)
endif()

if(TARGET cuda_plugin AND TARGET CUDA::cudart)
    add_executable(bench_pinned pinned.c)
    target_link_libraries(bench_pinned PRIVATE bench CUDA::cudart)
endif()

if(TARGET cuda_plugin AND TARGET CUDA::cudart_static)
    add_executable(bench_at_peak at_peak.c)
    gpublas_add_cuda_object(bench_at_peak peak peak.cu "-I${PROJECT_SOURCE_DIR}/core/include")
    target_link_libraries(bench_at_peak PRIVATE bench)
endif()

find_package(OpenCL QUIET)
find_library(GPUBLAS_CLBLAST_LIBRARY clblast)
find_path(GPUBLAS_CLBLAST_HEADERS clblast_c.h)
if(TARGET opencl_plugin AND GPUBLAS_CLBLAST_LIBRARY AND GPUBLAS_CLBLAST_HEADERS)
    add_executable(bench_clblast rig_clblast.c)
    target_include_directories(bench_clblast SYSTEM PRIVATE "${GPUBLAS_CLBLAST_HEADERS}")
    target_link_libraries(bench_clblast PRIVATE bench_resident "${GPUBLAS_CLBLAST_LIBRARY}"
                                                OpenCL::OpenCL)
endif()

# One case of each family and type, for a test that keeps the operands and checks in working order.
set(small_bench_cases
    sgemm:70x50x30:NT dgemm:70 cgemm:70:TN zgemm:70 hgemm:65x63x67 bgemm:65x63x67 dgemm_batch:9x8x7@20
    dsyrk:150x40 dsymm:150x40 dtrmm:150x40 dtrsm:150x40 saxpy:8192 daxpy:1001 sdot:5000 dnrm2:5000
    sgemv_n:150x40 dgemv_t:150x40 dger:150x40 igemm:65x63x67 sgemm_tf32:70
    sgemm_emulated:70x50x300 zgemm_emulated:70 dgemm_reproducible:70)
set(small_solver_cases dgetrf:150x70 cgetrf:70x150 spotrf:150 zpotrf_u:70 sgeqrf:150x70 zgeqrf:40x70
    dsyevd:50 cheevd:40 dsyevd_values:40 dgesdd:40 sgesdd:90x20 dgesdd_values:40)
# The same for the parts of bench.py that need no GPU.
set(small_part_cases dgemm:40 dgesv:40x3 cgeqrf:40 matmul:40 solve:40 inv:40 cholesky:40 qr:40
    dsyevd:40 dgesdd:60x40 lstsq:200)
gpublas_test(bench.cases bench_alone 1 ${small_bench_cases})
gpublas_test(bench.solvers bench_alone 1 ${small_solver_cases}
             ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
gpublas_test(bench.parts "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/bench.py"
             --build "${PROJECT_BINARY_DIR}" --output rows --processes 1 ${small_part_cases}
             ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
gpublas_test(bench.first_calls "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/bench.py"
             --build "${PROJECT_BINARY_DIR}" --output first_calls first_calls:37x112x1
             ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
gpublas_test(bench.sweep "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/test_sweep.py"
             "${PROJECT_BINARY_DIR}" ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
gpublas_test(bench.plots "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/test_plots.py")
gpublas_test(bench.programs "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/test_programs.py"
             "${PROJECT_BINARY_DIR}" ENVIRONMENT GPUBLAS_PLUGINS_PRIORITY=mock)
