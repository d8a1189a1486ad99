"""Solves ill-conditioned problems of a Gaussian kernel on sorted points, and prints each error.
Unlike random matrices, these show an algorithm that is stable only in another order of its steps.

Usage: smooth_program.py ORDER TYPE PROBLEM..."""

import ctypes
import sys

import numpy as np
from scipy.linalg import eigh, get_lapack_funcs

ORDER, TYPE, *PROBLEMS = sys.argv[1:]
n = int(ORDER)
ROW_MAJOR = 101
EPSILON = np.finfo(float).eps

phases = np.exp(1j * np.arange(n)) if TYPE == "z" else np.ones(n)
unitary_scaling = np.outer(phases, phases.conj())
points = np.linspace(0, 10, n)
kernel = (
    np.exp(-(np.subtract.outer(points, points) ** 2) / 2) + 1e-10 * np.eye(n)
) * unitary_scaling


def call(name, *arguments, **options):
    *results, info = get_lapack_funcs(name, [kernel])(*arguments, **options)
    assert info == 0, name
    return results


def left_residual(x, a):
    """In roundoffs of the product."""
    return abs(x @ a - np.eye(n)).max() / (abs(x) @ abs(a)).max() / EPSILON


def getri():
    (x,) = call("getri", *call("getrf", kernel), lwork=64 * n)
    return left_residual(x, kernel)


def trtri():
    upper = np.triu(call("getrf", kernel)[0])
    (lower,) = call("potrf", kernel, lower=True)
    inverses = call("trtri", upper) + call("trtri", lower, lower=True)
    return max(map(left_residual, inverses, (upper, lower)))


def row_major_trtri():
    """Through LAPACKE's name in the gpublas that this runs under."""
    (lower,) = call("potrf", kernel, lower=True)
    invert = getattr(ctypes.CDLL("libgpublas.so.1"), f"LAPACKE_{TYPE}trtri")
    errors = []
    for uplo, triangle in (("L", lower), ("U", lower.T)):
        x = np.array(triangle, order="C")
        assert invert(ROW_MAJOR, ord(uplo), ord("N"), n, x.ctypes, n) == 0
        errors.append(left_residual(x, triangle))
    return max(errors)


def potri():
    """As a Gaussian process uses it. LAPACK's has no small residual, but it does reproduce data."""
    (half,) = call("potri", call("potrf", kernel)[0])
    x, data = np.triu(half) + np.triu(half, 1).conj().T, phases * np.sin(points)
    return (
        abs(kernel @ (x @ data) - data).max() / (abs(kernel) @ abs(x) @ abs(data)).max() / EPSILON
    )


def sygvd():
    """The harmonic oscillator's lowest levels in a nearly dependent basis. LAPACK's errors grow
    with the highest level, and are from a tenth to three quarters of a roundoff of that."""
    centres = np.linspace(-15, 15, n)
    exponent = 0.15 / (centres[1] - centres[0]) ** 2
    distances, middles = np.subtract.outer(centres, centres), np.add.outer(centres, centres) / 2
    overlap = np.exp(-exponent * distances**2 / 2) * unitary_scaling
    energy = exponent * (1 - exponent * distances**2) / 2 + middles**2 / 2 + 1 / (8 * exponent)
    levels = eigh(overlap * energy, overlap, driver="gvd")[0]
    return abs(levels[:10] - np.arange(0.5, 10)).max() / (levels[-1] * EPSILON / 4)


print(*(globals()[problem]() for problem in PROBLEMS))
