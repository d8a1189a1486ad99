"""NumPy's pinv, and so statsmodels' regression, drops only the singular values under 1e-15 of the
greatest. A design with an intercept and a full set of dummies must leave its last one there."""

import importlib.util
import json
import sys

from harness import MOCK, Case, main

PROGRAM = """
import numpy as np
random = np.random.default_rng(1)
m = 9000
x = np.c_[np.ones(m), random.standard_normal((m, 66)), np.eye(5)[random.integers(0, 5, m)]]
values = np.linalg.svd(x, compute_uv=False)
print(values[-1] / values[0], values[-2] / values[0])
"""


class Rank(Case):
    def setUp(self):
        super().setUp()
        found = importlib.util.find_spec("numpy")
        self.need(found.origin if found else f"numpy for {sys.executable}")

    def test_the_qr_with_which_the_hosts_svd_begins_makes_no_singular_value(self):
        report = self.home / "counters"
        forcing = {"GPUBLAS_DISPATCH_OFFLOAD": "never", "GPUBLAS_DGEQRF_OFFLOAD": "always"}
        outcome = self.run_traced(
            sys.executable, "-c", PROGRAM, **MOCK | forcing, MOCK_REPORT=report
        )
        self.assertLess(float(outcome.stdout.split()[0]), 1e-15)
        self.assertEqual(self.routes("dgesdd"), ["host"])
        self.assertGreater(json.loads(report.read_text())["primitives"], 0)

    def test_long_sums_of_like_terms_make_no_singular_value(self):
        forcing = {"GPUBLAS_DISPATCH_OFFLOAD": "never", "GPUBLAS_DGESDD_OFFLOAD": "always"}
        for limit in ("1G", "4M"):
            with self.subTest(limit):
                settings = MOCK | forcing | {"GPUBLAS_DISPATCH_MEMORY_LIMIT": limit}
                outcome = self.run_traced(sys.executable, "-c", PROGRAM, **settings)
                last, before = map(float, outcome.stdout.split())
                self.assertLess(last, 1e-15)
                self.assertGreater(before, 0.1)
                self.assert_offloaded("mock", {"dgesdd"}, self.trace)


if __name__ == "__main__":
    main()
