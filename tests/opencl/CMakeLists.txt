add_library(disguise MODULE disguise.c)
target_compile_definitions(disguise PRIVATE MODEL_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(disguise SYSTEM PRIVATE "${OpenCL_INCLUDE_DIRS}")
target_link_libraries(disguise PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(disguise PROPERTIES PREFIX "")

add_library(icd MODULE icd.c)
target_include_directories(icd SYSTEM PRIVATE "${OpenCL_INCLUDE_DIRS}")
target_link_libraries(icd PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(icd PROPERTIES PREFIX "")

gpublas_python_test(configs.opencl test_configs.py)
gpublas_python_test(drivers.opencl test_drivers.py)
