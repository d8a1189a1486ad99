# The conformance program, which uses the library as any program does. The tests link its parts.
add_library(check_elements STATIC elements.c guarded.c random.c reference.c)
target_include_directories(check_elements PUBLIC .. ../include)
target_link_libraries(check_elements PUBLIC m)
# The mock plugin computes with it, and stands for a GPU driver, which ThreadSanitizer cannot see.
target_compile_options(check_elements PRIVATE -fno-sanitize=thread)

add_library(check_subject STATIC
    numbers.c progress.c projection.c subject.c solvers/api.c solvers/array.c solvers/checks.c
    solvers/factors.c solvers/input.c solvers/random_cases.c solvers/residual.c solvers/table.c
    solvers/trial.c spectral/api.c spectral/checks.c spectral/input.c spectral/table.c
    spectral/trial.c)
# The projections' OpenMP is for the benchmark's sizes.
target_compile_options(check_subject PRIVATE -Wno-unknown-pragmas)
target_link_libraries(check_subject PUBLIC check_elements gpublas ${CMAKE_DL_LIBS})
if(GPUBLAS_SANITIZE)
    # Their loops over elements are much of the sanitized tests' time.
    target_compile_options(check_elements PRIVATE -O2)
    target_compile_options(check_subject PRIVATE -O2)
endif()

add_executable(conformance
    api.c api_cblas.c api_native.c known_answers.c main.c operand.c options.c oracle.c
    oracle_maps.c oracle_products.c oracle_reductions.c problem.c random_cases.c routines.c
    spellings.c suite.c)
target_link_libraries(conformance PRIVATE check_subject)
set_target_properties(conformance PROPERTIES INSTALL_RPATH "$ORIGIN/.." BUILD_WITH_INSTALL_RPATH ON
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/gpublas")
install(TARGETS conformance RUNTIME DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpublas" COMPONENT command)
