gpublas_python_test(devices test_devices.py)

# On the mock, this only keeps the test itself in working order.
gpublas_test_program(loss test_exact test_subject)
target_sources(test_loss PRIVATE mock_trap.c)
gpublas_test(loss.mock.between_calls test_loss mock between_calls)
