"""A program with CUDA or HIP code of its own, which gives the GPU's memory to BLAS and LAPACK.

Usage: gpu_program.py PLUGIN LIBRARY SCENARIO. It checks its own results, and the routes."""

import ctypes
import json
import mmap
import os
import random
import re
import sys
import threading
from contextlib import suppress
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_void_p

import calls
import numpy as np
import routines
from spectral import specified

PLUGIN, LIBRARY, SCENARIO = sys.argv[1:]
IS_STAND_IN = "STAND_IN_HIDES_MEMORY" in os.environ
ON_GPU = (PLUGIN, "an array is in the GPU's memory")
TYPES = {"s": "f4", "d": "f8", "c": "c8", "z": "c16", "i": "i4", "l": "i8", "b": "i1"}
BY_VALUE = {"s": c_float, "d": c_double, "i": c_int, "l": ctypes.c_int64, "b": ctypes.c_byte}
ARRAYS = {*routines.MATRICES, *routines.INTEGER_ARRAYS, *routines.REAL_ARRAYS, "work", "tau"}

blas = ctypes.CDLL(LIBRARY)
rng = np.random.default_rng(1)


class Driver:
    """Speaks HIP's names."""

    def __init__(self):
        names = ["libcuda.so.1"] if PLUGIN == "cuda" else [f"libamdhip64.so.{v}" for v in "765"]
        for name in reversed(names):
            with suppress(OSError):
                if PLUGIN == "cuda" or not IS_STAND_IN or os.path.exists(self.stand_in(name)):
                    self.library = ctypes.CDLL(name)

    @staticmethod
    def stand_in(name):
        return os.path.join(os.environ["LD_LIBRARY_PATH"], name)

    def __call__(self, name, *arguments):
        if PLUGIN == "cuda":
            name = name.replace("Malloc", "MemAlloc").replace("Free", "MemFree")
            name += "_v2" * (
                name.startswith("Mem") and not name.endswith(("Managed", "AllocAsync"))
            )
        status = getattr(self.library, {"cuda": "cu", "hip": "hip"}[PLUGIN] + name)(*arguments)
        assert status == 0, (name, status)

    def start(self):
        self("Init", 0)
        if PLUGIN == "cuda":
            context = c_void_p()
            self("DevicePrimaryCtxRetain", byref(context), 0)
            self("CtxPushCurrent_v2", context)
        return self

    def count(self, name):
        return c_int.in_dll(self.library, f"stand_in_{name}").value


class Array:
    """A copy of the values in host, device or managed memory. The upload is only queued."""

    def __init__(self, values, place, gpu=None):
        self.values, self.gpu = values.copy(order="K"), place != "host" and gpu
        self.pointer = self.host = c_void_p(self.values.ctypes.data)
        self.size = c_size_t(values.nbytes)
        if self.gpu:
            kind, *more = {"device": [""], "managed": ["Managed", 1], "pool": ["Async", None]}[
                place
            ]
            self.pointer = c_void_p()
            gpu(f"Malloc{kind}", byref(self.pointer), self.size, *more)
            gpu("MemcpyHtoDAsync", self.pointer, self.host, self.size, None)

    def take(self):
        if self.gpu:
            self.gpu("MemcpyDtoHAsync", self.host, self.pointer, self.size, None)
            self.gpu("StreamSynchronize", None)
            self.gpu("Free", self.pointer)
        return self.values


def last_route():
    with open(os.environ["GPUBLAS_LOG_TRACE"], "rb") as trace:
        trace.seek(max(os.fstat(trace.fileno()).st_size - 1000, 0))
        call = json.loads(trace.readlines()[-1])
    return call["route"], call["reason"]


# ---- Every routine


def contents(call, parameter):
    name, dtype = parameter.name, np.dtype(TYPES[parameter.type])
    if name in call.values:
        values = call.literal(name) * (2 if call.symbol.is_grouped and name != "members" else 1)
        if name in routines.SCALARS and dtype.kind == "c":
            values = [complex(*values[i : i + 2]) for i in range(0, len(values), 2)]
        return np.array(
            values[::2] if name in routines.SCALARS and dtype.kind == "f" else values, dtype
        )
    count = calls.BATCH * call.room**2 if name in routines.MATRICES else 64 * call.room
    if name in routines.WORKSPACES and call.symbol.routine.is_spectral:
        count = calls.spectral_room(call.symbol.routine, name, call.room)
    values = rng.uniform(-1, 1, (count, 2)) @ [1, 1j]
    if name in ("a", "lu"):
        values /= call.room
        for member in values.reshape(calls.BATCH, -1):
            member[:: call.values["lda"] + 1] = 2
    if name in calls.DOMINANT and call.symbol.routine.is_spectral:
        values /= call.room if name == "pd" else 1
        diagonal = values[:: call.values[calls.DOMINANT[name]] + 1]
        diagonal[:] = 2 + (name == "a") * np.arange(len(diagonal)) / 4
    return (values if dtype.kind == "c" else values.real).astype(dtype)


def run(call, data, places, gpu):
    """Returns what the call leaves in its arrays, and its result."""
    arrays, arguments = {}, []
    for parameter in call.symbol.parameters:
        name = parameter.name
        if parameter.by_value:
            arguments.append(BY_VALUE[parameter.type](data[name][0].item()))
            continue
        if name not in arrays:
            arrays[name] = Array(data[name], places.get(name, "host"), gpu)
        pointer, step = arrays[name].pointer, data[name].nbytes // calls.BATCH
        is_list = call.symbol.is_grouped and name in routines.MATRICES
        members = [pointer.value + i * step for i in range(calls.BATCH)]
        arguments.append((c_void_p * calls.BATCH)(*members) if is_list else pointer)
    result = getattr(blas, call.symbol.name)(*arguments)
    results = {name: array.take() for name, array in arrays.items()}
    return results | {"returned": np.array(result if call.symbol.returns else 0)}


def compare(call, places, gpu, route):
    data = {p.name: contents(call, p) for p in call.symbol.parameters}
    expected = specified(call, run(call, data, {}, gpu))
    results = specified(call, run(call, data, places, gpu))
    assert route is None or last_route() == route, (call.symbol.name, places, last_route())
    tolerance = 1e-4 if call.symbol.routine.type in "sc" else 1e-12
    for name in results.keys() - routines.WORKSPACES:
        # An estimate of rcond may take another path on the device.
        relative = 0.5 if name == "rcond" else tolerance
        message = f"{name} of {call.symbol.name} {call.values} {places}"
        np.testing.assert_allclose(
            results[name], expected[name], relative, tolerance, True, message
        )
    if "lwork" in data:
        assert results["work"][0].real >= 1


def each_call(types):
    symbols = routines.symbols("plain") + routines.lapacke_symbols()
    symbols += [s for s in routines.symbols("NumPy") if "pivots" in s.routine.arguments]
    served = [s for s in symbols if s.routine.group in ("3", "solvers") and s.routine.type in types]
    # OpenBLAS 0.3.26 is no reference for gemmt, row-major or conjugated. gemmtr is the same to us.
    served = [s for s in served if not re.search("gemmt(?!r)", s.name, re.IGNORECASE)]
    # These take long on a stand-in, so they come in only one of the types.
    served = [s for s in served if s.routine.type == types[-1] or not s.routine.is_spectral]
    return calls.valid(served, largest=7)


def arrays_of(call):
    return [p.name for p in call.symbol.parameters if p.name in ARRAYS]


def mixture(call, seeded):
    """One of its matrices is in device memory, and the other arrays are anywhere."""
    places = {
        name: seeded.choice(["host", "host", "device", "managed"]) for name in arrays_of(call)
    }
    return places | {seeded.choice(sorted(routines.MATRICES & places.keys())): "device"}


def every_routine():
    gpu, seeded = Driver().start(), random.Random(1)
    for call in each_call("sdcz"):
        compare(call, dict.fromkeys(arrays_of(call), "device"), gpu, ON_GPU)
        compare(call, mixture(call, seeded), gpu, ON_GPU)


def corners():
    gpu, seeded = Driver().start(), random.Random(2)
    for call in each_call("d"):
        changes = [{name: [0, 0]} for name in call.having(routines.SCALARS)]
        changes += [{"lwork": -1}] * len(call.having({"lwork"}))
        changes += [dict.fromkeys(["m", "n", "k", "iu"], 0) | {"il": 1}]
        changes += [dict.fromkeys(["m", "n", "k", "nb", "lda", "il", "iu"], 1)]
        changes += [{"batch": 0}, {"batch": 1}] * len(call.having({"batch"}))
        for change in changes:
            changed = call.but(**change, pivots=[1] * 30) if "n" in change else call.but(**change)
            compare(changed, mixture(call, seeded), gpu, None)


def never():
    gpu, seeded = Driver().start(), random.Random(3)
    for call in each_call("z"):
        compare(call, mixture(call, seeded), gpu, ("host", "offload = never"))


# ---- One product


def product(a, b, c, n):
    size, one = byref(c_int(n)), byref(c_double(1))
    blas.dgemm_(b"N", b"N", size, size, size, one, a, size, b, size, one, c, size)


def square(n):
    return np.asfortranarray(rng.integers(-3, 4, (n, n)).astype(float))


def multiply(gpu, places, n=4):
    """Returns whether C has the product added; else checks that it is unchanged."""
    a, b, c = values = square(n), square(n), square(n)
    arrays = [Array(x, place, gpu) for x, place in zip(values, places.split())]
    product(*(array.pointer for array in arrays), n)
    result = [array.take() for array in arrays][2]
    is_done = (result == c + np.einsum("ik,kj", a, b)).all()
    assert is_done or (result == c).all()
    return is_done


def factor(gpu, n):
    """Returns dgetrf's info for a matrix of ones in device memory."""
    a, pivots, info = Array(np.ones((n, n)), "device", gpu), (c_int * n)(), c_int(99)
    size = byref(c_int(n))
    blas.dgetrf_(size, size, a.pointer, size, pivots, byref(info))
    assert info.value > 0 or (a.take() == 1).all()
    return info.value


def late_driver():
    """The bindings have settled, and gpublas has the driver, before the program opens it."""
    assert multiply(None, "host host host")
    ones, c = (np.ones((4, 4), "f4").ctypes for _ in "ac")
    blas.cblas_ssyrk(102, 121, 111, 4, 4, c_float(1), ones, 4, c_float(0), c, 4)
    gpu = Driver()
    assert not IS_STAND_IN or (gpu.count("is_initialised"), gpu.count("queries")) == (1, 0)
    assert multiply(gpu.start(), "device device device")
    assert factor(gpu, 5) == 2


def sizes():
    gpu = Driver().start()
    for places in ("device device device", "host device host", "managed managed managed"):
        assert multiply(gpu, places, 150 if IS_STAND_IN else 700)
        assert last_route() == ON_GPU
    assert multiply(gpu, "managed host managed")
    assert last_route() == ("host", "too small to gain from a device")


def many_members():
    """Pivots and host arrays take as many calls of the driver as they do for a few."""
    gpu, counts = Driver().start(), []
    for batch in (200, 200, 2):
        a = Array(np.tile([0.0, 2, 4, 0], batch), "device", gpu)
        b, pivots, info = np.tile([4.0, 6], batch), np.zeros(2 * batch, "i4"), np.ones(batch, "i4")
        one, two, four, count = (byref(c_int(i)) for i in (1, 2, 4, batch))
        before = gpu.library.stand_in_calls()
        blas.dgesv_batch_strided_(
            two,
            one,
            a.pointer,
            two,
            four,
            pivots.ctypes,
            two,
            b.ctypes,
            two,
            two,
            count,
            info.ctypes,
        )
        counts.append(gpu.library.stand_in_calls() - before)
        assert last_route() == ON_GPU
        assert list(b) == [3, 1] * batch and (pivots == 2).all() and not info.any()
    assert counts[1] == counts[2], counts


def threads():
    """These have no context of their own."""
    gpu, a = Driver().start(), square(9)
    factors = Array(a, "device", gpu)
    sums = [Array(np.zeros((9, 9), order="F"), "device", gpu) for _ in range(4)]

    def work(c):
        for _ in range(10):
            product(factors.pointer, factors.pointer, c.pointer, 9)

    workers = [threading.Thread(target=work, args=[c]) for c in sums]
    for step in ("start", "join"):
        for worker in workers:
            getattr(worker, step)()
    assert all((c.take() == 10 * np.einsum("ik,kj", a, a)).all() for c in sums)


def idle_driver():
    """Host arrays leave the driver uninitialised, so a child can still use it."""
    gpu, mapped = Driver(), mmap.mmap(-1, 4096)
    pointer = byref(ctypes.c_char.from_buffer(mapped))
    product(pointer, pointer, pointer, 2)
    assert not IS_STAND_IN or not gpu.count("is_initialised")
    if os.fork() == 0:
        os._exit(not multiply(gpu.start(), "device host device"))
    assert os.wait()[1] == 0


def heap():
    gpu, libc = Driver().start(), ctypes.CDLL("libc.so.6")
    libc.sbrk.restype = ctypes.c_int64
    pointer = c_void_p(-(-libc.sbrk(ctypes.c_int64(4096)) // 16) * 16)
    product(pointer, pointer, pointer, 2)
    assert gpu.count("queries") == 0


def absent_lists():
    """With alpha = 0, two groups of one product need no lists of A and B."""
    Driver().start()
    c = np.ones(2)
    flags, ones = (c_int * 2)(111, 111), (c_int * 2)(1, 1)
    alpha, beta = (c_double * 2)(0, 0), (c_double * 2)(2, 3)
    outputs = (c_void_p * 2)(c.ctypes.data, c[1:].ctypes.data)
    inputs = [None, ones] * 2
    blas.cblas_dgemm_batch(
        102, flags, flags, ones, ones, ones, alpha, *inputs, beta, outputs, ones, 2, ones
    )
    assert list(c) == [2, 3]


def reused_address():
    gpu, mapped = Driver().start(), [mmap.mmap(-1, 4096) for _ in range(32)]
    used = [ctypes.addressof(ctypes.c_char.from_buffer(page)) for page in mapped]
    for address, page in zip(used, mapped):
        product(*[c_void_p(address)] * 3, 1)
        page.close()
    arrays = [Array(np.full(1, 3.0), "device", gpu) for _ in range(64)]
    array = next(array for array in arrays if array.pointer.value in used)
    product(*[array.pointer] * 3, 1)
    assert array.take() == 12


def too_large():
    """A is larger than the stand-in's memory."""
    gpu, n = Driver().start(), 12000
    a, b, c = np.zeros(n * n), Array(np.ones(n), "device", gpu), Array(np.ones(n), "device", gpu)
    a[-1], one = 5, c_double(1)
    blas.cblas_dgemm(102, 111, 111, n, 1, n, one, a.ctypes, n, b.pointer, n, one, c.pointer, n)
    assert list(c.take()) == [1] * (n - 1) + [6]
    assert last_route() == ("host", "the device was out of memory")


def contexts():
    """A pool has no context, a reset replaces the primary one, and a program may make its own."""
    gpu, context = Driver().start(), c_void_p()
    for places in ("pool pool pool", "pool device host", "device device device"):
        assert multiply(gpu, places)
    gpu("CtxPopCurrent_v2", byref(context))
    gpu("DevicePrimaryCtxReset_v2", 0)
    assert multiply(gpu.start(), "device device device")
    gpu("CtxCreate_v2", byref(context), 0, 0)
    assert multiply(gpu, "device host device")


def unserved():
    gpu = Driver().start()
    assert not multiply(gpu, "host device device")
    assert factor(gpu, 5) == -3
    assert multiply(gpu, "managed managed managed", 150)


def refusals():
    gpu = Driver().start()
    x = Array(np.ones(4), "device", gpu)
    blas.cblas_dscal(4, c_double(2), x.pointer, 1)
    product(x.pointer, x.pointer, x.pointer, 20000)
    assert (x.take() == 1).all()


def vectors():
    """The bindings of the first two have settled before the program opens the driver."""
    host, length, one = np.ones(4), byref(c_int(4)), byref(c_int(1))

    def scale_and_copy(x):
        blas.cblas_dscal(4, c_double(2), x, 1)
        blas.dcopy_(length, host.ctypes, one, x, one)

    scale_and_copy(np.ones(4).ctypes)
    gpu = Driver().start()
    x = Array(np.full(4, 3.0), "device", gpu)
    for _ in range(2):
        scale_and_copy(x.pointer)
        blas.cblas_dgemv(
            102, 111, 2, 2, c_double(1), x.pointer, 2, x.pointer, 1, c_double(0), host.ctypes, 1
        )
        blas.cblas_dscal(4, c_double(2), host.ctypes, 1)
    assert (x.take() == 3).all()
    assert (host == 4).all()


def empty_vectors():
    gpu, host, one = Driver().start(), np.ones(2), c_double(1)
    x = Array(np.ones(4), "device", gpu).pointer
    blas.cblas_dscal(0, c_double(2), x, 1)
    assert blas.cblas_idamax(0, x, 1) == 0
    blas.cblas_dger(102, 0, 2, one, x, 1, host.ctypes, 1, x, 1)


def two_gpus():
    gpu, a = Driver().start(), square(4)
    first = Array(a, "device", gpu)
    gpu("SetDevice", 1)
    second, c = Array(a, "device", gpu), Array(a, "device", gpu)
    gpu("SetDevice", 0)
    product(first.pointer, second.pointer, c.pointer, 4)
    product(second.pointer, second.pointer, c.pointer, 4)
    gpu("SetDevice", 1)
    assert (c.take() == a + np.einsum("ik,kj", a, a)).all()


def failure():
    """Each call of the driver fails in turn, and the next product recovers."""
    gpu, a = Driver().start(), square(4)
    b, expected = Array(a, "device", gpu), a + np.einsum("ik,kj", a, a)
    for call in range(1, 40):
        assert multiply(gpu, "host device host")
        c = Array(a, "host")
        os.environ["STAND_IN_FAIL_AT"] = str(gpu.library.stand_in_calls() + call)
        product(a.ctypes, b.pointer, c.pointer, 4)
        del os.environ["STAND_IN_FAIL_AT"]
        assert (c.values == a).all() or (c.values == expected).all()


globals()[SCENARIO]()
