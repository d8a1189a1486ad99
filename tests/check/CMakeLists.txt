gpublas_python_test(check test_check.py)
