"""The part `programs`, on tiny jobs. Usage: test_programs.py BUILD"""

from __future__ import annotations

import io
import sys
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from machine import examine
from parts import PARTS
from rows import Row
from whole_programs import JOBS, TOLERANCES, summarize_programs, time_jobs

BUILD = Path(sys.argv.pop(1))
PRELUDE = 'import os\nunder_gpublas = "gpublas" in os.environ.get("LD_PRELOAD", "")\n'


class Programs(unittest.TestCase):
    def setUp(self) -> None:
        self.machine = examine(BUILD)
        self.printed = io.StringIO()

    def time(self, **jobs: str) -> list[Row]:
        with tempfile.TemporaryDirectory() as folder:
            scripts = [Path(folder, f"{name}.py") for name in jobs]
            for script in scripts:
                script.write_text(PRELUDE + jobs[script.stem])
            with redirect_stdout(self.printed), redirect_stderr(self.printed):
                return list(time_jobs(self.machine, scripts))

    def test_a_job_may_differ_by_rounding(self) -> None:
        self.machine.processes = 3
        (row,) = self.time(close="print(2, 1 + 1e-13 * under_gpublas)")
        self.assertEqual(row["case"], "programs close all")
        self.assertEqual(row["ratio"], sorted(row["peer_times"])[1] / sorted(row["times"])[1])
        self.assertFalse(self.machine.failed)

    def test_a_job_that_gpublas_changes_gets_no_row(self) -> None:
        changed = {
            "wrong": "print(2, 1 + 1e-7 * under_gpublas)",
            "short": "print(1, '' if under_gpublas else 2)",
            "wordy": "print(1, 'note' if under_gpublas else '')",
            "crashing": "print(1)\nraise SystemExit(int(under_gpublas))",
            "infinite": "print('inf')",
            "silent": "",
        }
        rows = self.time(**changed, right="print(1)")
        self.assertEqual([row["case"] for row in rows], ["programs right all"])
        self.assertTrue(self.machine.failed)
        for name in changed:
            self.assertIn(f"In {name}.py, ", self.printed.getvalue())

    def test_a_job_that_lacks_a_package_is_left_out(self) -> None:
        self.assertEqual(self.time(lacking="import no_such_package"), [])
        self.assertIn("lacking.py needs was not found", self.printed.getvalue())
        self.assertFalse(self.machine.failed)

    def test_a_job_gets_its_threads(self) -> None:
        self.machine.threads = 4
        (row,) = self.time(limited="assert os.environ['OMP_NUM_THREADS'] == '4'\nprint(1)")
        self.assertEqual(row["case"], "programs limited 4")

    def test_jobs_that_are_mostly_calls_have_a_mean_of_their_own(self) -> None:
        self.machine.measures_shares = True
        product = "import numpy\na = numpy.ones((700, 700))\nprint((a @ a)[0, 0])"
        rows = self.time(idle="print(1)", busy=product)
        self.assertEqual(rows[0]["share"], 0)
        self.assertTrue(0 < rows[1]["share"] <= 1)
        rows[1]["share"] = 0.5
        self.assertRegex(list(summarize_programs(rows))[1], r"in calls: 1 cases, .*\(busy\)")

    def test_a_named_job_runs_once_with_a_gpu_or_without(self) -> None:
        for self.machine.device in ("a GPU", None):
            self.assertEqual(PARTS["programs"].select(self.machine, ["r_lm", "dgemm"]), ["r_lm"])

    def test_each_tolerance_is_a_job_s(self) -> None:
        self.assertLessEqual(set(TOLERANCES), set(JOBS))


if __name__ == "__main__":
    unittest.main()
