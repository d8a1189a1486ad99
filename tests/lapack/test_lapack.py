"""LAPACK's own testers, error exits included, with our drivers forced onto a plugin.
The rest of LAPACK is the reference that lies beside the testers."""

import json
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

from harness import LIBDIR, MOCK, PROGRAMS, SYSTEM_LIBDIR, Case, forced_onto, main, preloading

TESTERS = Path(os.environ.get("TEST_LAPACK_DIRECTORY", SYSTEM_LIBDIR / "lapack"))
REFERENCE_BLAS_DIRECTORY = Path(os.environ.get("TEST_NETLIB_DIRECTORY", SYSTEM_LIBDIR / "blas"))
TROUBLE = re.compile(r"fail|\*\*\*|invalid|error code", re.IGNORECASE)
# For each path: its kinds of matrix, its groups of tests, and our drivers that it calls.
PATHS = {
    "LS": (6, 1, "gels gelsd gelss"),
    "QR": (8, 1, "geqrf orgqr ormqr"),
    "LQ": (8, 1, "gelqf orglq ormlq"),
    "GE": (11, 2, "getrf getrs gesv getri gecon"),
    "PO": (9, 2, "potrf potrs posv potri pocon"),
    "TR": (18, 1, "trtrs trtri trcon"),
    "QT": ("", 1, "geqrt gemqrt"),
    # Cholesky in rectangular full packed storage has its own tester, the only one to call lauum.
    "RFP": (9, 4, "lauum trtri"),
    "SEP": (21, 1, "syev syevd syevr syevx"),
    "SG": (21, 1, "sygst sygv sygvd sygvx"),
    "SVD": (16, 1, "gesdd gesvd"),
}
# These are xeigtst's: the name of each one's input file, and its threshold there.
SPECTRAL_PATHS = {"SEP": ("sep", 50), "SG": ("{}sg", 20), "SVD": ("svd", 50)}
# Past these, SEP has no room for its bands, and in SG the reference misses the threshold.
LARGEST_ORDERS = {"SEP": 66, "SG": 50}
LINEAR_PATHS = [path for path in PATHS if path not in SPECTRAL_PATHS]
# At the usual sizes these make tiny calls by the ten thousand. They run in turn, since a GPU takes
# longer to change between processes than to serve such a call.
BUSIEST_PATHS = ("QR", "LQ", "GE", "PO", "LS", "SEP", "SG", "SVD")
# Some kinds of matrix are near overflow or underflow. These drivers leave such a one to LAPACK.
SCALING_DRIVERS = ("gels", "gecon", "pocon", "trcon")
NEEDS_SCALING = "the data is so large or small that LAPACK would scale it"


class Sizes(NamedTuple):
    orders: tuple
    right_hand_sides: tuple
    # Of our drivers only geqrt and gemqrt take notice of these, so other paths get just the last.
    block_sizes: tuple


SOME_SIZES = Sizes((0, 2, 35), (2,), (2, 20))
LEAST_SIZES = Sizes((3,), (2,), (2,))
# The testers have no room for an order past 132.
LARGEST_SIZES = Sizes((33, 132), (3,), (1, 32, 100))
# Those of the input files that come with the testers.
USUAL_SIZES = None


def routines_of(letter, path):
    stems = PATHS[path][2].split()
    if letter in "cz":
        stems = [re.sub("^sy", "he", re.sub("^or", "un", stem)) for stem in stems]
    return {letter + stem for stem in stems}


def counted(values):
    return f"{len(values)}\n{' '.join(map(str, values))}"


def rfp_input_for(letter, sizes):
    """That tester has no room for an order past 50."""
    if sizes is USUAL_SIZES:
        return (TESTERS / f"{letter}test_rfp.in").read_text()
    orders, kinds = [min(order, 50) for order in sizes.orders], range(1, PATHS["RFP"][0] + 1)
    return "\n".join(["gpublas", *map(counted, (orders, sizes.right_hand_sides, kinds)), "30\nT\n"])


def spectral_input_for(letter, path, sizes):
    """Of the drivers alone, and with one block size. SG counts its drivers as routines."""
    name, threshold = SPECTRAL_PATHS[path]
    if sizes is USUAL_SIZES:
        usual = (TESTERS / f"{name.format(letter)}.in").read_text().splitlines()
        shapes = usual[1 : 4 if path == "SVD" else 3]
    elif path == "SVD":
        rows, columns = zip(*product(sizes.orders, repeat=2))
        shapes = [counted(rows), " ".join(map(str, columns))]
    else:
        shapes = [counted([min(order, LARGEST_ORDERS[path]) for order in sizes.orders])]
    title = f"{letter.upper()}SG" if path == "SG" else path
    blocks = ["1", "3", "2", "1"] + ["2"] * (path == "SVD")
    flags = ["T" if path == "SG" else "F", "T", "T"]
    # As the usual input does, SEP leaves out a kind of matrix on which the reference fails.
    kinds = [kind for kind in range(1, PATHS[path][0] + 1) if (path, kind) != ("SEP", 9)]
    seed = "1"
    lines = [title, *shapes, *blocks, threshold, *flags, seed, f"{title} {len(kinds)}"]
    lines += [" ".join(map(str, kinds))] * (path == "SEP")
    return "".join(f"{line}\n" for line in lines)


def tester_of(letter, path):
    stem = "xeigtst" if path in SPECTRAL_PATHS else "xlintstrf" if path == "RFP" else "xlintst"
    return TESTERS / f"{stem}{letter}"


def input_for(letter, path, sizes):
    if path in SPECTRAL_PATHS:
        return spectral_input_for(letter, path, sizes)
    if path == "RFP":
        return rfp_input_for(letter, sizes)
    if sizes is USUAL_SIZES:
        lines = (TESTERS / f"{letter}test.in").read_text().splitlines()[:16]
    else:
        blocks = sizes.block_sizes if path == "QT" else sizes.block_sizes[-1:]
        orders, sides, block_sizes = map(counted, sizes._replace(block_sizes=blocks))
        crossovers, rank, threshold, everything = "1 " * len(blocks), "1\n50", "30.0", "T\nT\nT"
        lines = ["gpublas", orders, orders, sides, block_sizes, crossovers]
        lines += [rank, threshold, everything]
    return "\n".join([*lines, f"{letter.upper()}{path} {PATHS[path][0]}\n"])


class Lapack(Case):
    def assert_all_offloaded(self, plugin, routines, trace):
        """In every call that had work to do, and that did not need LAPACK's scaling."""
        wanted = re.compile("|".join(f'"{routine}"' for routine in routines))
        with trace.open() as lines:
            outcomes = Counter(
                (call["routine"], plugin if call["route"] == plugin else call["reason"])
                for call in map(json.loads, filter(wanted.search, lines))
            )
        for routine in routines:
            self.assertGreater(outcomes[routine, plugin], 0, routine)
            # LS, which has the most of them, scales two matrices in three.
            self.assertLessEqual(outcomes[routine, NEEDS_SCALING], 2 * outcomes[routine, plugin])
        for routine, outcome in outcomes:
            if outcome != NEEDS_SCALING or routine[1:] not in SCALING_DRIVERS:
                self.assertIn(outcome, (plugin, "nothing to compute"), routine)

    def run_tester(self, plugin, letter, path, sizes):
        trace = self.home / f"{letter}{path}{hash(sizes)}.jsonl"
        routines = routines_of(letter, path)
        # The reference's slatrs3 and stfsm, which are not ours, fail their tests over OpenBLAS.
        # Some of xeigtst's routines are as near their threshold.
        is_delicate = path in ("TR", "RFP", *SPECTRAL_PATHS)
        blas = REFERENCE_BLAS_DIRECTORY if is_delicate else LIBDIR / "gpublas"
        settings = (MOCK if plugin == "mock" else forced_onto(plugin)) | {
            "GPUBLAS_DISPATCH_OFFLOAD": "never",
            "OPENBLAS_NUM_THREADS": 1,
            "LD_LIBRARY_PATH": ":".join(
                map(str, [TESTERS, blas, os.environ.get("LD_LIBRARY_PATH", "/lib")])
            ),
        }
        settings |= {f"GPUBLAS_{routine.upper()}_OFFLOAD": "always" for routine in routines}
        if path in SPECTRAL_PATHS:
            settings |= preloading(PROGRAMS / "lapack" / "libdefault_abstol.so")
        command = ("run", "--trace", trace, "--", tester_of(letter, path))
        result = self.gpublas(*command, stdin=input_for(letter, path, sizes), **settings)
        self.assertNotRegex(result.stderr, "gpublas: (warning|error)")
        self.assertFalse(TROUBLE.search(result.stdout), result.stdout[:5000])
        groups = PATHS[path][1]
        self.assertEqual(result.stdout.count("passed the threshold"), groups)
        self.assertGreaterEqual(
            result.stdout.count("passed the tests of the error exits"),
            {"RFP": 1, "SG": 0, "SVD": 2}.get(path, groups),
        )
        self.assert_all_offloaded(plugin, routines, trace)
        trace.unlink()

    def run_testers(self, plugin, *sizes, paths=PATHS, letters="zcds", workers=1):
        self.need(TESTERS / "xlintsts")
        if plugin != "mock":
            self.need_device(plugin)
        with ThreadPoolExecutor(workers) as together, ThreadPoolExecutor(1) as in_turn:
            runs = []
            for job in product(letters, paths, sizes):
                pool = in_turn if job[1] in BUSIEST_PATHS and job[2] is USUAL_SIZES else together
                runs.append((job, pool.submit(self.run_tester, plugin, *job)))
            for job, run in runs:
                with self.subTest(job):
                    run.result()


class Mock(Lapack):
    def test_mock(self):
        self.run_testers("mock", SOME_SIZES, paths=LINEAR_PATHS)


class SpectralOnMock(Lapack):
    def test_each_type(self):
        self.run_testers("mock", LEAST_SIZES, paths=SPECTRAL_PATHS)

    def test_past_the_band(self):
        self.run_testers("mock", SOME_SIZES, paths=["SEP"], letters="z")


class Subset(Lapack):
    def test_opencl(self):
        self.run_testers("opencl", SOME_SIZES, paths=LINEAR_PATHS)
        self.run_testers("opencl", LEAST_SIZES, paths=SPECTRAL_PATHS, letters="d")


class Full(Lapack):
    def test_cuda(self):
        self.run_testers("cuda", USUAL_SIZES, LARGEST_SIZES, workers=8)


class FullOnOpencl(Lapack):
    def test_opencl(self):
        self.need_gpu("opencl")
        self.run_testers("opencl", USUAL_SIZES, LARGEST_SIZES, workers=8)


if __name__ == "__main__":
    main()
