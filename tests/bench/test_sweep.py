"""The part `sweep`, at small sizes and with the host as the peer. Usage: test_sweep.py BUILD"""

import io
import os
import re
import sys
import unittest
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import patch

from machine import compare, examine
from rows import Row
from sweep import summarize_sweep, time_cases
from sweep_cases import sweep_cases

BUILD = Path(sys.argv.pop(1))


def shrunk(case: str) -> str:
    """Sizes keep their order, so that a tall matrix stays tall."""
    return re.sub(r"(?<=[:x@])\d+", lambda size: str(int(size[0]).bit_length()), case)


class Sweep(unittest.TestCase):
    def setUp(self) -> None:
        self.machine = examine(BUILD)

    def rows(self, *cases: str) -> list[Row]:
        return list(compare("sweep", time_cases(self.machine, "bench_sweep_host", list(cases))))

    def test_every_routine_and_variant_agrees_with_the_host(self) -> None:
        cases = {re.sub(r"\d+", "", case): shrunk(case) for case in sweep_cases()}
        rows = self.rows(*cases.values())
        self.assertEqual((len(rows), self.machine.failed), (len(cases), False))
        summary = "\n".join(summarize_sweep(rows))
        for kind in ("BLAS other than gemm", "other solvers", "batched gemm", "The worst ten"):
            self.assertIn(kind, summary)

    def test_a_seed_gives_its_own_sizes(self) -> None:
        self.assertEqual(sweep_cases(1), sweep_cases(1))
        self.assertLess(len(set(sweep_cases(1)) & set(sweep_cases(2))), len(sweep_cases(1)) / 4)

    def test_a_wrong_result_gets_no_row(self) -> None:
        # One of these primitives is the call that is checked.
        outcomes = set()
        for primitive in range(4, 16):
            with patch.dict(os.environ, MOCK_WRONG_AT=str(primitive), MOCK_WRONG_BY="1e-12"):
                outcomes.add(len(self.rows("dgemm:9")))
        self.assertEqual((outcomes, self.machine.failed), ({0, 1}, True))

    def test_a_case_that_ends_the_program_stops_no_other(self) -> None:
        with redirect_stderr(io.StringIO()) as printed:
            rows = self.rows("daxpy:9", "daxpy:nonsense", "ddot:9")
        self.assertEqual([row["case"] for row in rows], ["sweep daxpy 9", "sweep ddot 9"])
        self.assertIn("daxpy:nonsense", printed.getvalue())
        self.assertTrue(self.machine.failed)


if __name__ == "__main__":
    unittest.main()
