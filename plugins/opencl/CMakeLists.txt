add_library(opencl_plugin MODULE api.c candidates.c device.c device_list.c dmma_gemm.c
                                 kernels.c known_drivers.c launch.c plugin.c program.c registry.c
                                 signals.c vector_gemm.c visibility.c)
if(SKBUILD)
    target_include_directories(opencl_plugin SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
    target_compile_definitions(opencl_plugin PRIVATE WITHOUT_LOADER)
else()
    target_link_libraries(opencl_plugin PRIVATE OpenCL::OpenCL)
endif()

# Embeds a kernel from a folder of kernels/, with the common headers and any that follow.
function(embed_source folder name)
    set(headers dialect.h element.h shape.h storage.h ${ARGN})
    list(TRANSFORM headers PREPEND "${PROJECT_SOURCE_DIR}/kernels/portable/")
    gpublas_embed_source(opencl_plugin ${name} ${headers}
                         "${PROJECT_SOURCE_DIR}/kernels/${folder}/${name}.cl")
    set(declarations "${declarations}extern const char ${name}_source[];\n" PARENT_SCOPE)
    set(rows "${rows}    {\"${name}\", ${name}_source},\n" PARENT_SCOPE)
endfunction()

embed_source(opencl gemm_vector tile_order.h)
embed_source(opencl gemm_dmma tile_order.h tile_traffic.h ../nvidia/ptx.h ../nvidia/dmma_tile.h)
embed_source(opencl gemm_packed tile_order.h staircase.h tile_traffic.h gemm.cl)
embed_source(opencl dmma_pace ../nvidia/ptx.h)
embed_source(portable gemm tile_order.h staircase.h tile_traffic.h)
embed_source(portable reduce device_math.h)
embed_source(portable panel_cholesky device_math.h root.h unfused.h pivots.h)
embed_source(portable panel_lu steps.h messages.h unfused.h pivots.h exponents.h candidates.h panel_lu.h)
embed_source(portable batch_factor device_math.h members.h unfused.h pivots.h)
embed_source(portable batch_invert members.h)
embed_source(portable batch_solve members.h)
embed_source(portable panel_qr device_math.h exponents.h greatest.h steps.h qr_notes.h qr_gram.h)
embed_source(portable chase device_math.h steps.h messages.h chase_sizes.h chase_squares.h)
embed_source(portable merge device_math.h greatest.h steps.h team.h secular.h)
embed_source(portable largest device_math.h greatest.h)
embed_source(portable mv row_sums.h)
embed_source(portable symv row_sums.h)
embed_source(portable short_trmv row_sums.h)
embed_source(portable tri divisor.h substitution.h)
embed_source(portable trsv divisor.h substitution.h steps.h messages.h)
embed_source(portable accumulate chase_sizes.h)
foreach(name IN ITEMS batch_gemm map pack permute rank structured)
    embed_source(portable ${name})
endforeach()

file(CONFIGURE OUTPUT sources.c CONTENT [[
#include "opencl/program.h"
${declarations}
const struct source sources[] = {
${rows}};
]])
target_sources(opencl_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/sources.c")
gpublas_plugin(opencl)
