# Each kernel is compiled once for each TYPE:NAME below, and tuned configs choose among them.
set(dmma_kernels
    f32:dmma_128x128x64 f32:dmma_128x64x64 f32:dmma_64x64x64
    f64:dmma_128x128x32 f64:dmma_128x64x32 f64:dmma_64x64x32
    c32:dmma_64x128x32 c32:dmma_64x64x32
    c64:dmma_64x128x16 c64:dmma_64x64x16)
set(portable_kernels
    f32:portable_128x128x8 f32:portable_64x64x8
    f64:portable_128x64x8 f64:portable_64x64x8
    c32:portable_128x64x8 c32:portable_64x64x8
    c64:portable_64x64x8)

set(dmma_source "${PROJECT_SOURCE_DIR}/kernels/cuda/gemm_dmma.cu")
set(dmma_flags -gencode=arch=compute_90a,code=sm_90a)
set(portable_source "${PROJECT_SOURCE_DIR}/kernels/portable/gemm.cl")
set(portable_flags
    -DTHREADS_M=16 -DTHREADS_N=16
    -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80
    -gencode=arch=compute_86,code=sm_86 -gencode=arch=compute_90a,code=sm_90a
    -gencode=arch=compute_80,code=compute_80)

set(nvcc_flags -std=c++17 -x cu -fatbin -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
if(CMAKE_COMPILE_WARNING_AS_ERROR)
    list(APPEND nvcc_flags --Werror=all-warnings)
endif()
file(GLOB kernel_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/kernels/*/*.h"
     "${PROJECT_SOURCE_DIR}/kernels/*/*.cuh")

add_library(cuda_plugin MODULE device.c driver.c launch.c modules.c plugin.c)

foreach(variant IN LISTS dmma_kernels portable_kernels)
    string(REGEX MATCH "^(([fc])([0-9]+)):(([a-z]+)_([0-9]+)x([0-9]+)x([0-9]+))$" _ "${variant}")
    set(type "${CMAKE_MATCH_1}")
    set(kernel "${CMAKE_MATCH_4}")
    set(family "${CMAKE_MATCH_5}")
    set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/${type}_${kernel}.fatbin")
    add_custom_command(
        OUTPUT "${fatbin}"
        COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" ${nvcc_flags} ${${family}_flags}
                -DIS_COMPLEX=$<STREQUAL:${CMAKE_MATCH_2},c> -DREAL_BITS=${CMAKE_MATCH_3}
                -DTILE_M=${CMAKE_MATCH_6} -DTILE_N=${CMAKE_MATCH_7} -DTILE_K=${CMAKE_MATCH_8}
                "${${family}_source}" -o "${fatbin}"
        DEPENDS "${${family}_source}" ${kernel_headers}
        COMMENT "Compiling the ${type} kernel ${kernel}"
        VERBATIM)
    gpublas_embed(cuda_plugin ${type}_${kernel} "${fatbin}")
    string(TOUPPER "${type}" enumerator)
    string(APPEND declarations "extern const unsigned char ${type}_${kernel}[];\n")
    string(APPEND rows "    {GPUBLAS_${enumerator}, \"${kernel}\", ${type}_${kernel}},\n")
endforeach()

file(CONFIGURE OUTPUT images.c CONTENT [[
#include "cuda/modules.h"
${declarations}
const struct image images[] = {
${rows}};
const int image_count = sizeof images / sizeof *images;
]])
target_sources(cuda_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/images.c")
target_include_directories(cuda_plugin SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
gpublas_plugin(cuda)
