"""Inverses and generalized eigenvalues of smooth, ill-conditioned matrices match LAPACK's."""

import importlib.util
import json
import sys
from pathlib import Path

from harness import MOCK, Case, forced_onto, main

PROGRAM = (sys.executable, Path(__file__).with_name("smooth_program.py"))
PROBLEMS = ("getri", "trtri", "potri", "sygvd")
# Each error is in units in which LAPACK's is about 1, or less.
LARGEST_ERROR = 30


class Smooth(Case):
    def solve(self, order, letter, problems, device, **variables):
        """Returns the routines, which alone are offloaded."""
        found = importlib.util.find_spec("scipy")
        self.need(found.origin if found else f"scipy for {sys.executable}")
        routines = {(letter + x.split("_")[-1]).replace("zsy", "zhe") for x in problems}
        forcing = {f"GPUBLAS_{routine.upper()}_OFFLOAD": "always" for routine in routines}
        settings = device | forcing | variables | {"GPUBLAS_DISPATCH_OFFLOAD": "never"}
        printed = self.run_traced(*PROGRAM, order, letter, *problems, **settings).stdout
        for problem, error in zip(problems, printed.split(), strict=True):
            self.assertLess(float(error), LARGEST_ERROR, f"{letter}{problem} of order {order}")
        return routines

    def solve_on(self, plugin, order, letter):
        self.need_device(plugin)
        routines = self.solve(order, letter, PROBLEMS, forced_onto(plugin))
        self.assert_offloaded(plugin, routines, self.trace)


class Mock(Smooth):
    def test_whole(self):
        for order, letter in ((300, "z"), (400, "d")):
            self.assert_offloaded("mock", self.solve(order, letter, PROBLEMS, MOCK), self.trace)

    def test_with_no_room_for_a_copy_and_past_the_limit(self):
        for order, problems in ((560, PROBLEMS[:3]), (1030, ["potri"]), (770, ["getri"])):
            routines = self.solve(order, "d", problems, MOCK, GPUBLAS_DISPATCH_MEMORY_LIMIT="4M")
            self.assert_offloaded("mock", routines, self.trace)

    def test_a_triangle_in_either_layout_with_and_without_an_overlap(self):
        for order in (300, 1100):
            routines = self.solve(order, "d", ["trtri", "row_major_trtri"], MOCK)
            self.assert_offloaded("mock", routines, self.trace)

    def test_when_the_host_finishes_a_download(self):
        report = self.home / "counters"
        for order, letter, problem in ((770, "d", "getri"), (591, "z", "potri")):
            self.solve(order, letter, [problem], MOCK, MOCK_REPORT=report)
            last = json.loads(report.read_text())["downloads"]
            self.solve(order, letter, [problem], MOCK, MOCK_FAIL_DOWN=last)
            self.assertIn("failed", self.calls(letter + problem)[0]["reason"])


class Opencl(Smooth):
    def test_whole(self):
        self.solve_on("opencl", 400, "d")


class Cuda(Smooth):
    def test_whole(self):
        for order, letter in ((400, "d"), (1100, "z"), (4300, "d")):
            self.solve_on("cuda", order, letter)


if __name__ == "__main__":
    main()
