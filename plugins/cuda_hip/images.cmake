# The images that both plugins embed, and the flags that make one from its source.

set(blas_types f32 f64 c32 c64)
set(halves f16 bf16)

# Each row is a file in kernels, a kernel's name, and the arithmetics that it is compiled for.
set(portable_kernels "")
macro(portable_kernel source)
    string(REPLACE ";" " " row "portable/${source};${ARGN}")
    list(APPEND portable_kernels "${row}")
endmacro()

portable_kernel(accumulate.cl accumulate ${blas_types})
portable_kernel(batch_factor.cl batch_factor ${blas_types})
portable_kernel(batch_gemm.cl batch_gemm ${blas_types})
portable_kernel(batch_invert.cl batch_invert ${blas_types})
portable_kernel(batch_solve.cl batch_solve ${blas_types})
portable_kernel(chase.cl chase ${blas_types})
portable_kernel(gemm.cl portable_128x128x8 f32)
portable_kernel(gemm.cl portable_128x64x8 f64 c32)
portable_kernel(gemm.cl portable_64x64x8 ${blas_types} ${halves})
portable_kernel(largest.cl largest ${blas_types})
portable_kernel(map.cl map ${blas_types} ${halves})
portable_kernel(map.cl map_2 ${blas_types})
portable_kernel(merge.cl merge f32 f64)
portable_kernel(mv.cl mv ${blas_types} ${halves})
portable_kernel(pack.cl pack ${blas_types} ${halves})
portable_kernel(pack.cl pack_16 ${blas_types})
portable_kernel(panel_cholesky.cl panel_cholesky ${blas_types})
portable_kernel(panel_lu.cl panel_lu ${blas_types})
portable_kernel(panel_qr.cl panel_qr ${blas_types})
portable_kernel(permute.cl permute ${blas_types})
portable_kernel(rank.cl rank ${blas_types})
portable_kernel(reduce.cl reduce ${blas_types} ${halves} f32_in_f64)
portable_kernel(structured.cl structured ${blas_types})
portable_kernel(short_trmv.cl short_trmv ${blas_types})
portable_kernel(symv.cl symv ${blas_types})
portable_kernel(tri.cl tri ${blas_types})
portable_kernel(trsv.cl trsv ${blas_types})

# The arithmetics of common/recipe.c.
set(f32_flags -DREAL_BITS=32 -DIS_COMPLEX=0)
set(f64_flags -DREAL_BITS=64 -DIS_COMPLEX=0)
set(c32_flags -DREAL_BITS=32 -DIS_COMPLEX=1)
set(c64_flags -DREAL_BITS=64 -DIS_COMPLEX=1)
set(f16_flags ${f32_flags} -DSTORED_AS_F16)
set(bf16_flags ${f32_flags} -DSTORED_AS_BF16)
set(f32_in_f64_flags ${f64_flags} -DSTORED_AS_F32)

# Sets RESULT to the definitions for an image. A gemm's name gives its tiling, and any other's may
# give one number.
function(image_flags result arithmetic kernel)
    set(flags ${${arithmetic}_flags})
    if("${kernel}_16x16" MATCHES "^[a-z]+_([0-9]+)x([0-9]+)x([0-9]+)_([0-9]+)x([0-9]+)")
        list(APPEND flags -DTILE_M=${CMAKE_MATCH_1} -DTILE_N=${CMAKE_MATCH_2}
             -DTILE_K=${CMAKE_MATCH_3} -DTHREADS_M=${CMAKE_MATCH_4} -DTHREADS_N=${CMAKE_MATCH_5})
    elseif(kernel MATCHES "^[a-z]+_([0-9]+)$")
        list(APPEND flags -DTILE_M=${CMAKE_MATCH_1})
    endif()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Embeds FILE in PLUGIN under its stem, and extends `declarations` and `rows`, which are C for a
# table of struct image.
macro(embed_image plugin file arithmetic kernel)
    get_filename_component(symbol "${file}" NAME_WE)
    gpublas_embed(${plugin} ${symbol} "${file}")
    string(APPEND declarations "extern const unsigned char ${symbol}[];\n")
    string(APPEND rows "    {\"${arithmetic}\", \"${kernel}\", ${symbol}},\n")
endmacro()

# Compiles this folder's host code into the plugin NAME.
function(add_shared_host_code name)
    foreach(part IN ITEMS checks driver modules plugin portable)
        target_sources(${name}_plugin PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${part}.c")
    endforeach()
    target_compile_definitions(${name}_plugin PRIVATE VENDOR_DEVICE_HEADER="${name}/device.h")
endfunction()
