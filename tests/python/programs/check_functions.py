"""enable, disable, settings, summary and info."""

import ctypes
import os
import signal
import threading
from fractions import Fraction

import gpublas
import numpy as np
import pytest
from watching import disabled, watching

A = np.arange(64.0).reshape(8, 8)
B = A.T.copy()


def routes_of(work):
    with watching() as calls:
        work()
    return calls


def product():
    assert np.array_equal(A @ B, np.einsum("ik,kj->ij", A, B))


def loop_of_inv():
    """In a PyUFuncObject, the table of loops follows four integers. The second is for f64."""
    header = object.__basicsize__ + 4 * ctypes.sizeof(ctypes.c_int)
    address = id(np.linalg._umath_linalg.inv) + header
    return ctypes.POINTER(ctypes.c_void_p).from_address(address)[1]


def test_disable_gives_back_calls_and_loops():
    ours = loop_of_inv()
    with disabled():
        assert routes_of(product) == {}
        assert loop_of_inv() != ours
    assert routes_of(product) == {("dgemm", "mock"): 1}
    gpublas.enable()
    assert loop_of_inv() == ours


def test_settings_nest_and_reach_routines_that_have_been_called():
    def both():
        product()
        A[0] @ B[0]

    on_mock = {("dgemm", "mock"): 1, ("ddot", "mock"): 1}
    with gpublas.settings(offload="never"):
        assert routes_of(both) == {}
        with gpublas.settings(dispatch_offload="always"):
            assert routes_of(both) == on_mock
        with gpublas.settings(ddot_offload="always", summary=True):
            assert routes_of(both) == {("dgemm", "host"): 1, ("ddot", "mock"): 1}
        assert routes_of(both) == {}
    with pytest.raises(ZeroDivisionError), gpublas.settings(offload="never"):
        raise ZeroDivisionError
    assert routes_of(both) == on_mock


def fma(x, y, z):
    return float(Fraction(x) * Fraction(y) + Fraction(z))


def test_a_precision_setting_changes_the_arithmetic():
    a, b = np.random.default_rng(1).random((2, 30, 30))
    chain = 0.0
    for x, y in zip(a[0], b[:, 0]):
        chain = fma(x, y, chain)
    with gpublas.settings(reproducible=True, offload="never"), watching() as calls:
        assert (a @ b)[0, 0] == (np.stack([a, a]) @ b)[1, 0, 0] == chain
    assert calls == {("dgemm", "host"): 1, ("dgemm_batch_strided", "host"): 1}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"f32": "emulatd"}, r'"emulatd" is not a value for precision.f32: expected .*emulated'),
        ({"offload": "never\0"}, "is not a value for dispatch.offload"),
        ({"ofload": "never"}, r'unknown setting \(did you mean "offload"\?\)'),
        ({"offload": "never", "memory_limit": "1G"}, "set GPUBLAS_DISPATCH_MEMORY_LIMIT before"),
    ],
)
def test_a_bad_setting_is_refused_and_changes_nothing(changes, message):
    with pytest.raises(ValueError, match=message), gpublas.settings(**changes):
        pytest.fail("the block has run")
    assert routes_of(product) == {("dgemm", "mock"): 1}


def test_blocks_in_several_threads_end_in_any_order():
    failures = []

    def work(offload):
        try:
            for _ in range(100):
                with gpublas.settings(offload=offload):
                    product()
                    assert np.allclose(np.linalg.inv([2 * np.eye(3)] * 4), np.eye(3) / 2)
        except Exception as failure:
            failures.append(failure)

    threads = [threading.Thread(target=work, args=(x,)) for x in ("never", "auto", "always")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not failures
    assert routes_of(product) == {("dgemm", "mock"): 1}


def test_the_summary_is_data_and_text():
    np.ones((301, 7)) @ np.ones((7, 302))
    summary = gpublas.summary()
    row = next(row for row in list(summary) if row["routine"] == "dgemm" and row["route"] == "mock")
    assert (row["m"], row["n"], row["k"], row["reason"]) == (301, 302, 7, "offload = always")
    assert row["flops"] >= 2 * 301 * 302 * 7
    assert str(summary).startswith("gpublas summary\n  routine ")


def test_the_table_keeps_text_as_text():
    product()
    row = gpublas.summary()[0] | {"route": "<b>&", "reason": "<script>"}
    table = gpublas.Summary([row], "</pre><i>")._repr_html_()
    assert "<td>&lt;b&gt;&amp;</td>" in table
    assert "<script>" not in table and "<i>" not in table


def test_info():
    (plugin,) = gpublas.info()["plugins"]
    assert (plugin["name"], plugin["usable"]) == ("mock", True)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_child_can_enable_though_another_thread_was_changing_settings():
    is_inside, is_forking = threading.Event(), threading.Event()

    class Slow:
        def __str__(self):
            is_inside.set()
            is_forking.wait()
            return "never"

    def change():
        with gpublas.settings(offload=Slow()):
            pass

    os.register_at_fork(before=is_forking.set)
    thread = threading.Thread(target=change)
    thread.start()
    is_inside.wait()
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        gpublas.enable()
        os._exit(0)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


def test_numpy_has_the_last_word_on_a_failed_matrix_under_reproducible_too():
    failing = pytest.raises(np.linalg.LinAlgError)
    with gpublas.settings(reproducible=True), watching() as calls, failing:
        np.linalg.cholesky(-np.eye(8))
    assert calls == {("dpotrf", "mock"): 1}
