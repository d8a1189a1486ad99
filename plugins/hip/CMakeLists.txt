include(../cuda_hip/images.cmake)

option(GPUBLAS_HIP_PLACEHOLDERS
       "Embed names in place of code objects, so that only the tests' stand-in runs the plugin" OFF)
mark_as_advanced(GPUBLAS_HIP_PLACEHOLDERS)

add_library(hip_plugin MODULE device.c driver.c launch.c)
add_shared_host_code(hip)
target_link_libraries(hip_plugin PRIVATE hip_headers)

# Version 4 of the code object is the latest that every HIP 5 loads.
set(device_flags -x hip --cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc -O2
                 -mcode-object-version=4 -fno-gpu-flush-denormals-to-zero ${hip_language_flags})

# Compiles the images of TARGET and embeds them. Extends `tables` and `target_rows`, which are C.
function(embed_target target)
    hip_images(images ${target})
    foreach(image IN LISTS images)
        read_hip_image(${target} "${image}")
        set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}_${arithmetic}_${kernel}.co")
        if((target STREQUAL gfx600 AND kernel STREQUAL batch_factor) OR kernel STREQUAL merge)
            # What the compiler hoists out of its loops would spill from the scalar registers.
            list(APPEND flags -mllvm -disable-machine-licm)
        endif()
        if(GPUBLAS_HIP_PLACEHOLDERS)
            set(command "${CMAKE_COMMAND}" -E echo "${object}" > "${object}")
            set(dependencies "")
        else()
            # clang 22 ignores -MF where it compiles for a device alone.
            set(command "${GPUBLAS_HIP_COMPILER}" ${device_flags} --offload-arch=${target} ${flags}
                        "${source}" -o "${object}" -Xclang -MT -Xclang "${object}"
                        -Xclang -dependency-file -Xclang "${object}.d")
            set(dependencies DEPENDS "${source}" DEPFILE "${object}.d")
        endif()
        add_custom_command(OUTPUT "${object}" COMMAND ${command} ${dependencies} VERBATIM
                           COMMENT "Compiling the ${arithmetic} kernel ${kernel} for ${target}")
        embed_image(hip_plugin "${object}" ${arithmetic} ${kernel})
    endforeach()

    set(matrix ${${target}_MATRIX})
    while(matrix)
        list(POP_FRONT matrix arithmetic instruction flops)
        string(TOUPPER ${arithmetic} type)
        string(APPEND matrix_flops ", .matrix_flops[GPUBLAS_${type}] = ${flops}")
    endwhile()
    list(LENGTH images count)
    string(APPEND tables "${declarations}static const struct image ${target}[] = {\n${rows}};\n")
    string(APPEND target_rows "    {\"${target}\", ${target}, ${count}, .f32_flops = ${${target}_F32}, "
                              ".f64_flops = ${${target}_F64}${matrix_flops}},\n")
    set(tables "${tables}" PARENT_SCOPE)
    set(target_rows "${target_rows}" PARENT_SCOPE)
endfunction()

foreach(target IN LISTS hip_targets)
    embed_target(${target})
endforeach()
set_target_properties(hip_plugin PROPERTIES HIP_TARGETS "${hip_targets}")

file(CONFIGURE OUTPUT targets.c CONTENT [[
#include "hip/device.h"
${tables}
const struct target targets[] = {
${target_rows}};
const int target_count = sizeof targets / sizeof *targets;
]])
target_sources(hip_plugin PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/targets.c")
gpublas_plugin(hip)
