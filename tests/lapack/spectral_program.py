"""Calls the spectral drivers through LAPACKE's names, and checks their results.

Usage: spectral_program.py LIBRARY SCENARIO [ROWS]"""

import ctypes
import sys
from itertools import product

import numpy as np

LIBRARY, SCENARIO, *SIZES = sys.argv[1:]
TYPES = {"s": "f4", "d": "f8", "c": "c8", "z": "c16"}
LAYOUTS = {"C": 101, "F": 102}

lapack = ctypes.CDLL(LIBRARY)
rng = np.random.default_rng(1)


def random(letter, order, rows, columns):
    values = rng.uniform(-1, 1, (rows, columns, 2)) @ [1, 1j]
    return np.array(values if letter in "cz" else values.real, TYPES[letter], order=order)


def call(name, order, *arguments):
    """A matrix brings its leading dimension."""
    words = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            words.append(argument.ctypes)
            words += [max(argument.shape[order == "C"], 1)] if argument.ndim == 2 else []
        elif isinstance(argument, float):
            words.append((ctypes.c_float if name[0] in "sc" else ctypes.c_double)(argument))
        else:
            words.append(ord(argument) if isinstance(argument, str) else argument)
    assert getattr(lapack, f"LAPACKE_{name}")(LAYOUTS[order], *words) == 0, name


def assert_near(got, expected, size=1):
    """In extended precision, which has room for any scale."""
    error = abs(got.astype("c32") - expected).max(initial=0) / size
    assert error <= 100 * np.finfo(got.dtype).eps, float(error)


def assert_orthonormal(vectors):
    gram = vectors.conj().T.astype("c16") @ vectors
    assert_near(gram.astype(np.result_type(vectors, "c8")), np.eye(len(gram)))


def assert_keep_the_phase_rule(vectors):
    for vector in vectors.T:
        leading = vector[(abs(vector) >= 0.9 * abs(vector).max()).argmax()]
        assert_near(np.array(leading), abs(leading), abs(leading))


def gesvd(letter, order, given, jobs):
    """Returns U, the values and VT, from wherever the jobs put them."""
    (m, n), count = given.shape, min(given.shape)
    a, values = given.copy(order), np.zeros(count, given.real.dtype)
    u = random(letter, order, m, m if jobs[0] == "A" else count)
    vt = random(letter, order, n if jobs[1] == "A" else count, n)
    call(f"{letter}gesvd", order, *jobs, m, n, a, values, u, vt, values.copy())
    assert (a != given).any(), "SciPy's tests expect A to change"
    return a[:, :count] if jobs[0] == "O" else u, values, a[:count] if jobs[1] == "O" else vt


def check_svd(letter, order, m, n, all_jobs, scale=1):
    """Each side is the same whichever others are asked for."""
    a, count = random(letter, order, m, n), min(m, n)
    a *= a.real.dtype.type(scale)
    u, values, vt = gesvd(letter, order, a, "SS")
    size = values[0].astype("f16")
    assert_near(a, u.astype("c32") * values @ vt, size)
    assert_keep_the_phase_rule(vt.conj().T if m > n else u)
    for jobs in all_jobs:
        other_u, other_values, other_vt = gesvd(letter, order, a, jobs)
        assert_near(other_values, values, size)
        for job, got, expected in zip(jobs, (other_u, other_vt.T), (u, vt.T)):
            if job != "N":
                assert_orthonormal(got)
                assert_near(got[:, :count], expected, 100)


def check_least_squares(name, order, m, n, rank, a_scale=1, b_scale=1):
    letter, count = name[0], min(m, n)
    left, right = (
        np.linalg.qr(random(letter, "F", rows, rank).astype("c16"))[0] for rows in (m, n)
    )
    spectrum, b = np.linspace(2, 1, rank), random(letter, order, max(m, n), 2)
    matrix = left * spectrum @ right.conj().T
    expected = right / spectrum @ left.conj().T @ b[:m]
    residuals = np.linalg.norm(matrix @ expected - b[:m], axis=0)
    a = np.array((matrix if letter in "cz" else matrix.real) * a_scale, b.dtype, order=order)
    b *= b.real.dtype.type(b_scale)
    values, found = np.zeros(count, b.real.dtype), np.zeros(1, "i4")
    call(name, order, m, n, 2, a, b, values, 1e-3, found)
    assert found[0] == rank
    assert_near(values, np.pad(spectrum, (0, count - rank)) * a_scale, a_scale)
    ratio = np.longdouble(b_scale) / a_scale
    assert_near(b[:n], expected * ratio, ratio * np.sqrt(m))
    if rank == n:
        norms = np.linalg.norm(b[n:].astype("c32") / b_scale, axis=0)
        assert_near(norms.astype(values.dtype), residuals, np.sqrt(m))
    if name.endswith("ss"):
        assert_orthonormal(a[:count].T)
        assert_near(abs(a[:rank] @ right).astype(values.dtype), np.eye(rank), 10)


def jobs():
    pairs = [pair for pair in map("".join, product("ASON", repeat=2)) if pair != "OO"]
    for letter, order, (m, n) in product("sz", "FC", ((7, 4), (4, 7), (5, 5), (1, 3), (3, 1))):
        check_svd(letter, order, m, n, pairs)


def least_squares():
    shapes = ((9, 4, 4), (9, 4, 2), (4, 9, 4), (4, 9, 2), (5, 5, 5), (5, 5, 0), (1, 3, 1))
    for name, order, shape in product(("sgelsd", "zgelsd", "dgelss", "cgelss"), "FC", shapes):
        check_least_squares(name, order, *shape)


def scales():
    for letter, far in (("c", 2.0**120), ("d", 2.0**1010)):
        for scale, (m, n) in product((far, 1 / far), ((9, 4), (4, 9))):
            check_svd(letter, "F", m, n, ["NN"], scale)
            for rank, both in product((4, 2), ((scale, scale), (scale, 1), (1, scale))):
                check_least_squares(f"{letter}gelsd", "F", m, n, rank, *both)


def generalized():
    """The phase rule is for x, and B's other triangle stays."""
    for letter, order, uplo, itype in product("sz", "FC", "UL", (1, 2, 3)):
        a, b = (x + x.conj().T for x in (random(letter, order, 6, 6) for _ in "ab"))
        b += 8 * np.eye(6, dtype=b.dtype)
        x, factor, values = a.copy(order), b.copy(order), np.zeros(6, a.real.dtype)
        name = f"{letter}{'he' if letter == 'z' else 'sy'}gvd"
        call(name, order, itype, "V", uplo, 6, x, factor, values)
        left, right = {1: (a @ x, b @ x), 2: (a @ b @ x, x), 3: (b @ a @ x, x)}[itype]
        assert_near(left, right * values, abs(left).max())
        assert_keep_the_phase_rule(x)
        other = np.tril_indices(6, -1) if uplo == "U" else np.triu_indices(6, 1)
        assert (factor[other] == b[other]).all()


def long_matrices():
    rows = int(SIZES[0])
    for order, (m, n) in product("FC", ((rows, 6), (6, rows))):
        check_svd("z", order, m, n, ["NN", "OS", "SO"] if order == "F" else ["ON"])
        check_least_squares("zgelsd", order, m, n, 6)
        check_least_squares("zgelss", order, m, n, 3)


def one_long_system():
    check_least_squares("zgelss", "F", 6, int(SIZES[0]), 6)


globals()[SCENARIO]()
