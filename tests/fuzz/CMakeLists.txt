# libFuzzer targets for the readers of files, which the preset `fuzz` builds with Clang.
set(readers settings trace tuning)
set(core "${PROJECT_SOURCE_DIR}/core")
include_directories("${core}" "${core}/include")
link_libraries(PkgConfig::inih PkgConfig::jansson ${CMAKE_DL_LIBS} m)

if(NOT GPUBLAS_FUZZ)
    # Other builds only see to it that they compile.
    list(TRANSFORM readers APPEND .c)
    add_library(fuzz_targets OBJECT input.c ${readers})
    return()
endif()

set(sources base/ini_file.c base/log.c base/output.c base/paths.c base/setting_types.c
            base/settings.c base/summary.c base/text.c base/text_file.c
            cli/json.c cli/report.c device/tuning.c op/view.c op/call.c op/routines.c)
list(TRANSFORM sources PREPEND "${core}/")
add_compile_options(-fsanitize=fuzzer-no-link,float-cast-overflow)
add_library(fuzzed STATIC input.c ${sources})
target_compile_definitions(fuzzed PRIVATE $<TARGET_PROPERTY:core,COMPILE_DEFINITIONS>)

add_custom_target(fuzzers)
foreach(reader IN LISTS readers)
    add_executable(fuzz_${reader} ${reader}.c)
    target_link_libraries(fuzz_${reader} PRIVATE fuzzed core -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${reader})
    # Given as files rather than a folder, so that nothing is added and each run is the same.
    file(GLOB seeds seeds/${reader}/*)
    list(JOIN seeds , seeds)
    gpublas_test(fuzz.${reader} fuzz_${reader} -seed=1 -runs=2000 -close_fd_mask=3
                 "-seed_inputs=${seeds}" ENVIRONMENT ASAN_OPTIONS=detect_leaks=1)
endforeach()
