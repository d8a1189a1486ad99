gpublas_python_test(affixed test_affixed.py)
gpublas_python_test(drop_in test_drop_in.py)

# libabigail reads types from debugging information, which changes no code.
target_compile_options(gpublas PRIVATE -g)
add_library(plugin_interface MODULE plugin_interface.c)
target_include_directories(plugin_interface PRIVATE "${PROJECT_SOURCE_DIR}/core/include")
target_compile_options(plugin_interface PRIVATE -g)

# A plugin from the first day: v1/ is a copy of that day's headers, and never changes.
add_library(frozen MODULE "${PROJECT_SOURCE_DIR}/examples/plugin/example.c")
target_include_directories(frozen PRIVATE v1)
set_target_properties(frozen PROPERTIES PREFIX "")
gpublas_test(abi.frozen_plugin conformance frozen --only *.gemm* --largest 70 --timeout 900
             ENVIRONMENT "GPUBLAS_PLUGINS_PATH=${CMAKE_CURRENT_BINARY_DIR}")

set(compare "${GPUBLAS_TEST_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/compare.py"
            $<TARGET_FILE:gpublas> $<TARGET_FILE:plugin_interface>)
if(NOT GPUBLAS_SANITIZE)
    gpublas_test(abi.baseline ${compare})
endif()
add_custom_target(abi_baseline COMMAND ${compare} --record DEPENDS gpublas plugin_interface VERBATIM)
