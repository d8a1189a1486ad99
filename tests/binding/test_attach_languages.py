"""The lines that the manual gives for each language, in a session that has already made calls."""

import importlib.util
import re
import shutil
import sys

from comparing import WITHOUT, Comparison
from harness import LIBRARY, PROGRAMS, SANITIZER, SOURCE, main

NUMPY = """
import numpy
def work(n):
    a = 2 * numpy.eye(n)
    assert (numpy.linalg.solve(a, a @ (3 * a)) == 3 * a).all()
    assert (numpy.linalg.eigvals(a) == 2).all()
"""
SCIPY = """
import ctypes, numpy
from scipy.linalg import blas, cython_blas
api, capsule = ctypes.pythonapi, ctypes.py_object(cython_blas.__pyx_capi__["dgemm"])
api.PyCapsule_GetName.restype, api.PyCapsule_GetPointer.restype = ctypes.c_char_p, ctypes.c_void_p
dgemm = ctypes.CFUNCTYPE(None)(api.PyCapsule_GetPointer(capsule, api.PyCapsule_GetName(capsule)))
def work(n):
    a, c = 2 * numpy.eye(n), numpy.zeros((n, n))
    size, one = ctypes.byref(ctypes.c_int(n)), ctypes.byref(ctypes.c_double(1))
    dgemm(b"N", b"N", size, size, size, one, a.ctypes, size, a.ctypes, size, one, c.ctypes, size)
    assert (c == 2 * a).all() and (blas.dsymm(1, a, a) == c).all()
"""
WHEELS = """
import ctypes, sys
def work(n):
    for path in sys.argv[1:n - 1]:
        assert ctypes.CDLL(path).main(3, (ctypes.c_char_p * 3)(b"", b"multiply", b"factor")) == 0
"""
R = """
work <- function(n) {
    a <- diag(2, n)
    stopifnot(solve(a, a %*% (3 * a)) == 3 * a, eigen(a, symmetric = FALSE)$values == 2)
}
"""
JULIA = """
using LinearAlgebra
function work(n)
    a, c = Matrix(2.0I, n, n), zeros(n, n)
    BLAS.gemm!('N', 'N', 3.0, a, a, 0.0, c)
    @assert LAPACK.gesv!(copy(a), c)[1][n, n] == 6 && LAPACK.geev!('N', 'N', a)[1][n] == 2
end
"""
ROUTES = {("dgemm", "mock"), ("dgesv", "mock"), ("dgeev", "host")}


def lines_for(language):
    manual = (SOURCE / "docs" / "languages.md").read_text()
    (lines,) = re.findall(rf"```{language}\n([^`]*gpublas_attach.*)\n```", manual)
    return lines.replace("P/lib/libgpublas.so.1", str(LIBRARY))


class Languages(Comparison):
    def session(self, language, command, definitions, *arguments, **variables):
        """Works at orders 4 to 7, of which 5 and 7 are attached."""
        attach = lines_for(language)
        detach = attach.replace("gpublas_attach", "gpublas_detach")
        steps = [definitions, "work(4)", attach, "work(5)", detach, "work(6)", attach, "work(7)"]
        script = self.write("script", "\n".join(steps) + "\n")
        variables["GPUBLAS_DISPATCH_OFFLOAD"] = "always"
        self.succeed(WITHOUT, [*command, script, *arguments], traced=True, **variables)

    def assert_routed(self, routes):
        wanted = [call for call in self.calls() if call["routine"] in dict(routes)]
        got = {(call["routine"], call["route"], call["n"]) for call in wanted}
        self.assertEqual(got, {(*route, n) for route in routes for n in (5, 7)})

    def test_numpy(self):
        self.session("python", [sys.executable], NUMPY)
        self.assert_routed(ROUTES)

    def test_scipy_and_a_pointer_from_cython_blas(self):
        if not importlib.util.find_spec("scipy"):
            self.skipTest("there is no SciPy")
        self.session("python", [sys.executable], SCIPY)
        self.assert_routed({("dgemm", "mock"), ("dsymm", "mock")})

    def test_wheels_that_come_before_and_after(self):
        wheels = [PROGRAMS / f"lib{wheel}_module.so" for wheel in ("numpy2", "scipy", "numpy1")]
        self.session("python", [sys.executable], WHEELS, *wheels)
        self.assertEqual(self.routes("dgemm"), ["mock"] * 3 * 6)
        self.assertEqual(self.routes("dgetrf"), ["mock"] * 6)

    def test_r(self):
        if not shutil.which("Rscript"):
            self.skipTest("there is no R")
        self.session("r", ["Rscript", "--vanilla", "--default-packages=base"], R)
        self.assert_routed(ROUTES)

    def test_julia(self):
        if SANITIZER:
            self.skipTest("AddressSanitizer refuses RTLD_DEEPBIND")
        julia = [self.need(shutil.which("julia") or "julia"), "--startup-file=no", "-O0"]
        self.session("julia", julia, JULIA, JULIA_DEPOT_PATH=f"{self.home}:", LD_LIBRARY_PATH="")
        self.assert_routed(ROUTES)


if __name__ == "__main__":
    main()
