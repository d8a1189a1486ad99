"""NumPy's and SciPy's calls, for languages.py. The checks use einsum, which calls no BLAS.

With the argument "cupy", CuPy makes NumPy's calls, with the transfers of their arrays.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

PAGE_BYTES = 4096
STACK_ELEMENTS = 2**25

Array = Any
# A call, and what gives the error of its result.
Problem = tuple[Callable[[], Any], Callable[[Any], float]]


@lru_cache(maxsize=4)
def random(*shape: int, seed: int = 0) -> Array:
    """It starts on a page: alignment alone moves a small product's time by several percent."""
    count = int(np.prod(shape))
    room = np.empty(count + PAGE_BYTES // 8)
    array = room[-room.ctypes.data % PAGE_BYTES // 8 :][:count].reshape(shape)
    np.random.default_rng([seed, *shape]).random(out=array)
    array *= 2
    array -= 1
    return array


def calling(name: str, *arrays: Array, **options: object) -> Callable[[], Any]:
    if sys.argv[1:] != ["cupy"]:
        return partial(attrgetter(name)(np), *arrays, **options)
    cupy = import_module("cupy")

    def call() -> Any:
        result = attrgetter(name)(cupy)(*map(cupy.asarray, arrays), **options)
        return tuple(map(cupy.asnumpy, result)) if isinstance(result, tuple) else result.get()

    return call


def positive_definite(n: int) -> Array:
    a = random(n, n) + random(n, n).T
    np.fill_diagonal(a, 3 * n**0.5)
    return a


def projected(*factors: Array) -> Array:
    """The product of the factors and a random vector."""
    vector = random(factors[-1].shape[-1], seed=2)
    for factor in reversed(factors):
        vector = np.einsum("...ij,...j", factor, vector)
    return vector


def norm(array: Array) -> float:
    return float(np.sqrt(np.square(np.abs(array)).sum()))


def distance(found: Array, expected: Array) -> float:
    return norm(found - expected) / norm(expected)


def factoring_error(a: Array, *factors: Array) -> float:
    return distance(projected(*factors), projected(a))


def backward_error(a: Array, x: Array, b: Array) -> float:
    """Of a solution of a x = b. The matrix's norm is estimated from a projection."""
    return norm(np.einsum("ij,j", a, x) - b) / norm(x) / float(np.abs(projected(a)).max())


def product(a: Array, b: Array) -> Problem:
    return calling("matmul", a, b), lambda c: factoring_error(c, a, b)


def matvec(n: int) -> Problem:
    a, x = random(n, n), random(n)
    return lambda: a @ x, lambda y: distance(y, np.einsum("ij,j", a, x))


def solve(n: int) -> Problem:
    a, b = random(n, n), random(n)
    return calling("linalg.solve", a, b), lambda x: backward_error(a, x, b)


def inv(n: int) -> Problem:
    a = random(n, n)
    return calling("linalg.inv", a), lambda x: backward_error(a, projected(x), random(n, seed=2))


def cholesky(n: int) -> Problem:
    a = positive_definite(n)
    return calling("linalg.cholesky", a), lambda lower: factoring_error(a, lower, lower.T)


def qr(n: int) -> Problem:
    a = random(n, n)
    return calling("linalg.qr", a), lambda factors: factoring_error(a, *factors)


def eigh(n: int) -> Problem:
    a = positive_definite(n)
    return calling("linalg.eigh", a), lambda wv: factoring_error(a, wv[1] * wv[0], wv[1].T)


def svd(n: int) -> Problem:
    a = random(n, n)
    return calling("linalg.svd", a), lambda usv: factoring_error(a, usv[0] * usv[1], usv[2])


def lstsq(m: int) -> Problem:
    """Of 20 rows for each column. The error is that of the normal equations."""
    a, b = random(m, max(m // 20, 1)), random(m)

    def error(result: tuple[Array, ...]) -> float:
        fit = np.einsum("ij,j", a, result[0])
        return distance(np.einsum("ij,i", a, fit), np.einsum("ij,i", a, b))

    return calling("linalg.lstsq", a, b, rcond=None), error


def stack(n: int, seed: int = 0) -> Array:
    return random(max(min(STACK_ELEMENTS // n**2, 100_000), 2), n, n, seed=seed)


def strong_stack(n: int) -> Array:
    """Its members are well conditioned, and positive definite by either triangle."""
    return stack(n) + stack(n).swapaxes(1, 2) + 4 * n**0.5 * np.eye(n)


def stack_solve(n: int) -> Problem:
    a = strong_stack(n)
    b = random(len(a), n, 1, seed=1)
    return calling("linalg.solve", a, b), lambda x: factoring_error(b, a, x)


def stack_inv(n: int) -> Problem:
    a = strong_stack(n)
    return calling("linalg.inv", a), lambda x: factoring_error(a, a, x, a)


def stack_cholesky(n: int) -> Problem:
    a = strong_stack(n)
    return calling("linalg.cholesky", a), lambda x: factoring_error(a, x, x.swapaxes(1, 2))


def stack_matmul(n: int) -> Problem:
    return product(stack(n), stack(n, seed=1))


def lu_factor(n: int) -> Problem:
    linalg, a, b = import_module("scipy.linalg"), random(n, n), random(n)

    def error(factors: tuple[Array, Array]) -> float:
        lu, pivots = factors
        rows = list(range(n))
        for row, pivot in enumerate(pivots):
            rows[row], rows[pivot] = rows[pivot], rows[row]
        y = np.einsum("ij,j", np.triu(lu), b)
        return distance(y + np.einsum("ij,j", np.tril(lu, -1), y), np.einsum("ij,j", a, b)[rows])

    return lambda: linalg.lu_factor(a), error


def cho_solve(n: int, columns: int) -> Problem:
    linalg, a, b = import_module("scipy.linalg"), positive_definite(n), random(n, columns, seed=1)
    factor = linalg.cho_factor(a)
    return lambda: linalg.cho_solve(factor, b), lambda x: factoring_error(b, a, x)


PROBLEMS: dict[str, Callable[[int], Problem]] = {
    "matmul": lambda n: product(random(n, n), random(n, n, seed=1)),
    "complex_matmul": lambda n: product(random(n, n) * (1 + 2j), random(n, n, seed=1) * 1j),
    "stacked_matmul": lambda n: product(random(max(2**22 // n**2, 1), n, n), random(n, n)),
    "cho_solve": lambda n: cho_solve(n, n),
    "cho_solve_vector": lambda n: cho_solve(n, 1),
}
for make in (matvec, solve, inv, cholesky, qr, eigh, svd, lstsq, lu_factor):
    PROBLEMS[make.__name__] = make
for make in (stack_solve, stack_inv, stack_cholesky, stack_matmul):
    PROBLEMS[make.__name__] = make


@lru_cache(maxsize=1)
def problem(name: str, size: int) -> Problem:
    return PROBLEMS[name](size)


def answer(name: str, size: str, calls: str) -> str:
    call, error = problem(name, int(size))
    start = time.perf_counter()
    for _ in range(int(calls)):
        result = call()
    seconds = time.perf_counter() - start
    return f"{seconds / int(calls)} {error(result)}"


if __name__ == "__main__":
    for line in sys.stdin:
        print(answer(*line.split()), flush=True)
