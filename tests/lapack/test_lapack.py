"""LAPACK's own testers of LU, Cholesky and QR, error exits included, with our solvers forced onto a
plugin. The rest of LAPACK is the reference that lies beside the testers."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from harness import LIBDIR, SYSTEM_LIBDIR, Case, forced_onto, main

TESTERS = Path(os.environ.get("TEST_LAPACK_DIRECTORY", SYSTEM_LIBDIR / "lapack"))
TROUBLE = re.compile(r"fail|\*\*\*|invalid|error code", re.IGNORECASE)
# For each path: its kinds of matrix, its groups of tests, and our routines that it calls.
PATHS = {
    "GE": (11, 2, "getrf getrs gesv getri"),
    "PO": (9, 2, "potrf potrs posv potri"),
    "QR": (8, 1, "geqrf orgqr ormqr"),
}
# Orders, and numbers of right-hand sides. The testers have no room for an order past 132.
SOME_SIZES = ((0, 2, 35), (2,))
USUAL_SIZES = ((0, 1, 2, 3, 5, 10, 50), (1, 2, 15))
LARGEST_SIZES = ((33, 132), (3,))


def routines_of(letter, path):
    stems = PATHS[path][2]
    return {letter + x for x in (stems.replace("or", "un") if letter in "cz" else stems).split()}


def input_for(letter, path, sizes):
    """One block size will do, since our routines take no notice of it."""
    orders, sides = (f"{len(values)}\n{' '.join(map(str, values))}" for values in sizes)
    block_size, crossover, rank, threshold, everything = "1\n20", "1", "1\n50", "30.0", "T\nT\nT"
    lines = ["gpublas", orders, orders, sides, block_size, crossover, rank, threshold, everything]
    return "\n".join([*lines, f"{letter.upper()}{path} {PATHS[path][0]}\n"])


class Lapack(Case):
    def run_tester(self, plugin, letter, path, sizes):
        trace = self.home / f"{letter}{path}{sizes[0][-1]}.jsonl"
        routines = routines_of(letter, path)
        settings = forced_onto(plugin) | {
            "GPUBLAS_DISPATCH_OFFLOAD": "never",
            "OPENBLAS_NUM_THREADS": 1,
            "LD_LIBRARY_PATH": ":".join(
                map(str, [TESTERS, LIBDIR / "gpublas", os.environ.get("LD_LIBRARY_PATH", "/lib")])
            ),
        }
        settings |= {f"GPUBLAS_{routine.upper()}_OFFLOAD": "always" for routine in routines}
        command = ("run", "--trace", trace, "--", TESTERS / f"xlintst{letter}")
        result = self.gpublas(*command, stdin=input_for(letter, path, sizes), **settings)
        self.assertNotRegex(result.stderr, "gpublas: (warning|error)")
        self.assertFalse(TROUBLE.search(result.stdout), result.stdout[:5000])
        for verdict in ("passed the tests of the error exits", "passed the threshold"):
            self.assertEqual(result.stdout.count(verdict), PATHS[path][1])
        self.assert_offloaded(plugin, routines, trace)
        trace.unlink()

    def run_testers(self, plugin, *sizes, workers=8):
        self.need(TESTERS / "xlintsts")
        self.need_device(plugin)
        with ThreadPoolExecutor(workers) as pool:
            jobs = product("zcds", PATHS, sizes)
            runs = [(job, pool.submit(self.run_tester, plugin, *job)) for job in jobs]
            for job, run in runs:
                with self.subTest(job):
                    run.result()


class Subset(Lapack):
    def test_opencl(self):
        self.run_testers("opencl", SOME_SIZES, workers=1)


class Full(Lapack):
    def test_cuda(self):
        self.run_testers("cuda", USUAL_SIZES, LARGEST_SIZES)


if __name__ == "__main__":
    main()
