"""Netlib's 24 testers, error exits included, against our libblas.so.3."""

import os
import re
from pathlib import Path

from harness import LIBDIR, SYSTEM_LIBDIR, Case, forced_onto, main

TESTERS = Path(os.environ.get("TEST_NETLIB_DIRECTORY", SYSTEM_LIBDIR / "blas"))
TROUBLE = re.compile(r"FAIL|FATAL|SUSPECT|NOT DETECTED|ABANDONED|INSTEAD OF|NOT TESTED")
# How many routines each level's tester must pass, for real and for complex types.
ROUTINES = {1: (9, 10), 2: (16, 17), 3: (6, 9)}


class Netlib:
    def run_tester(self, letter, level, cblas):
        name = f"x{letter}cblat{level}" if cblas else f"xblat{level}{letter}"
        data = TESTERS / (f"{letter}in{level}" if cblas else f"{letter}blat{level}.in")
        self.trace.unlink(missing_ok=True)
        result = self.execute(
            self.need(TESTERS / name),
            stdin=data.read_text() if level > 1 else "",
            LD_LIBRARY_PATH=f"{LIBDIR / 'gpublas'}:{os.environ.get('LD_LIBRARY_PATH', '/lib')}",
            GPUBLAS_LOG_LEVEL="info",
            **self.settings(),
        )
        self.assertIn("gpublas: info: ", result.stderr)
        self.assertNotRegex(result.stderr, "gpublas: (warning|error)")
        report = self.home / f"{letter}blat{level}.out"
        text = result.stdout if cblas or level == 1 else report.read_text()
        self.assertNotRegex(text, TROUBLE)
        if level == 1:
            self.assertGreaterEqual(text.count("PASS"), 10)
        else:
            routines = ROUTINES[level][letter in "cz"]
            self.assertEqual(text.count("PASSED THE TESTS OF ERROR-EXITS"), routines)
            self.assertEqual(
                len(re.findall("PASSED THE.*COMPUTATIONAL", text)), routines * (2 if cblas else 1)
            )

    def run_level(self, level):
        for letter in "sdcz":
            for cblas in (False, True):
                with self.subTest(type=letter, cblas=cblas):
                    self.run_tester(letter, level, cblas)
                    self.check_routes(letter, level)

    def test_level_1(self):
        self.run_level(1)

    def test_level_2(self):
        self.run_level(2)

    def test_level_3(self):
        self.run_level(3)


class Never(Netlib, Case):
    """Without a trace, so that calls go straight to the host."""

    def settings(self):
        return {"GPUBLAS_DISPATCH_OFFLOAD": "never"}

    def check_routes(self, letter, level):
        pass


class Opencl(Netlib, Case):
    plugin = "opencl"

    def setUp(self):
        super().setUp()
        self.need_device(self.plugin)

    def settings(self):
        return forced_onto(self.plugin) | {"GPUBLAS_LOG_TRACE": self.trace}

    def check_routes(self, letter, level):
        """Every routine ran on the plugin, in every call that had work to do on arrays."""
        calls = [call for call in self.calls() if not re.search("rotm?g", call["routine"])]
        offloaded = {call["routine"] for call in calls if call["route"] == self.plugin}
        self.assertEqual(offloaded, {call["routine"] for call in calls})
        self.assertGreaterEqual(len(offloaded), ROUTINES[level][letter in "cz"])
        reasons = {call["reason"] for call in calls if call["route"] != self.plugin}
        self.assertLessEqual(reasons, {"nothing to compute"})


class Cuda(Opencl):
    plugin = "cuda"


if __name__ == "__main__":
    main()
