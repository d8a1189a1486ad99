"""Names with a prefix or a suffix: 64-bit integers, and the libraries inside pip's wheels."""

import sys

from harness import MOCK, NO_SYSTEM_BLAS, PROGRAMS, Case, main

SOLVERS = ("dgetrf", "dgetrs", "dgetri", "zposv")
WHEELS = ("numpy1", "numpy2", "scipy")
MODULES = """
import ctypes, sys
arguments = (ctypes.c_char_p * 3)(b"", b"multiply", b"factor")
for library in [ctypes.CDLL(path) for path in sys.argv[1:]]:
    assert not hasattr(library, "main") or library.main(3, arguments) == 0
"""


class OverTheSystemHost(Case):
    KINDS = (*WHEELS, "reference")

    def test_every_spelling_computes_on_the_host(self):
        for kind in self.KINDS:
            self.execute(PROGRAMS / f"affixed_client_{kind}")

    def test_every_spelling_is_offloaded_and_traced_by_its_plain_name(self):
        for kind in self.KINDS:
            self.run_traced(PROGRAMS / f"affixed_client_{kind}", **MOCK)
            for routine in ("daxpy", "zdotc", "dgemm", "domatcopy", "dgemm_batch", *SOLVERS):
                self.assertEqual(set(self.routes(routine)), {"mock"}, (kind, routine))
            self.assertEqual([call["n"] for call in self.calls("dgetri")], [3, 150])

    def test_the_programs_wide_xerbla_hears_of_a_bad_argument(self):
        result = self.execute(PROGRAMS / "affixed_client_reference")
        self.assertEqual((result.stdout, result.stderr), ("xerbla 'ZPOSV ' 7\n", ""))

    def test_a_size_that_does_not_fit_is_never_cut_short(self):
        result = self.execute(PROGRAMS / "affixed_client_reference", 2**32 + 1, status=127)
        self.assertIn("64-bit integers", result.stderr)


class Wheels(Case):
    """Each client prints how many calls reached its wheel."""

    def test_what_stays_on_the_host_goes_to_the_wheel(self):
        actions = ("multiply", "factor", "factor", "bad", "dot", "dot")
        for wheel in WHEELS:
            for options in ([], ["--trace", self.trace], ["--offload", "never"]):
                client = PROGRAMS / f"{wheel}_client"
                result = self.gpublas("run", *options, client, *actions, **NO_SYSTEM_BLAS)
                self.assertEqual((result.stdout, result.stderr), ("6\n", ""))

    def test_the_rest_is_offloaded(self):
        for wheel in WHEELS:
            result = self.run_traced(
                PROGRAMS / f"{wheel}_client", "multiply", **MOCK, **NO_SYSTEM_BLAS
            )
            self.assertEqual(result.stdout, "0\n")
            shapes = [(c["routine"], c["route"], c["m"], c["n"], c["k"]) for c in self.calls()]
            self.assertEqual(shapes, [("dgemm", "mock", 2, 1, 3)] * 3)

    def test_so_are_solvers(self):
        for wheel in WHEELS:
            result = self.run_traced(
                PROGRAMS / f"{wheel}_client", "factor", **MOCK, **NO_SYSTEM_BLAS
            )
            self.assertEqual((result.stdout, self.routes("dgetrf")), ("0\n", ["mock"]))

    def test_the_wheel_finishes_after_a_failure(self):
        for wheel in WHEELS:
            client = PROGRAMS / f"{wheel}_client"
            result = self.run_traced(client, "multiply", MOCK_FAIL_AT=12, **MOCK, **NO_SYSTEM_BLAS)
            self.assertEqual(result.stdout, "3\n")

    def test_estimates_go_by_the_wheels_threads(self):
        for wheel in WHEELS:
            self.run_traced(PROGRAMS / f"{wheel}_client", "large", **NO_SYSTEM_BLAS)
            self.assertEqual(self.routes(), ["host"])

    def test_each_wheel_in_a_process_keeps_its_own_calls(self):
        modules = [PROGRAMS / f"lib{wheel}_module.so" for wheel in WHEELS]
        for order in (modules, modules[::-1], [PROGRAMS / "librival_blas.so", *modules]):
            result = self.gpublas("run", sys.executable, "-c", MODULES, *order, **NO_SYSTEM_BLAS)
            self.assertEqual(result.stdout, "4\n" * 3)


if __name__ == "__main__":
    main()
