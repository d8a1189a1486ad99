"""The routines that gpublas only times reach their own library, with all their arguments."""

import json
import re
import sys

from building import (
    OPENBLAS,
    OPENBLAS_64,
    REFERENCE,
    exports,
    library,
    module,
    program,
    written,
)
from comparing import EVERY_WAY, RUN, UNMODIFIED, Comparison, calling, loading
from harness import LIBRARY, SOURCE, SYSTEM_LIBDIR, main

LAPACKE = SYSTEM_LIBDIR / "liblapacke.so.3"
ROWS = re.findall(r'(REAL|COMPLEX|ALL)\((\w+), "', (SOURCE / "core/op/timed.c").read_text())
TYPES = {"REAL": "sd", "COMPLEX": "cz", "ALL": "sdcz"}
ROUTINES = [letter + stem for types, stem in ROWS for letter in TYPES[types]]
MARKS_OF_LAPACK = "getrf getrs gesv getri potrf potrs posv potri geqrf orgqr ormqr geev gesdd"


def python(script, *arguments):
    return [sys.executable, "-c", f"from ctypes import *\nimport sys\n{script}", *arguments]


def lapack_with(lines, pattern="{}_"):
    """Enough empty routines to pass for a LAPACK, and the lines."""
    marks = [f"void {pattern.format('d' + stem)}(void) {{}}" for stem in MARKS_OF_LAPACK.split()]
    return library(written("lapack.c", ["#include <stdio.h>", *marks, *lines]))


class Timed(Comparison):
    def sizes(self):
        return [(call["routine"], call["m"], call["n"], call["k"]) for call in self.calls()]


class RealLibraries(Timed):
    CALLS = (("dgees", 0, 160, 0), ("dstemr", 0, 80, 0), ("ddot", 0, 1, 0))

    def test_a_line_for_each_call_but_a_query_or_one_that_is_abandoned(self):
        command = [program("timed.c", self.need(LAPACKE), *REFERENCE)]
        self.assertIn("dgees: info 0, 8", self.compare(command, EVERY_WAY).stdout)
        for way in UNMODIFIED:
            self.succeed(way, command, traced=True)
            self.assertEqual(self.sizes(), [*self.CALLS])
            self.assertEqual(self.routes(), ["host"] * 3)
            self.assertRegex(self.calls()[0]["reason"], "not offloaded.* only times")

    def test_a_module_may_be_lazy_and_be_loaded_again(self):
        caller = module("timed.c", self.need(LAPACKE), *REFERENCE)
        self.compare(
            loading(*calling(caller, mode="lazy"), "close", caller, *calling(caller)), [RUN]
        )
        self.assertEqual(self.sizes(), [*self.CALLS] * 2)

    def test_the_products_inside_are_offloaded_as_they_are_unobserved(self):
        command = [program("timed.c", self.need(LAPACKE), *REFERENCE)]
        forced = {"GPUBLAS_DGEMM_OFFLOAD": "always", "MOCK_REPORT": self.home / "counters"}
        primitives = []
        for traced in (False, True):
            self.succeed(RUN, command, traced=traced, **forced)
            primitives.append(json.loads(forced["MOCK_REPORT"].read_text())["primitives"])
        self.assertEqual(primitives, [max(primitives[0], 1)] * 2)
        self.assertEqual(self.sizes(), [*self.CALLS])
        self.assertIn("saved", self.calls()[0])

    def test_each_row_has_as_many_arguments_as_lapack(self):
        """LAPACK refuses the first, and says so in `info`. With too few that would be lost;
        with too many the call would pass for a good one."""
        script = """lapack = CDLL(sys.argv[1])
for name in sys.argv[2:]:
    values = [c_long(-2 if i == 0 else 1) for i in range(32)]
    getattr(lapack, name + "_")(*map(byref, values))
    print(name, [i for i, value in enumerate(values) if c_int(value.value).value == -1], flush=True)
lapack.ddot_(*[byref(c_long(0))] * 5)"""
        self.assertLessEqual({"dgeev", "dgeevx", "csysv", "sgbtrf"}, set(ROUTINES))
        for host in (OPENBLAS, OPENBLAS_64):
            printed = self.compare(python(script, host, *ROUTINES), [RUN]).stdout
            self.assertEqual(len(re.findall(r"(?m)^\w+ \[\d+\]$", printed)), len(ROUTINES))
            self.assertEqual(self.sizes(), [("ddot", 0, 0, 0)])


class Names(Timed):
    def test_every_fortran_spelling_of_the_longest_routine(self):
        """dgeevx has 23 arguments and four hidden lengths. The 5th is n, and the 21st lwork."""
        parameters = ", ".join(
            [*(f"int *p{i}" for i in range(23)), "long a, long b, long c, long d"]
        )
        values = ", ".join(f"*p{i}" for i in range(23))
        body = f'{{ printf("{"%d " * 23}%ld%ld%ld%ld\\n", {values}, a, b, c, d); }}'
        script = """routine = getattr(CDLL(sys.argv[1]), sys.argv[2])
for lwork in (-1, 20):
    routine(*(byref(c_long(lwork if i == 20 else i)) for i in range(23)), *[c_long(1)] * 4)"""
        aliases = [f'void {x}() __attribute__((alias("dgeevx_")));' for x in ("dgeevx", "DGEEVX")]
        for pattern in ("{}_", "{}_64_", "scipy_{}_", "scipy_{}_64_"):
            own, is_plain = pattern.format("dgeevx"), pattern == "{}_"
            lapack = lapack_with([f"void {own}({parameters}) {body}", *aliases * is_plain], pattern)
            for name in (own, *("dgeevx", "DGEEVX") * is_plain):
                printed = self.compare(python(script, lapack, name), [RUN]).stdout
                self.assertIn(" 18 19 20 21 22 1111\n", printed)
                self.assertEqual(self.sizes(), [("dgeevx", 0, 4, 0)])

    def test_every_lapacke_spelling(self):
        """dgelsy's 10th argument is rcond. Its _work form has work and lwork too."""
        script = """routine = getattr(CDLL(sys.argv[1]), sys.argv[2])
for lwork in (-1, 13)[: 1 + ("work" in sys.argv[2])]:
    print(routine(*range(1, 10), c_double(0.5), 10, 11, lwork))"""
        for pattern, suffix in (("{}_", ""), ("{}_64_", "64_"), ("{}_64_", "_64")):
            for level, count in (("", 10), ("_work", 12)):
                name = f"LAPACKE_dgelsy{level}{suffix}"
                parameters = ", ".join(f"int p{i}" for i in range(count))
                total = " + ".join(f"{3**i} * p{i}" for i in range(count))
                line = f"int {name}({parameters}, double x) {{ return {total} + 10 * x; }}"
                self.compare(python(script, lapack_with([line], pattern), name), [RUN])
                self.assertEqual(self.sizes(), [("dgelsy", 2, 3, 4)])

    def test_a_function_that_only_has_the_name_is_left_alone(self):
        own = "int {}(int x) {{ return x + 1; }}"
        script = "print(getattr(CDLL(sys.argv[1]), sys.argv[2])(41))"
        for name, holder in {
            "dgees_": library(written("own.c", [own.format("dgees_")])),
            "dgees": lapack_with([own.format("dgees"), "void dgees_(void) {}"]),
        }.items():
            self.assertEqual(self.compare(python(script, holder, name), UNMODIFIED).stdout, "42\n")
            self.assertEqual(self.calls(), [])

    def test_gpublas_does_not_seem_to_have_them(self):
        self.assertEqual({f"{name}_" for name in ROUTINES} & set(exports(LIBRARY)), set())
        script = """for library in (None, sys.argv[1]):
    print(hasattr(CDLL(library), "dgees_"))"""
        printed = self.compare(python(script, lapack_with([])), UNMODIFIED).stdout
        self.assertEqual(printed, "False\nFalse\n")


class Threads(Timed):
    def test_calls_that_overlap_take_the_wall_time_once(self):
        together = "for (arrived++; arrived < 4;) usleep(1000); usleep(300000);"
        lapack = lapack_with(
            ["int usleep(unsigned); _Atomic int arrived;", f"void dsytrf_(void) {{ {together} }}"]
        )
        script = """from threading import Thread
arguments = [byref(c_int(0))] * 8
for _ in range(4): Thread(target=CDLL(sys.argv[1]).dsytrf_, args=arguments).start()"""
        summary = self.succeed(RUN, python(script, lapack), traced=True, GPUBLAS_LOG_SUMMARY="on")
        seconds, busy, interval = (
            sum(call[key] for call in self.calls()) for key in ("seconds", "busy", "interval")
        )
        self.assertTrue(0.3 <= busy <= interval and busy < seconds, self.calls())
        share = float(re.search(r"dsytrf +host +4 .* (\S+)%", summary.stderr)[1])
        run = float(re.search(r"ran for (\S+) s", summary.stderr)[1])
        self.assertAlmostEqual(share, 100 * busy / run, delta=0.5)


if __name__ == "__main__":
    main()
