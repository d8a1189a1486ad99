"""Makes each call that standard input names once, and prints its time and a sample of its result.

Usage: any_call.py LIBRARY [PREFIX]. A line is such as `dtrsm side=L uplo=L m=900 n=700`. The first
is not timed: it starts the library's threads, or its device.
"""

from __future__ import annotations

import ctypes
import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from routines import BLOCK, Call, parse

Array = np.ndarray[Any, Any]

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
SAMPLE_SIZE = 200
# For so long after a call, the threads of NumPy's own BLAS keep the cores busy.
SPINNING_SECONDS = 0.12
# A prime, so that no two columns of a matrix are alike.
NOISE_LENGTH = 1_000_003

noise = np.random.default_rng(1).uniform(-1, 1, NOISE_LENGTH)
fillers = ThreadPoolExecutor(8)


def random_matrix(rows: int, columns: int, letter: str) -> Array:
    """Its norm is under 1. All of its pages are in memory."""
    matrix = np.empty((rows, columns), TYPES[letter], order="F")
    reals = matrix.reshape(-1, order="F").view(matrix.real.dtype)

    def fill(start: int) -> None:
        part = reals[start : start + NOISE_LENGTH]
        np.multiply(noise[: len(part)], 0.5 / np.sqrt(max(rows, columns)), out=part)

    list(fillers.map(fill, range(0, len(reals), NOISE_LENGTH)))
    return matrix


def form_triangular_factors(reflectors: Array, t: Array) -> None:
    """As geqrt would, for scalars that are all 1."""
    for first in range(0, t.shape[1], BLOCK):
        block = np.tril(reflectors[first:, first : first + BLOCK], -1)
        np.fill_diagonal(block, 1)
        width = block.shape[1]
        inverse = np.triu(block.conj().T @ block, 1) + np.eye(width)
        t[:width, first : first + width] = np.linalg.inv(inverse)
    time.sleep(SPINNING_SECONDS)


def make_arrays(call: Call) -> dict[str, Array]:
    """With 2 on its diagonal, A is well conditioned as a triangle, as factors and as a whole."""
    letter, sizes = call.name[0], call.sizes
    arrays = {name: random_matrix(*shape, letter) for name, shape in call.shapes().items()}
    a = arrays["a"]
    steps = np.arange(min(a.shape))
    order = np.random.default_rng(2)
    # LU finds its pivots in other rows, by a margin that no rounding can undo.
    a[order.permutation(steps) if call.stem in ("getrf", "gesv") else steps, steps] = 2
    if call.stem == "gemqrt":
        form_triangular_factors(a, arrays["t"])
    longest = max(sizes.values())
    real_work = 8 * (longest + 100) ** 2 if "rwork" in call.arguments else 1
    return arrays | {
        "ipiv": order.integers(steps + 1, len(steps) + 1).astype(np.int32),
        "tau": np.ones(len(steps), a.dtype),
        "alpha": np.ones(1, a.dtype),
        "beta": np.zeros(1, a.dtype),
        "anorm": np.ones(1, a.real.dtype),
        "rcond": np.zeros(1, a.real.dtype),
        "work": np.zeros(longest * (BLOCK if "t" in arrays else 4), a.dtype),
        "rwork": np.zeros(real_work, a.real.dtype),
        "iwork": np.zeros(64 * longest, np.int32),
        "s": np.zeros(len(steps), a.real.dtype),
        "rank": np.zeros(1, np.int32),
        "info": np.zeros(1, np.int32),
    }


def arguments_of(call: Call, arrays: dict[str, Array], lwork: int) -> list[object]:
    integers = call.sizes | {"nb": BLOCK, "lwork": lwork}
    integers |= {f"ld{name}": len(array) for name, array in arrays.items()}
    integers |= {f"l{name}": len(arrays[name]) for name in ("rwork", "iwork")}
    values: dict[str, object] = {
        name: ctypes.byref(ctypes.c_int(n)) for name, n in integers.items()
    }
    values |= {name: ctypes.c_void_p(array.ctypes.data) for name, array in arrays.items()}
    values |= {name: flag.encode() for name, flag in call.flags.items()}
    lengths = [ctypes.c_size_t(1)] * len(call.flags)
    return [values[name] for name in call.arguments] + list(lengths)


def sample_of(call: Call, arrays: dict[str, Array]) -> list[float]:
    """Without the diagonal, which would hide the rest."""
    output = arrays[call.routine.output]
    if output.ndim == 1:
        return [float(value) for value in output[:: len(output) // SAMPLE_SIZE + 1]]
    rows, columns = np.random.default_rng(3).integers(0, output.shape, (SAMPLE_SIZE, 2)).T
    chosen = output[rows, columns][(rows != columns) | (output.shape[1] == 1)]
    return [float(part) for part in chosen.view(output.real.dtype)]


def make_call(function: Callable[..., object], call: Call) -> dict[str, object]:
    arrays = make_arrays(call)
    if "lwork" in call.arguments:
        function(*arguments_of(call, arrays, -1))
        arrays["work"] = np.zeros(int(arrays["work"][0].real) + 1, arrays["work"].dtype)
    arguments = arguments_of(call, arrays, len(arrays["work"]))
    start = time.perf_counter()
    function(*arguments)
    seconds = time.perf_counter() - start
    if arrays["info"][0]:
        sys.exit(f"{call} gives info = {arrays['info'][0]}")
    return {"seconds": seconds, "sample": sample_of(call, arrays)}


def main(path: str, prefix: str = "") -> None:
    library = ctypes.CDLL(path)
    for number, line in enumerate(sys.stdin):
        call = parse(line)
        result = make_call(library[f"{prefix}{call.name}_"], call)
        if number == 0:
            time.sleep(0.5)
        else:
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
