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
foreach(script IN ITEMS attach attach_languages conjugate_flag constructors footprint forwarders
                        helpers julia modules names no_other_blas own_routines references timed)
    gpublas_python_test(binding.${script} test_${script}.py)
endforeach()

add_executable(attach_under_threads attach_under_threads.c)
set_target_properties(attach_under_threads PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(attach_under_threads PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
gpublas_link_system_blas(attach_under_threads)
add_dependencies(attach_under_threads gpublas client_module)
gpublas_python_test(threads.attach test_attach_threads.py)

foreach(plugin IN ITEMS cuda hip)
    if(TARGET ${plugin}_plugin)
        gpublas_python_test(pointers.${plugin} test_gpu_pointers.py ${plugin})
    endif()
endforeach()
