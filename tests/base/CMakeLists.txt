gpublas_python_test(output test_output.py)
gpublas_python_test(settings test_settings.py)
