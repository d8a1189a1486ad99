# The tests compile these themselves, with many flags. This target is for warnings and linters.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
add_library(binding_programs OBJECT ${programs})
target_compile_options(binding_programs PRIVATE -fopenmp-simd)

gpublas_python_test(binding.table test_differential.py Table)
gpublas_python_test(binding.differential.openblas test_differential.py Openblas OpenblasByItsOwnName)
foreach(host IN ITEMS Openblas64 Blis Reference)
    string(TOLOWER ${host} name)
    gpublas_python_test(binding.differential.${name} test_differential.py ${host})
endforeach()
gpublas_python_test(binding.lapacke test_lapacke.py OverOpenblas OverReference OverOpenblas64)
gpublas_python_test(binding.lapacke.alone test_lapacke.py Alone AloneWithOpenblasSuffix
                    AloneWithReferenceSuffix)
foreach(script IN ITEMS attach conjugate_flag constructors footprint forwarders helpers julia
                        modules names no_other_blas own_routines references timed)
    gpublas_python_test(binding.${script} test_${script}.py)
endforeach()
foreach(plugin IN ITEMS cuda hip)
    if(TARGET ${plugin}_plugin)
        gpublas_python_test(pointers.${plugin} test_gpu_pointers.py ${plugin})
    endif()
endforeach()
