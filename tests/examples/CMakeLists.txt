gpublas_python_test(examples.host test_examples.py Host)
gpublas_python_test(examples.opencl test_examples.py Opencl)
gpublas_python_test(examples.cuda test_examples.py Cuda)
