pkg_check_modules(inih REQUIRED IMPORTED_TARGET GLOBAL inih)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(RELATIVE_PATH prefix_from_libdir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH prefix_from_bindir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_PREFIX}")

# Everything below the entries. The library holds it once for a process; the command and the unit
# tests link it statically.
add_library(core STATIC
    base/cpus.c base/exit.c base/ini_file.c base/log.c base/output.c base/paths.c
    base/process_log.c base/ranks.c base/setting_types.c base/settings.c base/shared_object.c
    base/standard_error.c base/summary.c base/text.c base/text_file.c base/threads.c base/trace.c
    op/call.c op/routines.c op/row_major.c op/validate.c
    host/affixed.c host/callers.c host/conjugate.c host/faults.c host/forward.c host/library.c
    host/link_map.c host/loaded.c host/system.c
    exec/blocks.c exec/copiers.c exec/device.c exec/image.c exec/line_copy.c exec/link.c
    exec/operation.c exec/pipeline.c exec/plan.c exec/plugins.c exec/reaper.c exec/staging.c
    exec/stream.c exec/survey.c exec/tuning.c exec/view.c
    algo/chain_gemm.c algo/chain_tile_f32.c algo/chain_tile_f64.c
    algo/cholesky.c algo/describe.c algo/draft.c algo/exchange.c algo/extensions.c algo/factor.c
    algo/lu.c algo/on_host.c algo/operands.c algo/product.c algo/projection.c algo/qr.c
    algo/finish.c algo/sequence.c algo/solver.c algo/split.c algo/staged_solver.c algo/terms.c
    algo/halves.c algo/host_walk.c algo/job.c algo/trtri.c algo/verify.c algo/walk.c
    dispatch/costs.c dispatch/crew.c dispatch/dispatch.c dispatch/gateway.c dispatch/hosts.c
    dispatch/observer.c dispatch/offload.c dispatch/policy.c dispatch/progress.c dispatch/route.c
    dispatch/runtime.c dispatch/shares.c dispatch/verified.c
    dispatch/final_summary.c dispatch/no_device.c)
target_include_directories(core PUBLIC . include)
target_compile_definitions(core
    PUBLIC GPUBLAS_VERSION="${PROJECT_VERSION}"
    PRIVATE GPUBLAS_PREFIX_FROM_LIBDIR="${prefix_from_libdir}"
            GPUBLAS_LIBDIR="${CMAKE_INSTALL_LIBDIR}" GPUBLAS_DATADIR="${CMAKE_INSTALL_DATADIR}"
            GPUBLAS_BINDIR="${CMAKE_INSTALL_BINDIR}" GPUBLAS_SYSCONFDIR="${CMAKE_INSTALL_SYSCONFDIR}")
target_link_libraries(core PUBLIC PkgConfig::inih Threads::Threads ${CMAKE_DL_LIBS} m)
# Vectorised in every kind of build, with no arithmetic but what is written.
set_source_files_properties(algo/chain_tile_f32.c algo/chain_tile_f64.c PROPERTIES
    COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-fast-math;-ffp-contract=off")

# Optimised in every kind of build: otherwise each entry would carry the code of all routines.
add_library(entries OBJECT abi/auxiliary.c abi/cblas.c abi/fortran.c abi/gemm_batch.c
                           abi/omatcopy.c)
# Those that libblas.so.3 lacks.
add_library(further_entries OBJECT abi/affixed_batch.c abi/affixed_cblas.c abi/affixed_fortran.c
                                   abi/lapack.c)
foreach(target IN ITEMS entries further_entries)
    target_include_directories(${target} PRIVATE . include)
    target_compile_options(${target} PRIVATE -O2 -g1 -fno-stack-protector
        $<$<C_COMPILER_ID:GNU>:--param=logical-op-non-short-circuit=0>
        $<$<C_COMPILER_ID:GNU>:--param=sink-frequency-threshold=100>)
endforeach()
# These read their arguments by the same macros as the plain entries, which are sanitized.
if(GPUBLAS_SANITIZE OR CMAKE_C_FLAGS MATCHES -fsanitize)
    set_source_files_properties(abi/affixed_cblas.c abi/affixed_fortran.c PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=all)
endif()

add_library(gpublas SHARED $<TARGET_OBJECTS:entries> $<TARGET_OBJECTS:further_entries>
    abi/affixed.c abi/entry.c abi/errors.c abi/groups.c abi/native_routines.c
    native/api.c native/by_host.c native/by_lapack.c native/context.c native/half.c
    native/host_driver.c native/memory.c native/operand.c native/queue.c native/request.c
    native/run.c)
target_link_libraries(gpublas PRIVATE core)
target_include_directories(gpublas PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Copier threads and drivers outlive any dlclose.
target_link_options(gpublas PRIVATE LINKER:-z,nodelete
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/abi/libgpublas.map")
set_target_properties(gpublas PROPERTIES VERSION 1.0.0 SOVERSION 1
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/abi/libgpublas.map"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")

add_library(blas SHARED abi/system_soname.c $<TARGET_OBJECTS:entries>)
target_include_directories(blas PRIVATE .)
target_link_libraries(blas PRIVATE gpublas)
# Its only use of libc is weak, but packaging tools expect the link.
target_link_options(blas PRIVATE LINKER:--no-as-needed)
set_target_properties(blas PROPERTIES SOVERSION 3 INSTALL_RPATH "$ORIGIN/.."
    BUILD_WITH_INSTALL_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/gpublas")

add_executable(command cli/binary.c cli/check.c cli/child.c cli/config.c cli/explain.c cli/info.c
                       cli/json.c cli/main.c cli/missing_summary.c cli/probe.c cli/report.c
                       cli/reporter.c cli/run.c cli/tune.c
                       check/options.c tune/exercise.c tune/rig.c tune/save.c tune/worker.c)
target_compile_definitions(command PRIVATE GPUBLAS_PREFIX_FROM_BINDIR="${prefix_from_bindir}")
target_link_libraries(command PRIVATE core PkgConfig::jansson)
set_target_properties(command PROPERTIES OUTPUT_NAME gpublas
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")

# Its folder may go on the loader's search path, so nothing else is there.
add_library(exit_hook MODULE cli/exit_hook.c)
target_link_libraries(exit_hook PRIVATE core)
set_target_properties(exit_hook PROPERTIES OUTPUT_NAME gpublas-exit
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/gpublas/summary")
add_dependencies(command exit_hook)
install(TARGETS exit_hook LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpublas/summary"
        COMPONENT command)

add_subdirectory(check)

install(TARGETS gpublas EXPORT gpublas LIBRARY COMPONENT library NAMELINK_COMPONENT development)
install(TARGETS blas LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpublas" COMPONENT library
        NAMELINK_COMPONENT development)
install(TARGETS command RUNTIME COMPONENT command)
install(DIRECTORY include/gpublas TYPE INCLUDE COMPONENT development)

# As in base/paths.c, the settings of /usr are in /etc. The prefix is known only when installing.
set(settings "${PROJECT_SOURCE_DIR}/conf/gpublas.ini")
configure_file("${settings}" "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_SYSCONFDIR}/gpublas.ini" COPYONLY)
string(CONFIGURE [[
    string(REGEX REPLACE "^/usr$" "" root "${CMAKE_INSTALL_PREFIX}")
    get_filename_component(folder "@CMAKE_INSTALL_SYSCONFDIR@" ABSOLUTE BASE_DIR "${root}/")
    file(INSTALL "@settings@" DESTINATION "${folder}" TYPE FILE)
]] install_settings @ONLY)
install(CODE "${install_settings}" COMPONENT library)
