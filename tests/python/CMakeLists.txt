# This builds a wheel of its own, so the kind of this build would change nothing.
if(NOT GPUBLAS_SANITIZE)
    gpublas_python_test(python test_package.py)
    set_tests_properties(python PROPERTIES COST 200)
endif()
