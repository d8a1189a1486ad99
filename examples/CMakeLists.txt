# Links TARGET as an ordinary user of the system's libblas.so.3. Ours only supplies the names.
function(gpublas_link_system_blas target)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/core/include")
    target_link_libraries(${target} PRIVATE blas m)
    set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()

add_executable(product product.c)
gpublas_link_system_blas(product)

foreach(example IN ITEMS conjugate_gradient linear_system)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE gpublas m)
endforeach()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    add_executable(triangular_solve triangular_solve.f90)
    gpublas_link_system_blas(triangular_solve)
else()
    # So that the next run looks again.
    unset(CMAKE_Fortran_COMPILER CACHE)
    set_property(GLOBAL APPEND PROPERTY gpublas_summary
                 "Fortran example skipped: there is no compiler (Debian: gfortran)")
endif()

pkg_search_module(scalapack QUIET IMPORTED_TARGET scalapack-openmpi scalapack-mpich scalapack)
if(scalapack_FOUND)
    add_executable(distributed_product distributed_product.c)
    target_link_libraries(distributed_product PRIVATE PkgConfig::scalapack m)
else()
    set_property(GLOBAL APPEND PROPERTY gpublas_summary
                 "MPI example skipped: there is no ScaLAPACK (Debian: libscalapack-openmpi-dev)")
endif()

# gpublas_add_cuda_object(TARGET NAME SOURCE FLAGS...) compiles SOURCE with nvcc into NAME.o, and
# links that and the CUDA runtime into TARGET.
function(gpublas_add_cuda_object target name source)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
    add_custom_command(
        OUTPUT "${object}"
        COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++17 -x cu -c -Xcompiler=-fPIC
                -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=sm_90
                ${ARGN} -MD -MF "${object}.d" "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
        DEPENDS ${source}
        DEPFILE "${object}.d"
        VERBATIM)
    target_sources(${target} PRIVATE "${object}")
    target_link_libraries(${target} PRIVATE CUDA::cudart_static stdc++ m)
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()

if(TARGET cuda_plugin AND TARGET CUDA::cudart_static)
    add_executable(shared_stream)
    gpublas_add_cuda_object(shared_stream shared_stream shared_stream.cu
                            "-I${PROJECT_SOURCE_DIR}/core/include")
    target_link_libraries(shared_stream PRIVATE gpublas)
else()
    set_property(GLOBAL APPEND PROPERTY gpublas_summary
                 "CUDA example skipped: it needs the cuda plugin and the toolkit's runtime")
endif()
