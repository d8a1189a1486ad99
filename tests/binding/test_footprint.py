"""A call leaves the caller's stack, floating-point flags and rounding mode as the host would."""

import os
import re
import unittest
from itertools import product

import calls
from building import OPENBLAS, REFERENCE, driver, exported, program
from comparing import EVERY_WAY, PRELOAD, RUN, WITHOUT, Comparison
from harness import MOCK, SANITIZER, main
from routines import symbols

SYMBOLS = exported(symbols("plain"), *REFERENCE)
SMALL = calls.with_work(calls.valid(SYMBOLS))
LARGE = [call for call in calls.large(SYMBOLS) if call.symbol.routine.type == "d"]

EXTRA_STACK = 4096


def over_the_reference(*sources):
    return [program(*driver(SYMBOLS), *sources, *REFERENCE)]


def first_of(some_calls, name):
    return next(call for call in some_calls if call.symbol.name == name)


@unittest.skipIf(SANITIZER, "sanitizers have frames of their own")
class Stack(Comparison):
    def needs(self, way, some_calls, **options):
        command = over_the_reference("stack_use.c", "own_xerbla.c")
        outcome = self.succeed(way, command, calls.script(some_calls), **options)
        needs = [int(need) for need in re.findall(r" stack (\d+)", outcome.stdout)]
        self.assertEqual(len(needs), len(some_calls))
        return needs

    def compare_needs(self, some_calls, ways):
        hosts = self.needs(WITHOUT, some_calls)
        for way, settings, traced in product(ways, ({}, MOCK), (False, True)):
            with self.subTest(way=way, forced=bool(settings), traced=traced):
                ours = self.needs(way, some_calls, traced=traced, **settings)
                extra, call = max((a - b, str(c)) for a, b, c in zip(ours, hosts, some_calls))
                self.assertLessEqual(extra, EXTRA_STACK, call)

    def test_every_routine_needs_little_more_than_the_hosts(self):
        fortran = [call for call in SMALL if call.symbol.interface == "fortran"]
        self.compare_needs([*SMALL, *LARGE, *calls.invalid(fortran[::10])], [RUN])

    def test_so_does_the_first_call_of_a_process(self):
        for some_calls, name in ((SMALL, "cblas_ddot"), (SMALL, "dgesv_"), (LARGE, "dgemm_")):
            with self.subTest(name=name):
                self.compare_needs([first_of(some_calls, name)], EVERY_WAY)


class Flags(Comparison):
    def test_calls_on_the_host_raise_and_clear_only_the_hosts(self):
        for some_calls in (SMALL, LARGE):
            script = calls.script(calls.exact(some_calls))
            outcome = self.compare(over_the_reference("flags.c"), EVERY_WAY, script)
            self.assertRegex(outcome.stdout, r"(?m)^dgemm_ .* raised 0, cleared 0")

    def test_exact_products_on_a_device_raise_and_clear_none(self):
        for some_calls in (SMALL, LARGE):
            products = [c for c in some_calls if c.symbol.routine.name[1:] in ("gemm", "gemv")]
            script, command = calls.script(calls.exact(products)), over_the_reference("flags.c")
            for traced in (False, True):
                outcome = self.succeed(RUN, command, script, traced, **MOCK)
                self.assertEqual(outcome.stdout.count("raised 0, cleared 0"), len(products))
            self.assertEqual(set(self.routes()), {"mock"})


class Rounding(Comparison):
    def assert_stays_on_the_host(self, mode):
        command = over_the_reference("rounding.c", mode)
        script = calls.script([*SMALL, first_of(LARGE, "dgemm_")])
        directed = self.compare(command, [RUN], script, **MOCK)
        self.assertEqual(set(self.routes()), {"host"})
        self.assertNotEqual(directed, self.succeed(WITHOUT, over_the_reference(), script))

    def test_directed_rounding_stays_on_the_host(self):
        for mode in ("FE_UPWARD", "FE_DOWNWARD", "FE_TOWARDZERO"):
            self.assert_stays_on_the_host(f"-DMODE={mode}")

    @unittest.skipUnless(os.uname().machine == "x86_64", "only x86 has two rounding modes")
    def test_so_it_does_when_set_only_in_mxcsr(self):
        self.assert_stays_on_the_host("-DMXCSR_MODE=_MM_ROUND_UP")


class AddressSanitizer(Comparison):
    def test_a_sanitized_program_starts_with_gpublas_preloaded(self):
        sanitized = program("product.c", "-DSOLVE", "-fsanitize=address", OPENBLAS)
        self.compare_products([sanitized], [PRELOAD])


if __name__ == "__main__":
    main()
