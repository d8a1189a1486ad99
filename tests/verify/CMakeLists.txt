gpublas_test_program(verify test_precision)
gpublas_test(verify.threshold test_verify)
gpublas_python_test(verify.faults test_verify.py)
