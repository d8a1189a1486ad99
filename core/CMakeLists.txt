file(RELATIVE_PATH prefix_from_libdir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH prefix_from_bindir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_PREFIX}")

# Everything below the entries. The library holds it once for a process; the command and the unit
# tests link it statically.
add_library(core STATIC
    base/cpus.c base/exit.c base/ini_file.c base/log.c base/output.c base/paths.c base/process_log.c
    base/setting_types.c base/settings.c base/shared_object.c base/stack.c
    base/stack_switch.S base/summary.c base/text.c base/text_file.c
    base/pages.c base/pool.c base/threads.c base/trace.c
    op/call.c op/operation.c op/routines.c op/row_major.c op/spelling.c op/timed.c
    op/validate.c op/view.c
    loader/lock.c loader/object.c loader/objects.c loader/scope.c
    host/forward.c host/frame.c host/handlers.c host/library.c
    host/probe.c host/search.c
    device/device.c device/emitter.c device/plugins.c device/pointers.c device/stream.c
    device/tuning.c
    blas/blocks.c blas/deep_product.c blas/describe.c blas/ops.c blas/product.c blas/sequence.c blas/split.c
    cpu/chain_tile_f32.c cpu/chain_tile_f64.c cpu/elements.c cpu/extensions.c
    cpu/long_copy.c cpu/on_host.c cpu/reproducible_gemm.c cpu/thread_limit.c
    staging/blocks.c staging/team.c staging/image.c staging/line_copy.c
    staging/link.c staging/pipeline.c staging/plan.c staging/reaper.c staging/session.c
    staging/staging.c
    lapack/adapt.c lapack/calls.c lapack/delicate.c lapack/driver.c lapack/factor.c
    lapack/inverse.c lapack/reflectors.c lapack/solve.c
    lapack/spectral/band.c lapack/spectral/chase.c lapack/spectral/decomposition.c
    lapack/spectral/divide.c lapack/spectral/eigen.c lapack/spectral/phases.c
    lapack/spectral/probe.c lapack/spectral/scaling.c lapack/spectral/singular.c
    lapack/spectral/workspace.c
    lapack/batch.c lapack/overlap.c lapack/staged.c
    lapack/cholesky.c lapack/compact_wy.c lapack/condition.c lapack/gels.c lapack/lu.c lapack/qr.c
    lapack/gelsd.c lapack/gesdd.c lapack/syev.c lapack/sygv.c lapack/tall.c lapack/triangular.c
    lapack/unsolved.c
    verify/compensated.c verify/projection.c verify/threaded.c verify/verified.c verify/verify.c
    dispatch/advice.c dispatch/callers.c dispatch/candidates.c dispatch/costs.c dispatch/dispatch.c
    dispatch/example_call.c dispatch/final_summary.c dispatch/history.c dispatch/hosts.c
    dispatch/no_device.c dispatch/observer.c dispatch/offload.c dispatch/policy.c dispatch/prospects.c
    dispatch/rivals.c dispatch/router.c
    dispatch/runtime.c dispatch/shares.c dispatch/start.c dispatch/warm_up.c dispatch/workload.c)
target_include_directories(core PUBLIC . include)
target_compile_definitions(core
    PUBLIC GPUBLAS_VERSION="${PROJECT_VERSION}"
    PRIVATE GPUBLAS_PREFIX_FROM_LIBDIR="${prefix_from_libdir}"
            GPUBLAS_PREFIX_FROM_BINDIR="${prefix_from_bindir}"
            GPUBLAS_LIBDIR="${CMAKE_INSTALL_LIBDIR}" GPUBLAS_DATADIR="${CMAKE_INSTALL_DATADIR}"
            GPUBLAS_BINDIR="${CMAKE_INSTALL_BINDIR}" GPUBLAS_SYSCONFDIR="${CMAKE_INSTALL_SYSCONFDIR}")
target_link_libraries(core PUBLIC PkgConfig::inih Threads::Threads ${CMAKE_DL_LIBS} m)
# Vectorised in every kind of build, with no arithmetic but what is written.
set_source_files_properties(cpu/chain_tile_f32.c cpu/chain_tile_f64.c lapack/condition.c
                            verify/compensated.c
    PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-fast-math;-ffp-contract=off")

add_executable(list_exports binding/list_exports.c)
target_link_libraries(list_exports PRIVATE core)
add_custom_command(OUTPUT exports.inc stand_in_exports.inc DEPENDS list_exports
                   COMMAND list_exports exports.inc stand_in_exports.inc)
add_custom_target(export_lists DEPENDS exports.inc stand_in_exports.inc)
set_source_files_properties(binding/thunks.S PROPERTIES
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
# Optimised in every kind of build, so that a screen reads nothing but the sizes.
set_source_files_properties(abi/screen.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-stack-protector")

add_library(gpublas SHARED
    binding/attach.c binding/binding.c binding/forwarder.c binding/gate.S binding/late.c
    binding/load_hook.c binding/rebind.c binding/resolve.c
    binding/thunks.S
    abi/auxiliary.c abi/control.c abi/entry.c abi/first_call.c
    abi/native_routines.c abi/offer.c abi/screen.c abi/timing.c
    native/by_host.c native/context.c native/half.c
    native/host_plugin.c native/memory.c native/queue.c native/request.c
    native/resident.c native/run.c)
target_link_libraries(gpublas PRIVATE core)
target_include_directories(gpublas PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Thunks, copier threads and GPU drivers outlive any dlclose. Lazy binding would take kilobytes of
# the caller's stack.
target_link_options(gpublas PRIVATE LINKER:-z,nodelete,-z,now
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/abi/libgpublas.map")
# A wheel cannot hold links, so its file has the soname.
if(NOT SKBUILD)
    set_target_properties(gpublas PROPERTIES VERSION 1.0.0)
endif()
set_target_properties(gpublas PROPERTIES SOVERSION 1
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/abi/libgpublas.map"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
add_dependencies(gpublas export_lists)

add_library(blas SHARED abi/auxiliary.c binding/thunks.S)
target_compile_definitions(blas PRIVATE STAND_IN)
target_include_directories(blas PRIVATE .)
target_link_libraries(blas PRIVATE gpublas)
# Its only use of libc is weak, but packaging tools expect the link.
target_link_options(blas PRIVATE LINKER:--no-as-needed)
set_target_properties(blas PROPERTIES SOVERSION 3 INSTALL_RPATH "$ORIGIN/.."
    BUILD_WITH_INSTALL_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/gpublas")

add_executable(command cli/binary.c cli/check.c cli/config.c cli/explain.c cli/info.c
                       cli/json.c cli/main.c cli/missing_summary.c cli/probe.c cli/report.c
                       cli/reporter.c cli/run.c cli/tune.c
                       check/options.c tune/classes.c tune/kernels.c tune/save.c tune/worker.c)
target_link_libraries(command PRIVATE core PkgConfig::jansson)
# libelf only says why a run had no calls, and a wheel may need no library of the system's.
if(SKBUILD)
    target_compile_definitions(command PRIVATE WITHOUT_LIBELF)
else()
    target_sources(command PRIVATE cli/elf_file.c)
    target_link_libraries(command PRIVATE PkgConfig::libelf)
endif()
set_target_properties(command PROPERTIES OUTPUT_NAME gpublas
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")

# What gpublas run preloads. Their folder may go on the loader's search path, so nothing else is there.
add_library(preload MODULE binding/preload.c)
target_include_directories(preload PRIVATE .)
target_link_libraries(preload PRIVATE ${CMAKE_DL_LIBS})
# It runs before a sanitizer has started.
target_compile_options(preload PRIVATE -fno-sanitize=all)
add_library(exit_hook MODULE cli/exit_hook.c)
target_link_libraries(exit_hook PRIVATE core)
set_target_properties(preload PROPERTIES OUTPUT_NAME gpublas-preload)
set_target_properties(exit_hook PROPERTIES OUTPUT_NAME gpublas-exit)
set_target_properties(preload exit_hook PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/gpublas/preload")
add_dependencies(gpublas preload)
add_dependencies(command preload exit_hook)
install(TARGETS preload LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpublas/preload"
        COMPONENT library)
install(TARGETS exit_hook LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpublas/preload"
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
