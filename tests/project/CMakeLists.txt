gpublas_python_test(docs test_docs.py)
gpublas_python_test(structure test_structure.py)
