gpublas_test_program(loader test_resident)
target_compile_definitions(test_loader PRIVATE LATE_LIBRARY="$<TARGET_FILE:late_library>")
gpublas_test(loader test_loader)
