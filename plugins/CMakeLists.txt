add_library(plugin_common STATIC common/batch_recipe.c common/cache.c common/candidates.c
                                 common/chase_recipe.c common/failure.c common/host_memory.c
                                 common/layout.c common/level2_recipe.c common/merge_recipe.c
                                 common/offer.c common/panel_recipe.c common/qr_recipe.c
                                 common/recipe.c common/self_check.c common/tiling.c common/trial.c
                                 common/triangle_recipe.c)
target_include_directories(plugin_common PUBLIC . "${PROJECT_SOURCE_DIR}/core/include"
                                                "${PROJECT_SOURCE_DIR}/kernels")
target_link_libraries(plugin_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

# Gives TARGET a hidden array called SYMBOL, which holds FILE and then a zero byte.
function(gpublas_embed target symbol file)
    set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
    file(CONFIGURE OUTPUT "${wrapper}" CONTENT [[
__asm__(".pushsection .rodata; .balign 16; .globl ${symbol}; .hidden ${symbol}\n"
        "${symbol}: .incbin \"${file}\"; .byte 0; .popsection");
]])
    set_source_files_properties("${wrapper}" PROPERTIES OBJECT_DEPENDS "${file}")
    target_sources(${target} PRIVATE "${wrapper}" "${file}")
endfunction()

# Gives TARGET the array NAME_source, which holds the files that follow, joined and without their
# includes: an OpenCL driver's compiler sees no files.
function(gpublas_embed_source target name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    foreach(part IN LISTS ARGN)
        file(READ "${part}" text)
        string(APPEND joined "${text}")
    endforeach()
    string(REGEX REPLACE "#include \"[^\"]*\"" "" joined "${joined}")
    file(CONFIGURE OUTPUT ${name}.cl CONTENT "@joined@" @ONLY)
    gpublas_embed(${target} ${name}_source "${CMAKE_CURRENT_BINARY_DIR}/${name}.cl")
endfunction()

# Makes the target NAME_plugin into the installed plugin NAME, with its tuned configs.
function(gpublas_plugin name)
    set(folder "${CMAKE_INSTALL_LIBDIR}/gpublas/plugins")
    set_target_properties(${name}_plugin PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
    target_link_libraries(${name}_plugin PRIVATE plugin_common)
    install(TARGETS ${name}_plugin LIBRARY DESTINATION "${folder}" COMPONENT ${name})
    file(GLOB tuned CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/conf/tuned/${name}/*.ini")
    gpublas_data(${name} "${CMAKE_INSTALL_DATADIR}/gpublas/tuned/${name}" ${tuned})
endfunction()

# Builds the plugin in the folder NAME if its option allows, and if LACKING, which says what the
# machine lacks for it, is empty.
function(consider_plugin name lacking)
    string(TOUPPER "GPUBLAS_${name}" option)
    if(NOT ${option})
        set(outcome "skipped: ${option} is OFF")
    elseif(NOT lacking)
        add_subdirectory(${name})
        set(outcome "built")
        if(${name}_targets)
            list(JOIN ${name}_targets ", " chips)
            string(APPEND outcome " for ${chips}")
        endif()
    elseif(${option} STREQUAL "AUTO")
        set(outcome "skipped: ${lacking}")
    else()
        message(FATAL_ERROR "${option} is ON, but ${lacking}")
    endif()
    set_property(GLOBAL APPEND PROPERTY gpublas_summary "${name} plugin ${outcome}")
endfunction()

set(serves_none "it serves none of the GPUs that this build is for")
set(lacking "")
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE OR CUDAToolkit_VERSION VERSION_LESS 12)
    set(lacking "the CUDA toolkit, 12 or later, was not found: put its nvcc on PATH")
else()
    include(cuda/targets.cmake)
    choose_cuda_targets(cuda_targets)
    if(NOT cuda_targets)
        set(lacking "${serves_none}")
    endif()
endif()
consider_plugin(cuda "${lacking}")

set(lacking "")
if(GPUBLAS_OPENCL AND NOT SKBUILD)
    find_package(OpenCL QUIET)
    if(NOT OpenCL_FOUND)
        set(lacking "OpenCL's headers or loader are missing (Debian: ocl-icd-opencl-dev)")
    endif()
endif()
consider_plugin(opencl "${lacking}")

set(lacking "")
if(GPUBLAS_HIP)
    set(rocm ENV ROCM_PATH /opt/rocm)
    find_path(GPUBLAS_HIP_INCLUDE_DIR hip/hip_runtime_api.h PATHS ${rocm} PATH_SUFFIXES include)
    find_program(GPUBLAS_HIP_COMPILER NAMES clang-19 amdclang clang-20 clang-21 clang-22
                 PATHS ${rocm} PATH_SUFFIXES bin llvm/bin
                 DOC "The clang that compiles the HIP plugin's kernels")
    if(GPUBLAS_HIP_COMPILER)
        execute_process(COMMAND "${GPUBLAS_HIP_COMPILER}" -print-prog-name=lld
                        OUTPUT_VARIABLE linker OUTPUT_STRIP_TRAILING_WHITESPACE)
    endif()
    if(NOT GPUBLAS_HIP_INCLUDE_DIR)
        set(lacking "HIP's headers are missing (Debian: libamdhip64-dev)")
    elseif(NOT GPUBLAS_HIP_COMPILER OR NOT EXISTS "${linker}")
        set(lacking "neither ROCm's clang nor clang 19 and its lld was found (Debian: clang-19 lld-19)")
    else()
        add_library(hip_headers INTERFACE)
        target_include_directories(hip_headers SYSTEM INTERFACE "${GPUBLAS_HIP_INCLUDE_DIR}")
        target_compile_definitions(hip_headers INTERFACE __HIP_PLATFORM_AMD__)
        include(hip/targets.cmake)
        choose_hip_targets(hip_targets)
        if(NOT hip_targets)
            set(lacking "${serves_none}")
        endif()
    endif()
endif()
consider_plugin(hip "${lacking}")
