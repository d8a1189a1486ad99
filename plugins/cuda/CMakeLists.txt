include(../cuda_hip/images.cmake)

# Plans and images are libraries of their own, so that they can be tested without a device.
add_library(cuda_plans STATIC dmma_ampere_plan.c dmma_plan.c emulation_plan.c tensor_layout.c
                              tensor_plan.c tensor_schedule.c)
target_include_directories(cuda_plans SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_plans PUBLIC plugin_common)

add_library(cuda_plugin MODULE device.c dmma.c driver.c grid.c guise.c launch.c pinned.c
                               tensor_launch.c tensor_map.c)
add_library(cuda_images STATIC)
target_link_libraries(cuda_images PUBLIC cuda_plans)
target_link_libraries(cuda_plugin PRIVATE cuda_images)
add_shared_host_code(cuda)

set(nvcc_flags -std=c++17 -x cu -fatbin -Xptxas=--warn-on-spills,--warn-on-local-memory-usage
               "-I${PROJECT_SOURCE_DIR}/core/include")
if(CMAKE_COMPILE_WARNING_AS_ERROR)
    list(APPEND nvcc_flags --Werror=all-warnings)
endif()
set(ptx -gencode=arch=compute_80,code=compute_80)
if(sm_90 IN_LIST cuda_targets)
    set(for_hopper -gencode=arch=compute_90a,code=sm_90a)
endif()
set(from_ampere ${for_hopper})
if(sm_80 IN_LIST cuda_targets)
    list(PREPEND from_ampere -gencode=arch=compute_80,code=sm_80 ${ptx})
endif()
set(for_any_chip ${from_ampere})
if(sm_75 IN_LIST cuda_targets)
    list(PREPEND for_any_chip -gencode=arch=compute_75,code=sm_75)
endif()
# Blackwell's code is twice as large, so it is compressed, in images that no earlier chip loads.
set(for_blackwell ${cuda_targets})
list(FILTER for_blackwell INCLUDE REGEX "sm_1")
list(TRANSFORM for_blackwell REPLACE "sm_(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")
if(for_blackwell)
    list(APPEND for_blackwell ${ptx} -Xfatbin=-compress-all)
endif()

if(sm_100 IN_LIST cuda_targets)
    set(for_b200 -gencode=arch=compute_100,code=sm_100 ${ptx} -Xfatbin=-compress-all)
endif()

# The tensor cores' formats.
foreach(format IN ITEMS f16 bf16 tf32 i8)
    list(APPEND ${format}_flags -DFORMAT=${format})
endforeach()

# Compiles SOURCE as KERNEL, for CHIPS and each arithmetic that follows, and embeds the images under
# names that start with `prefix`.
function(embed_kernel source chips kernel)
    if(NOT ${chips})
        return()
    endif()
    set(source "${PROJECT_SOURCE_DIR}/kernels/${source}")
    foreach(arithmetic IN LISTS ARGN)
        set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/${prefix}${arithmetic}_${kernel}.fatbin")
        image_flags(flags ${arithmetic} ${kernel})
        add_custom_command(
            OUTPUT "${fatbin}"
            COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" ${nvcc_flags} ${${chips}} ${flags}
                    "${source}" -o "${fatbin}" -MD -MF "${fatbin}.d"
            DEPENDS "${source}" DEPFILE "${fatbin}.d"
            COMMENT "Compiling the ${arithmetic} kernel ${prefix}${kernel}"
            VERBATIM)
        embed_image(cuda_images "${fatbin}" ${arithmetic} ${kernel})
    endforeach()
    set(declarations "${declarations}" PARENT_SCOPE)
    set(rows "${rows}" PARENT_SCOPE)
endfunction()

# dmma_plan.c chooses among these, and the test cuda_images holds the two lists together.
function(embed_dmma type)
    foreach(tile IN LISTS ARGN)
        embed_kernel(cuda/gemm_dmma.cu for_hopper dmma_${tile} ${type})
    endforeach()
    set(declarations "${declarations}" PARENT_SCOPE)
    set(rows "${rows}" PARENT_SCOPE)
endfunction()
embed_dmma(f32 128x128x64 128x64x64 64x64x64 32x64x64 32x32x64)
embed_dmma(f64 128x128x32 128x64x32 64x64x64 32x64x64 32x32x64)
embed_dmma(c32 64x128x32 64x64x32 32x64x32 32x32x32 16x64x32)
embed_dmma(c64 64x128x16 64x64x16 32x64x32 32x32x32 16x64x32)

# The same for dmma_ampere_plan.c.
macro(embed_ampere_dmma chips)
    foreach(tile IN ITEMS 128x64x8 64x64x8 128x32x8 64x32x16 32x64x16 32x32x16)
        embed_kernel(cuda/gemm_dmma_ampere.cu ${chips} dmma_${tile}_16x8 f32 f64)
    endforeach()
    foreach(tile IN ITEMS 64x64x8 32x32x8)
        embed_kernel(cuda/gemm_dmma_ampere.cu ${chips} dmma_${tile}_16x8 c32 c64)
    endforeach()
endmacro()
embed_ampere_dmma(from_ampere)

# The same for tensor_plan.c.
foreach(rows_in_tile IN ITEMS 256 224 192 160 128 96 64)
    embed_kernel(cuda/gemm_wgmma.cu for_hopper wgmma_${rows_in_tile}x128x64 ${halves})
    embed_kernel(cuda/gemm_wgmma.cu for_hopper wgmma_${rows_in_tile}x128x32 tf32)
endforeach()
embed_kernel(cuda/gemm_wgmma.cu for_hopper wgmma_256x128x128 i8)
embed_kernel(cuda/gemm_wgmma.cu for_hopper wgmma_128x128x128 i8)
macro(embed_mma chips)
    embed_kernel(cuda/gemm_mma.cu ${chips} mma_128x256x64 ${halves})
    embed_kernel(cuda/gemm_mma.cu ${chips} mma_128x256x128 i8)
    embed_kernel(cuda/gemm_mma.cu ${chips} mma_128x256x32 ${halves})
    embed_kernel(cuda/gemm_mma.cu ${chips} mma_128x256x16 tf32)
    embed_kernel(cuda/gemm_mma.cu ${chips} mma_128x256x64 i8)
    foreach(rows_in_tile IN ITEMS 128 64)
        embed_kernel(cuda/gemm_mma.cu ${chips} mma_${rows_in_tile}x128x64 ${halves})
        embed_kernel(cuda/gemm_mma.cu ${chips} mma_${rows_in_tile}x128x32 tf32)
        embed_kernel(cuda/gemm_mma.cu ${chips} mma_${rows_in_tile}x128x128 i8)
    endforeach()
    embed_kernel(cuda/gemm_split_mma.cu ${chips} split_128x128x32 f32 c32)
    embed_kernel(cuda/gemm_modular_mma.cu ${chips} modular_128x256x64 f64 c64)
endmacro()
embed_mma(from_ampere)
embed_kernel(cuda/gemm_split.cu for_hopper split_256x128x32 f32 c32)
embed_kernel(cuda/gemm_modular.cu for_hopper modular_256x128x128 f64 c64)

macro(embed_portable chips)
    foreach(row IN LISTS portable_kernels)
        separate_arguments(row)
        list(INSERT row 1 ${chips})
        embed_kernel(${row})
    endforeach()
endmacro()
embed_portable(for_any_chip)

set(earlier_rows "${rows}")
set(rows "")
set(prefix blackwell_)
embed_mma(for_blackwell)
embed_ampere_dmma(for_b200)
embed_portable(for_blackwell)

# A table may have no images, and C has no empty arrays.
file(CONFIGURE OUTPUT images.c CONTENT [[
#include "cuda/device.h"
${declarations}
const struct image images[] = {
${earlier_rows}    {0}};
const struct image blackwell_images[] = {
${rows}    {0}};
const int image_count = sizeof images / sizeof *images - 1;
const int blackwell_image_count = sizeof blackwell_images / sizeof *blackwell_images - 1;
]])
set_target_properties(cuda_plugin PROPERTIES CUDA_TARGETS "${cuda_targets}")
target_sources(cuda_images PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/images.c")
gpublas_plugin(cuda)
