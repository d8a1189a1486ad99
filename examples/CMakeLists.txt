# Links TARGET as an ordinary user of the system's libblas.so.3. Ours only supplies the names.
function(gpublas_link_system_blas target)
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/core/include")
    target_link_libraries(${target} PRIVATE blas m)
    set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
endfunction()

add_executable(product product.c)
gpublas_link_system_blas(product)
