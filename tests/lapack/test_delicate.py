"""Under default routing, the problems on which programs count on more than the normwise bound get
the host's answer, and their neighbours still go to the device."""

import importlib.util
import sys

from harness import Case, main

PRELUDE = """
import numpy as np
from scipy.linalg import eigh
n = 200
laplacian = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
def diagonal_with(first):
    return np.diag([first] + [1.0] * (n - 1))
def assert_lowest_is_of_the_rest(values):
    assert abs(values[0] / (4 * np.sin(np.pi / (2 * n)) ** 2) - 1) < 1e-8, values[0]
"""


class Delicate(Case):
    def reasons(self, routine, program):
        """Returns `mock`, or the reason for the host, for each call of the routine."""
        found = importlib.util.find_spec("scipy")
        self.need(found.origin if found else f"scipy for {sys.executable}")
        settings = self.by_fixed_estimates(1)
        self.printed = self.run_traced(sys.executable, "-c", PRELUDE + program, **settings).stdout
        return [x["reason"] if x["route"] == "host" else x["route"] for x in self.calls(routine)]

    def test_a_penalty_on_the_diagonal_leaves_the_lowest_eigenvalue_right(self):
        penalised = "laplacian + diagonal_with(1e12) - np.eye(n)"
        for routine, call in (
            ("dsyevd", "np.linalg.eigvalsh({})"),
            ("dsyevr", "eigh({})[0]"),
            ("dsyev", "eigh({}, driver='ev')[0]"),
            ("dsygv", "eigh({}, np.eye(n), driver='gv')[0]"),
        ):
            with self.subTest(routine):
                program = f"assert_lowest_is_of_the_rest({call.format(penalised)})\n"
                program += call.format("laplacian + diagonal_with(1e3)")
                graded, mild = self.reasons(routine, program)
                self.assertIn("graded", graded)
                self.assertEqual(mild, "mock")

    def test_a_tiny_mass_counts_as_a_penalty(self):
        (reason,) = self.reasons("dsygv", "eigh(laplacian, diagonal_with(1e-16), driver='gv')")
        self.assertIn("graded", reason)

    def test_a_diagonal_of_zeros_is_graded_only_beside_a_penalty(self):
        chain = "laplacian + diagonal_with({}) - 3 * np.eye(n)"
        for triangle in "LU":
            calls = (f"np.linalg.eigvalsh({chain.format(x)}, '{triangle}')" for x in (1e12, 2))
            graded, mild = self.reasons("dsyevd", "\n".join(calls))
            self.assertIn("graded", graded)
            self.assertEqual(mild, "mock")

    def test_what_the_host_divides_and_conquers_too_stays_on_the_device(self):
        program = "a = laplacian + diagonal_with(1e12); np.linalg.eigh(a)\n"
        program += "np.linalg.svd(np.cos(np.outer(range(n), range(n))) @ diagonal_with(1e12))"
        self.assertEqual(self.reasons("dsyevd", program), ["mock"])
        self.assertEqual(self.routes("dgesdd"), ["mock"])

    def test_a_feature_in_large_units_leaves_the_other_singular_values_right(self):
        program = (
            "x = np.random.default_rng(1).standard_normal((n, n)); a = x @ diagonal_with(1e13)\n"
            "rest = np.linalg.svd(np.linalg.qr(x, 'r')[1:, 1:], compute_uv=False)\n"
            "assert abs(np.linalg.svd(a, compute_uv=False)[1:] / rest - 1).max() < 1e-8\n"
            "np.linalg.svd(a.T, compute_uv=False); np.linalg.svd(a.T[:150], compute_uv=False)\n"
        )
        mild, *graded = self.reasons("dgesdd", program)
        self.assertEqual(mild, "mock")
        self.assertEqual(["graded" in reason for reason in graded], [True] * 3)

    def test_a_matrix_that_decays_from_its_diagonal_is_graded_only_by_a_penalty(self):
        program = "np.linalg.cond(0.1 ** abs(np.subtract.outer(range(n), range(n))))\n"
        program += "np.linalg.cond(laplacian + diagonal_with(1e20))"
        decaying, penalised = self.reasons("dgesdd", program)
        self.assertEqual(decaying, "mock")
        self.assertIn("graded", penalised)

    def test_pinv_of_small_integers_of_rank_one(self):
        """It is right if the host's is, which depends on the kernels that OpenBLAS picks."""
        program = (
            "a = np.outer(np.arange(1000) % 7 + 1.0, np.arange(100) % 5 + 1.0)\n"
            "print(abs(np.linalg.pinv(a) * (a * a).sum() - a.T).max() < 1e-9)\n"
            "np.linalg.pinv(a + np.eye(1000, 100))\n"
        )
        in_doubt, clear = self.reasons("dgesdd", program)
        self.assertIn("rank", in_doubt)
        self.assertEqual(clear, "mock")
        alone = self.execute(sys.executable, "-c", PRELUDE + program, OPENBLAS_NUM_THREADS=1)
        self.assertEqual(self.printed, alone.stdout)


if __name__ == "__main__":
    main()
