gpublas_python_test(tune test_tune.py)
