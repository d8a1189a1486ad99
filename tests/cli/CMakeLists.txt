gpublas_python_test(command test_command.py)
gpublas_python_test(summary test_summary.py)
