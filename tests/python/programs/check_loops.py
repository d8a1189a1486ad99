"""The loops that stand in for NumPy's give its answers, errors and warnings."""

import warnings

import gpublas
import numpy as np
import pytest
from numpy import linalg
from watching import disabled, watching

N = 37  # more than one tile of a copy


def random(shape, dtype):
    real, imaginary = np.random.default_rng(sum(shape)).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def general(stack, dtype="d"):
    """Well conditioned, and with its rows out of order."""
    return np.roll(random((*stack, N, N), dtype) / N + np.eye(N, dtype=dtype), 1, axis=-2)


def definite(stack, dtype="d"):
    """By either triangle, though the two differ."""
    return random((*stack, N, N), dtype) / N + np.diag(np.arange(2, N + 2)).astype(dtype)


def read_only(a):
    return np.lib.stride_tricks.as_strided(a, writeable=False)


def with_odd_steps(a):
    records = np.zeros(a.shape, [("x", a.dtype), ("gap", "d")])
    records["x"] = a
    return records["x"]


LAYOUTS = {
    "plain": lambda a: a,
    "fortran": np.asfortranarray,
    "by columns": lambda a: a.swapaxes(-1, -2).copy().swapaxes(-1, -2),
    "padded": lambda a: np.concatenate([a, a], axis=-1)[..., : a.shape[-1]],
    "strided": lambda a: a.repeat(2, axis=-1)[..., ::2],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "broadcast": lambda a: np.broadcast_to(a[:1] if a.ndim > 2 else a, a.shape),
    "read-only": read_only,
    "byte-swapped": lambda a: a.astype(a.dtype.newbyteorder()),
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
each_type = pytest.mark.parametrize("dtype", "dD")


def outcome(function, *arrays):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arrays)
        except linalg.LinAlgError as error:
            result = str(error)
    return result, [str(warning.message) for warning in caught]


def compare(function, *arrays):
    """Returns the calls that gpublas saw."""
    before = [a.copy() for a in arrays]
    with disabled():
        expected, expected_warnings = outcome(function, *arrays)
    with watching() as calls:
        actual, actual_warnings = outcome(function, *arrays)
    assert actual_warnings == expected_warnings
    assert type(actual) is type(expected)
    for a, copy in zip(arrays, before):
        np.testing.assert_array_equal(a, copy)
    if isinstance(expected, str):
        assert actual == expected
        return calls
    for x, y in zip(actual, expected) if isinstance(expected, tuple) else [(actual, expected)]:
        assert (x.dtype, x.shape, x.strides) == (y.dtype, y.shape, y.strides)
        size = np.abs(y[np.isfinite(y)]).max(initial=0)
        epsilon = 0 if y.dtype.kind == "i" else np.finfo(y.dtype).eps
        np.testing.assert_allclose(x, y, rtol=0, atol=10 * N * epsilon * size)
    return calls


def one_call(dtype, stem, stack=(), route="mock"):
    name = {"f": "s", "d": "d", "F": "c", "D": "z"}[dtype] + stem
    return {(name + ("_batch_strided" if stack else ""), route): 1}


def solve_vectors(a, b):
    return linalg._umath_linalg.solve1(a, b[..., 0])


@each_layout
@each_type
@pytest.mark.parametrize("stack", [(), (5,)])
def test_solvers(stack, dtype, layout):
    a, b = layout(general(stack, dtype)), layout(random((*stack, N, 3), dtype))
    assert compare(linalg.solve, a, b) == one_call(dtype, "gesv", stack)
    assert compare(linalg.solve, a, b[..., :1].copy()) == one_call(dtype, "gesv", stack)
    assert compare(solve_vectors, a, b) == one_call(dtype, "gesv", stack)
    assert compare(linalg.inv, a) == one_call(dtype, "gesv", stack)
    assert compare(linalg.det, a) == one_call(dtype, "getrf", stack)
    assert compare(lambda a: linalg.slogdet(2 * a)[0], a) == one_call(dtype, "getrf", stack)
    assert compare(linalg.slogdet, layout(3 * general(stack, dtype)))
    a = layout(definite(stack, dtype))
    assert compare(linalg.cholesky, a) == one_call(dtype, "potrf", stack)
    if hasattr(linalg._umath_linalg, "cholesky_up"):
        assert compare(linalg._umath_linalg.cholesky_up, a) == one_call(dtype, "potrf", stack)


def eigh_by_moduli(a, triangle):
    values, vectors = linalg.eigh(a, triangle)
    return values, N * abs(vectors) + 100


def svd_put_together(a, full):
    u, s, vh = linalg.svd(a, full)
    return (
        s,
        np.einsum("ik,k,kj", u[:, : len(s)], s, vh[: len(s)]),
        np.einsum("ik,jk", vh, vh.conj()),
    )


@each_layout
@each_type
def test_decompositions(dtype, layout):
    eigensolver = one_call(dtype, "syevd" if dtype == "d" else "heevd")
    for triangle in "LU":
        a = layout(definite((), dtype))
        assert compare(lambda a, t=triangle: linalg.eigvalsh(a, t), a) == eigensolver
        assert compare(lambda a, t=triangle: eigh_by_moduli(a, t), a) == eigensolver
    qr = one_call(dtype, "geqrf") | one_call(dtype, "orgqr" if dtype == "d" else "ungqr")
    for shape in ((N, 9), (9, N), (N, 1), (1, N)):
        a = layout(random(shape, dtype))
        assert compare(linalg.qr, a) == qr
        assert compare(lambda a: linalg.svd(a, compute_uv=False), a) == one_call(dtype, "gesdd")
        for full in (False, True):
            assert compare(lambda a, f=full: svd_put_together(a, f), a) == one_call(dtype, "gesdd")


@each_layout
@each_type
def test_least_squares(dtype, layout):
    for m, n in ((N, 9), (9, N), (9, 9), (N, 1), (1, N)):
        a = random((m, n), dtype)
        short = a[:, np.arange(n) % 4]
        for matrix in (layout(a), layout(short)):
            for b in (layout(random((m, 3), dtype)), random((m, 2), dtype)[:, 0].copy()):
                calls = compare(lambda a, b: linalg.lstsq(a, b, rcond=1e-10), matrix, b)
                assert calls == one_call(dtype, "gelsd")


@pytest.mark.parametrize("order", "CF")
def test_matrices_whose_transfers_overlap_their_work(order):
    n = 1100
    a = np.asarray(random((n, n), "d") / n + np.eye(n), order=order)
    assert compare(linalg.cholesky, a) == one_call("d", "potrf")
    assert compare(lambda a: linalg.slogdet(3 * a), a) == one_call("d", "getrf")
    assert compare(linalg.solve, a, a[:, 0]) == one_call("d", "gesv")


def test_large_members_go_one_by_one():
    a = random((3, 530, 530), "d") / 530 + np.eye(530)
    assert compare(linalg.solve, a, a[..., :1]) == {("dgesv", "mock"): 3}


# numpy.linalg itself misreads steps that are no multiple of an element.
@pytest.mark.parametrize("layout", [*LAYOUTS.values(), with_odd_steps])
@pytest.mark.parametrize("dtype", "fdFD")
def test_products(dtype, layout):
    a, b = random((5, N, 6), dtype), random((5, 6, 9), dtype)
    for operands in ((layout(a), b), (a, layout(b)), (layout(a[0]), b)):
        calls = compare(np.matmul, *operands)
        if layout in [LAYOUTS[name] for name in ("plain", "by columns", "padded", "broadcast")]:
            assert calls == one_call(dtype, "gemm", stack=True)
    compare(lambda a, b: np.matmul(a, b, out=LAYOUTS["padded"](np.zeros((5, N, 9), dtype))), a, b)
    compare(
        lambda a, b: np.matmul(a, b, out=LAYOUTS["by columns"](np.zeros((5, N, 9), dtype))), a, b
    )


def test_single_precision_and_several_stacks():
    a = general((2, 3), "f")
    assert compare(linalg.inv, a) == one_call("d", "gesv", stack=True)
    assert compare(linalg.solve, a[:, :1], a[:1]) == {("dgesv_batch_strided", "mock"): 2}
    assert compare(np.matmul, a[:, :1], a[:1]) == {("sgemm_batch_strided", "mock"): 2}


def test_stacks_that_several_threads_copy():
    a = np.tile(general((4,)), (250, 1, 1))
    assert compare(linalg.solve, a, a[..., :2]) == one_call("d", "gesv", stack=True)


def test_an_output_that_is_the_input():
    def in_place(a):
        a = a.copy()
        return linalg._umath_linalg.inv(a, out=a), np.matmul(a, a, out=a)

    compare(in_place, general((3,)))


@pytest.mark.parametrize("shape", [(0, 3, 3), (4, 0, 0), (0, 0), (4, 1, 1), (1, 1)])
def test_empty_and_least_arrays(shape):
    a = np.full(shape, 4.0)
    for function in (linalg.inv, linalg.cholesky, linalg.det, linalg.slogdet, linalg.eigh):
        compare(function, a)
    compare(linalg.solve, a, a[..., :0])
    compare(np.matmul, a, a)


@each_type
@pytest.mark.parametrize("bad", [0, np.nan, np.inf])
def test_a_stack_with_one_bad_member(bad, dtype):
    a = definite((4,), dtype)
    a[2, 5] = a[2, :, 5] = bad
    for function in (linalg.inv, linalg.det, linalg.slogdet, linalg.cholesky):
        (call,) = compare(function, a)
        assert call[1] == "mock"
    if bad == 0:
        compare(linalg.inv, a[2])
        compare(linalg.solve, a, a)
        # Without numpy.linalg's error, the other members' results can be seen.
        compare(linalg._umath_linalg.inv, a)
        compare(linalg._umath_linalg.cholesky_lo, a)


@each_type
def test_a_determinant_that_overflows(dtype):
    assert compare(linalg.det, 1e100 * general((3,), dtype)) == one_call(dtype, "getrf", True)


@pytest.mark.parametrize("dtype", "fd")
def test_small_products_that_overflow(dtype):
    a = np.ones((4, 3, 3), dtype)
    a[3, 2, 2] = np.finfo(dtype).max
    batch = next(iter(one_call(dtype, "gemm", stack=True)))
    with gpublas.settings(offload="auto", summary=True):
        assert compare(np.matmul, a, a.copy()) == {(batch[0], "host"): 1}
    assert compare(np.matmul, a, a.copy())[batch] == 1


def test_what_stays_on_the_host_has_numpys_bits():
    a = general((6,))
    with disabled():
        expected = linalg.inv(a), a @ a, linalg.det(a), linalg.inv(a[0])
    for offload in ("auto", "never"):
        with gpublas.settings(offload=offload, summary=True), watching() as calls:
            actual = linalg.inv(a), a @ a, linalg.det(a), linalg.inv(a[0])
        assert all(map(np.array_equal, actual, expected))
        assert calls["dgesv_batch_strided", "host"] == calls["dgesv", "host"] == 1


def test_a_routines_own_setting_holds_for_stacks():
    with gpublas.settings(dgesv_offload="never"):
        assert ("dgesv_batch_strided", "mock") not in compare(linalg.inv, general((3,)))
