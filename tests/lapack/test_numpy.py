"""NumPy's own tests of linalg and matmul, and SciPy's of eigenvalues, the SVD and least squares,
with offload forced. This Python may have Debian's over the system's BLAS, or pip's wheels."""

import importlib.util
import re
import sys

from harness import MOCK, Case, forced_onto, main

# NumPy computes its single-precision linalg in double precision.
SOLVERS = {"dgesv", "zgesv", "dgetrf", "zgetrf", "dpotrf", "zpotrf", "dgeqrf", "zgeqrf"}
SOLVERS |= {"dorgqr", "zungqr"}
NUMPY_SPECTRAL = {"dsyevd", "zheevd", "dgesdd", "zgesdd", "dgelsd", "zgelsd"}
SCIPY_SPECTRAL = {"dsyev", "zheev", "ssyevr", "cheevr", "dsyevx", "dsygst", "zhegst", "dsygv"}
SCIPY_SPECTRAL |= {"ssygvd", "zhegvd", "dsygvx", "chegvx", "dgesdd", "dgesvd", "zgesvd"}
SCIPY_SPECTRAL |= {"sgelsd", "zgelsd", "dgelss", "cgelss"}
PRODUCTS = {"sgemm", "dgemm", "cgemm", "zgemm"}


class Suites(Case):
    plugin = None
    # The thin BLAS calls inside the host's LAPACK are very many, and on PoCL slow.
    offloads_everything = False

    def folder_of(self, package):
        found = importlib.util.find_spec(package)
        return self.need(found.origin if found else f"{package} for {sys.executable}").parent

    def run_pytest(self, routines, least_passed, *arguments):
        self.folder_of("pytest")
        if self.plugin != "mock":
            self.need_device(self.plugin)
        options = ("-q", "-p", "no:cacheprovider", "-m", "not slow", "--rootdir", self.home)
        command = (sys.executable, "-m", "pytest", *options, *arguments)
        variables = MOCK if self.plugin == "mock" else forced_onto(self.plugin)
        variables = variables | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "OPENBLAS_NUM_THREADS": 1}
        if not self.offloads_everything:
            variables["GPUBLAS_DISPATCH_OFFLOAD"] = "never"
            variables |= {f"GPUBLAS_{routine.upper()}_OFFLOAD": "always" for routine in routines}
        result = self.run_traced(*command, **variables)
        self.assertGreaterEqual(int(re.search(r"(\d+) passed", result.stdout)[1]), least_passed)
        self.assert_offloaded(self.plugin, routines, self.trace)

    def run_linalg(self, routines):
        self.run_pytest(routines, 350, self.folder_of("numpy") / "linalg" / "tests")

    def run_matmul(self):
        tests = next(self.folder_of("numpy").glob("*core/tests/test_multiarray.py"))
        self.run_pytest(PRODUCTS, 70, tests, "-k", "TestMatmul or TestDot")

    def run_scipy(self):
        folder = self.folder_of("scipy") / "linalg" / "tests"
        files = [folder / f"test_{name}.py" for name in ("basic", "decomp", "lapack")]
        wanted = "TestEigh or TestSVD or TestLstsq or TestPinv or TestLeastSquares or gst"
        self.run_pytest(SCIPY_SPECTRAL, 90, *files, "-k", wanted)


class Mock(Suites):
    plugin = "mock"

    def test_scipy(self):
        self.run_scipy()


class Opencl(Suites):
    plugin = "opencl"

    def test_linalg(self):
        self.run_linalg(SOLVERS | NUMPY_SPECTRAL)

    def test_matmul(self):
        self.run_matmul()


class Cuda(Opencl):
    plugin = "cuda"
    offloads_everything = True

    def test_scipy(self):
        self.run_scipy()


class OpenclGpu(Cuda):
    plugin = "opencl"

    def setUp(self):
        super().setUp()
        self.need_gpu(self.plugin)


if __name__ == "__main__":
    main()
