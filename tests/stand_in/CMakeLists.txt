# Stand-ins for HIP's runtime and CUDA's driver, which run the kernels' source on the CPU. Only a
# test that preloads one meets it, and none is installed.
include("${PROJECT_SOURCE_DIR}/plugins/cuda_hip/images.cmake")
include("${PROJECT_SOURCE_DIR}/plugins/hip/targets.cmake")
get_target_property(targets hip_plugin HIP_TARGETS)

set(twin_directory "${CMAKE_CURRENT_BINARY_DIR}/twins")
file(MAKE_DIRECTORY "${twin_directory}")
set(twin_flags -x c++ -O1 -march=native -fPIC -fvisibility=hidden -Wno-pass-failed -Wno-psabi
               -Wno-unused-function)
if(GPUBLAS_SANITIZE)
    # For reads and writes outside a buffer. It would lose track of the fibres' stacks.
    list(APPEND twin_flags -fsanitize=address -mllvm -asan-stack=0 -mllvm -asan-globals=0)
endif()

set(twins "")
foreach(target IN LISTS targets)
    hip_images(images ${target})
    foreach(image IN LISTS images)
        read_hip_image(${target} "${image}")
        set(twin "${twin_directory}/${arithmetic}_${kernel}")
        if(instruction)
            set(twin "${twin_directory}/${target}_${arithmetic}_${kernel}")
        endif()
        if(NOT "${twin}.so" IN_LIST twins)
            list(APPEND twins "${twin}.so")
            add_custom_command(
                OUTPUT "${twin}.so"
                COMMAND "${GPUBLAS_HIP_COMPILER}" ${hip_language_flags} ${twin_flags} ${flags}
                        "-DKERNEL_SOURCE=\"${source}\"" -c "${CMAKE_CURRENT_SOURCE_DIR}/twin.cc"
                        -o "${twin}.o" -MD -MF "${twin}.d" -MT "${twin}.so"
                COMMAND "${CMAKE_C_COMPILER}" -shared "${twin}.o" -o "${twin}.so" -lm
                DEPENDS twin.cc "${source}" DEPFILE "${twin}.d"
                COMMENT "Compiling a twin of the ${arithmetic} kernel ${kernel}"
                VERBATIM)
        endif()
    endforeach()
endforeach()
add_custom_target(twins DEPENDS ${twins})

add_library(stand_in STATIC executor.c fibres.c machine.c matrix_model.c)
target_include_directories(stand_in PUBLIC .. "${PROJECT_SOURCE_DIR}/core/include")
target_compile_definitions(stand_in PRIVATE TWIN_DIRECTORY="${twin_directory}")
target_link_libraries(stand_in PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
set_source_files_properties(fibres.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
set_source_files_properties(matrix_model.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-fno-sanitize=all")
add_dependencies(stand_in twins)

# Makes libNAME.so.VERSION from PLUGIN.c, alone in the folder PLUGIN plus VERSION.
function(add_stand_in plugin name version)
    set(library stand_in_${plugin}${version})
    add_library(${library} SHARED ${plugin}.c)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                                                LIBRARY_OUTPUT_DIRECTORY ${plugin}${version})
    target_compile_definitions(${library} PRIVATE STAND_IN_VERSION=${version}
                               IMAGE_DIRECTORY="${PROJECT_BINARY_DIR}/plugins/${plugin}")
    target_link_libraries(${library} PRIVATE stand_in)
endfunction()

foreach(version IN ITEMS 5 6 7)
    add_stand_in(hip amdhip64 ${version})
    target_link_libraries(stand_in_hip${version} PRIVATE hip_headers)
endforeach()
if(TARGET cuda_plugin)
    get_target_property(cuda_targets cuda_plugin CUDA_TARGETS)
    add_stand_in(cuda cuda 1)
    target_include_directories(stand_in_cuda1 SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

# stand_in_test(CHIPS RUNTIME NAME COMMAND...) runs on the first of CHIPS, if the plugin has code for
# it. It fails where it would skip, and where a self-check fails, which would otherwise only warn.
function(stand_in_test chips runtime_name name)
    cmake_parse_arguments(PARSE_ARGV 3 test "" "" ENVIRONMENT)
    string(REGEX MATCH "^[^ ]+" chip "${chips}")
    if(NOT TARGET stand_in_${runtime_name} OR (chip MATCHES gfx AND NOT chip IN_LIST targets))
        return()
    endif()
    set(name stand_in.${chip}.${name})
    gpublas_test(${name} ${test_UNPARSED_ARGUMENTS}
                 ENVIRONMENT "LD_PRELOAD=${runtime}:$<TARGET_SONAME_FILE:stand_in_${runtime_name}>"
                             "STAND_IN_CHIPS=${chips}" ${test_ENVIRONMENT})
    set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "got a test product"
                                            SKIP_RETURN_CODE 256)
endfunction()

# Waves of 64 with HIP 5's structures, of 32 with HIP 6's, and CUDA's host code.
stand_in_test(gfx90a hip5 conformance ${conformance} hip --cases 9 --largest 270)
stand_in_test(gfx1100 hip6 conformance ${conformance} hip --cases 9 --largest 270 --seed 2)
stand_in_test(sm_75 cuda1 conformance ${conformance} cuda --cases 3 --largest 140 --seed 3)
if(sm_120 IN_LIST cuda_targets)
    stand_in_test(sm_120 cuda1 solvers test_solvers cuda tiny*)
    gpublas_python_test(stand_in.weak_f64 test_weak_f64.py)
endif()
foreach(chip IN ITEMS gfx908 gfx90a gfx942 gfx1100 gfx1151 gfx1201)
    stand_in_test(${chip} hip6 matrix_cores test_matrix_cores)
endforeach()
stand_in_test(gfx1100 hip5 solvers test_solvers hip small*)
stand_in_test(gfx1100 hip5 singular test_singular hip small_lu_has* dc)
stand_in_test(gfx1100 hip5 batches test_batches hip * sz)
stand_in_test(gfx90a hip6 solvers test_native_solvers hip)
stand_in_test(sm_75 cuda1 solvers test_solvers cuda tiny*)
stand_in_test(gfx90a hip6 spectral test_spectral hip tiny* dc)
stand_in_test(gfx1100 hip5 spectral test_spectral hip tiny* zs)
stand_in_test(sm_75 cuda1 spectral test_spectral cuda tiny* sd)
# These have several blocks in a cooperative launch.
stand_in_test(sm_75 cuda1 tall_panels test_solvers cuda small_but_tall* dc)
stand_in_test(sm_75 cuda1 long_chases test_spectral cuda medium_sizes dc)
stand_in_test(sm_75 cuda1 trsv ${conformance} cuda --only native.t?sv)
stand_in_test(gfx1100 hip6 special_kernels test_special_kernels hip)
stand_in_test(sm_75 cuda1 special_kernels test_special_kernels cuda)
stand_in_test(gfx942 hip7 native test_native hip)
stand_in_test(sm_75 cuda1 native test_native cuda)
stand_in_test(sm_75 cuda1 capture test_capture ENVIRONMENT XDG_CACHE_HOME=/dev/null)
stand_in_test(sm_75 cuda1 guest "${GPUBLAS_TEST_PYTHON}"
              "${PROJECT_SOURCE_DIR}/tests/robustness/test_guest.py" Cuda
              ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/cuda1"
                          "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
stand_in_test(gfx90a hip6 pinned test_pinned hip)
stand_in_test(sm_75 cuda1 pinned test_pinned cuda)
stand_in_test(gfx1100 hip7 gemm test_gemm hip)
stand_in_test(gfx90a hip6 reproducible test_reproducible hip)
stand_in_test("gfx1100 gfx90a" hip7 import test_hip_import)

gpublas_python_test(stand_in.self_check test_self_check.py)
gpublas_python_test(stand_in.shared_gpu test_shared_gpu.py)

# The program loads the driver for itself, so here it is only on the search path.
function(pointers_test chip plugin version)
    if(NOT TARGET stand_in_${plugin}${version} OR (chip MATCHES gfx AND NOT chip IN_LIST targets))
        return()
    endif()
    set(name stand_in.${chip}.pointers.${version})
    gpublas_test(${name} "${GPUBLAS_TEST_PYTHON}"
                 "${PROJECT_SOURCE_DIR}/tests/binding/test_gpu_pointers.py" ${plugin}
                 ENVIRONMENT "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/${plugin}${version}"
                             "STAND_IN_CHIPS=${chip} ${chip}" STAND_IN_HIDES_MEMORY=1
                             "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 256)
endfunction()
pointers_test(sm_75 cuda 1)
pointers_test(gfx1100 hip 5)
pointers_test(gfx1100 hip 7)
