"""Runs one_solver, which calls a solver, checks its results, and prints a digest of their bits."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness import MOCK, PROGRAMS, Case

ONE_SOLVER = PROGRAMS / "lapack" / "one_solver"


class Run(NamedTuple):
    digest: str
    call: dict
    warnings: str
    counters: dict


class SolverCase(Case):
    plugin = "mock"
    program = ONE_SOLVER

    def solve(self, problem, offload="always", **variables):
        routine = problem.split()[0].removeprefix("LAPACKE_")
        folder = Path(tempfile.mkdtemp(dir=self.home))
        trace, report = folder / "trace.jsonl", folder / "report.json"
        report.write_text("{}")
        settings = MOCK if self.plugin == "mock" else {"GPUBLAS_OPENCL_ALLOW_CPU": "true"}
        settings = settings | {
            "GPUBLAS_PLUGINS_PRIORITY": self.plugin,
            "GPUBLAS_DISPATCH_OFFLOAD": "never",
            f"GPUBLAS_{routine.upper()}_OFFLOAD": offload,
            "GPUBLAS_LOG_TRACE": trace,
            "OPENBLAS_NUM_THREADS": 1,
            "MOCK_REPORT": report,
        }
        result = self.execute(self.program, *problem.split(), **settings, **variables)
        # The checker's own calls are native ones, on the host.
        calls = [json.loads(line) for line in trace.read_text().splitlines()]
        (call,) = [x for x in calls if x["reason"] != "the data is there"]
        self.assertEqual(call["routine"], routine)
        return Run(result.stdout, call, result.stderr, json.loads(report.read_text()))

    def solve_on_device(self, problem, **variables):
        run = self.solve(problem, **variables)
        self.assertEqual((run.call["route"], run.warnings), (self.plugin, ""), problem)
        return run

    def solve_with_failure(self, problem, **variables):
        run = self.solve(problem, **variables)
        self.assertEqual((run.call["route"], run.warnings.count("warning")), ("host", 1))
        return run

    def fail_each_operation(self, problem, **variables):
        """Returns how many of the failures were got round, as a failed allocation may be."""
        operations = self.solve_on_device(problem, **variables).counters["operations"]
        survived = 0
        for operation in range(1, operations + 1):
            with self.subTest(problem, operation=operation):
                run = self.solve(problem, MOCK_FAIL_AT=operation, **variables)
                self.assertEqual(run.warnings.count("warning"), run.call["route"] == "host")
                survived += run.call["route"] != "host"
        return survived
