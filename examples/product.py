"""An ordinary NumPy script, with large products and small ones.

gpublas run --summary -- python3 examples/product.py [N]
"""

import sys
import time

import numpy as np


def multiply(size: int, dtype: str) -> bool:
    """Prints the time of a product, and returns whether it is right."""
    random = np.random.default_rng(1)
    real, imaginary = random.random((2, 2, size, size)) - 0.5
    a, b = (real + 1j * imaginary if "complex" in dtype else real).astype(dtype)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        c = a @ b
        times.append(time.perf_counter() - start)

    # einsum uses no BLAS.
    x = random.random(size) - 0.5
    expected = np.einsum("ij,j", a, np.einsum("ij,j", b, x))
    error = np.abs(np.einsum("ij,j", c, x) - expected).max() / np.abs(expected).max()
    print(f"{dtype:>10} n = {size}: {min(times):.4f} s, error {error:.1e}")
    return bool(error < size * np.finfo(dtype).eps)


def main() -> None:
    size = int(sys.argv[1]) if len(sys.argv) > 1 else 4096
    types = ("float64", "float32", "complex128", "complex64")
    results = [multiply(size, dtype) for dtype in types]
    stack = np.ones((1000, 8, 8))
    results.append(bool((stack @ (2 * stack) == 16).all()))
    sys.exit(0 if all(results) else "wrong")


if __name__ == "__main__":
    main()
