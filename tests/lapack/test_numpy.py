"""NumPy's own tests of linalg and matmul, with offload forced. It is whichever NumPy this Python
has: Debian's over the system's BLAS, or pip's wheel."""

import importlib.util
import re
import sys

from harness import Case, forced_onto, main

# NumPy computes its single-precision linalg in double precision.
SOLVERS = {"dgesv", "zgesv", "dgetrf", "zgetrf", "dpotrf", "zpotrf", "dgeqrf", "zgeqrf"}
SOLVERS |= {"dorgqr", "zungqr"}
PRODUCTS = {"sgemm", "dgemm", "cgemm", "zgemm"}


class Opencl(Case):
    plugin = "opencl"
    # The thin BLAS calls inside svd and eig are very many, and on PoCL slow.
    linalg_settings = (
        ("GPUBLAS_DISPATCH_OFFLOAD", "never"),
        *((f"GPUBLAS_{solver.upper()}_OFFLOAD", "always") for solver in SOLVERS),
    )

    def folder_of(self, package):
        found = importlib.util.find_spec(package)
        return self.need(found.origin if found else f"{package} for {sys.executable}").parent

    def run_pytest(self, routines, least_passed, *arguments, settings=()):
        self.folder_of("pytest")
        self.need_device(self.plugin)
        options = ("-q", "-p", "no:cacheprovider", "-m", "not slow", "--rootdir", self.home)
        command = (sys.executable, "-m", "pytest", *options, *arguments)
        variables = forced_onto(self.plugin) | dict(settings, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
        result = self.run_traced(*command, OPENBLAS_NUM_THREADS=1, **variables)
        self.assertGreaterEqual(int(re.search(r"(\d+) passed", result.stdout)[1]), least_passed)
        self.assert_offloaded(self.plugin, routines, self.trace)

    def test_linalg(self):
        tests = self.folder_of("numpy") / "linalg" / "tests"
        self.run_pytest(SOLVERS, 350, tests, settings=self.linalg_settings)

    def test_matmul(self):
        tests = next(self.folder_of("numpy").glob("*core/tests/test_multiarray.py"))
        self.run_pytest(PRODUCTS, 70, tests, "-k", "TestMatmul or TestDot")


class Cuda(Opencl):
    plugin = "cuda"
    linalg_settings = ()


if __name__ == "__main__":
    main()
