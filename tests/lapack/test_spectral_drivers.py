"""The eigensolvers', the SVD's and least squares' own part: their jobs, their least workspaces, and
what they leave to the host."""

import json
import math
import sys
from pathlib import Path

import calls
from building import OPENBLAS, REFERENCE, driver, program
from comparing import LINK, WITHOUT, Comparison
from harness import LIBRARY, MOCK, main
from routines import LENGTHS, symbols

SPECTRAL = {symbol.name: symbol for symbol in symbols("plain") if symbol.routine.is_spectral}
PROGRAM = (sys.executable, Path(__file__).with_name("spectral_program.py"), LIBRARY)


def call_of(name, largest=5, **changes):
    (call,) = calls.valid([SPECTRAL[f"{name}_"]], largest=largest)
    return call.but(**changes)


def forcing(some_calls):
    """Not the routines that the host then calls."""
    names = {call.symbol.routine.name.upper() for call in some_calls}
    return {"GPUBLAS_DISPATCH_OFFLOAD": "never"} | {f"GPUBLAS_{x}_OFFLOAD": "always" for x in names}


class Drivers(Comparison):
    def setUp(self):
        super().setUp()
        self.command = [program(*driver(SPECTRAL.values()), "own_xerbla.c", *REFERENCE)]

    def on_reference(self, some_calls):
        return self.succeed(WITHOUT, self.command, calls.script(some_calls)).stdout

    def forced(self, some_calls, **variables):
        script = calls.script(some_calls)
        return self.succeed(LINK, self.command, script, True, **forcing(some_calls), **variables)

    def assert_left_to_host(self, some_calls, reason, **variables):
        """The driver prints a hash of all arguments, so these have the host's very bits."""
        self.assertEqual(self.on_reference(some_calls), self.forced(some_calls, **variables).stdout)
        self.assertEqual(self.routes(), ["host"] * len(some_calls))
        for record in self.calls():
            self.assertIn(reason, record["reason"], record)


class Failures(Drivers):
    def fail_operations(self, call, step):
        """The last ones, which bring the results down, all fail in turn."""
        report = self.home / "counters"
        expected, whole = self.on_reference([call]), self.forced([call], MOCK_REPORT=report).stdout
        self.assertEqual(self.routes(), ["mock"])
        count, survived = json.loads(report.read_text())["operations"], 0
        for operation in sorted({*range(1, count, step), *range(count - 20, count + 1)}):
            with self.subTest(call.symbol.name, operation=operation):
                got = self.forced([call], MOCK_FAIL_AT=operation)
                has_failed = self.routes() == ["host"]
                self.assertEqual(got.stdout, expected if has_failed else whole)
                self.assertEqual(got.stderr.count("warning"), has_failed)
                survived += not has_failed
        self.assertLessEqual(survived, 3)

    def test_each_operation_in_turn(self):
        """Between them, these have every step of the others."""
        for call in (
            call_of("zhegvd", n=2, jobz="V"),
            call_of("dgelsd", m=3, n=2, k=1, cutoff=-1),
            call_of("sgelss", m=2, n=3, k=1),
        ):
            self.fail_operations(call, 1)

    def test_some_operations_of_the_others(self):
        for name in ("ssyev", "cheevd", "dsyevr", "zheevx", "chegst", "dsygv", "ssygvx"):
            self.fail_operations(call_of(name, jobz="V", range="A"), 23)
        self.fail_operations(call_of("zgesdd", m=5, n=3, jobz="O"), 23)
        self.fail_operations(call_of("dgesvd", m=3, n=3, jobu="A", jobvt="O"), 23)


class Routes(Drivers):
    EACH = tuple(
        call_of(name[:-1], jobz="S" if "gesdd" in name else "V", jobu="S", range="A", m=4, n=4)
        for name in SPECTRAL
        if name[0] == "d"
    )

    # With Inf in a, and with NaN.
    ENDLESS = tuple(
        {f"d{x}_" for x in (own, "gesvd", "gelsd", "gelss")} for own in ("gesdd", "syevr")
    )

    def with_first(self, name, value):
        for call in (call for call in self.EACH if call.having({name})):
            step = call.values["lda" if name == "a" else "ldb"] + 1
            yield call.but(**{name: [value] + [2 * (i % step == 0) for i in range(1, 64)]})

    def test_input_that_is_not_finite(self):
        """In the cases that are left out, the reference itself never returns."""
        some_calls = [
            call
            for name in ("a", "b", "pd")
            for value in (math.nan, math.inf)
            for call in self.with_first(name, value)
            if name != "a" or call.symbol.name not in self.ENDLESS[math.isnan(value)]
        ]
        tall = [call.but(n=3) for call in some_calls if call.having({"u"})]
        self.assert_left_to_host(some_calls + tall, "NaN or Inf")

    def test_b_that_is_not_definite(self):
        some_calls = [call for call in self.with_first("pd", -1) if call.having({"w"})]
        self.assert_left_to_host(some_calls, "B is not positive definite")

    def test_abstol_under_the_norms_rounding(self):
        having = [call for call in self.EACH if call.having({"abstol"})]
        self.assert_left_to_host(
            [c.but(abstol=x) for c in having for x in (5e-308, 1e-17)], "abstol"
        )
        self.forced([call.but(abstol=1e-10) for call in having])
        self.assertEqual(self.routes(), ["mock"] * 3)

    def test_a_result_that_fails_its_check(self):
        report = self.home / "counters"
        for call in (call_of("dsyevd", jobz="V"), call_of("dgesdd", m=4, n=4, jobz="O")):
            self.forced([call], MOCK_REPORT=report)
            count = json.loads(report.read_text())["primitives"]
            self.assertEqual(self.routes(), ["mock"])
            self.assert_left_to_host([call], "failed its own check", MOCK_WRONG_AT=count - 12)

    def test_a_device_without_the_primitives(self):
        self.assert_left_to_host(self.EACH, "declined", MOCK_NO_BATCHES=1)

    def test_too_little_memory(self):
        large = [call_of("zheevd", 152, jobz="V"), call_of("zgesdd", 152, jobz="S")]
        self.assert_left_to_host(large, "does not fit", MOCK_LARGEST=10**6)
        self.assert_left_to_host(large, "out of memory", MOCK_MEMORY=10**6)


class Workspaces(Drivers):
    def cases(self):
        shapes = ((1, 1), (9, 9), (13, 8), (15, 8), (60, 2), (8, 13), (8, 16), (30, 26), (54, 52))
        for name in (name[:-1] for name in SPECTRAL if name[0] in "dz"):
            call = call_of(name, 60, k=3, range="A", jobvt="S")
            jobs = "ASON" if call.having({"u"}) else "VN" if call.having({"jobz"}) else "N"
            for m, n in shapes[: 9 if "gelsd" in name else 7 if call.having({"m"}) else 2]:
                for job in jobs:
                    lds = dict.fromkeys(("lda", "ldb"), 62)
                    changed = call.but(m=m, n=n, jobz=job, jobu=job, **lds)
                    yield from ((changed, length) for length in call.having(LENGTHS))

    def accepted(self, some_calls):
        return ["xerbla" not in line for line in self.on_reference(some_calls).splitlines()]

    def test_the_least_that_the_reference_takes_is_offloaded_and_less_is_not(self):
        cases = list(self.cases())
        refused, taken = [0] * len(cases), [call.values[length] for call, length in cases]
        while any(high - low > 1 for low, high in zip(refused, taken)):
            middles = [(low + high) // 2 for low, high in zip(refused, taken)]
            tries = [call.but(**{length: x}) for (call, length), x in zip(cases, middles)]
            for i, is_taken in enumerate(self.accepted(tries)):
                (taken if is_taken else refused)[i] = middles[i]
        for lengths, routes in ((taken, ["mock"] * len(cases)), (refused, [])):
            tries = [call.but(**{length: x}) for (call, length), x in zip(cases, lengths)]
            self.forced(tries)
            self.assert_same_lines(self.routes(), routes, "the trace")

    def test_a_query_reads_no_more_than_lapack_does(self):
        command = (sys.executable, Path(__file__).with_name("wild_queries.py"))
        expected = self.execute(*command, OPENBLAS).stdout
        self.assertRegex(expected, r"\A(\w+ info 0 work .*\n){76}\Z")
        for variables in ({}, MOCK, {"GPUBLAS_LOG_TRACE": self.trace}):
            result = self.execute(*command, LIBRARY, GPUBLAS_HOST_LAPACK=OPENBLAS, **variables)
            self.assertEqual(result.stdout, expected)

    def test_64_bit_names_over_a_32_bit_host_never_ask_for_too_little(self):
        (symbol,) = [s for s in symbols("suffixed") if s.routine.name == "cheevd"]
        orders = (5, 2000, 30000, 40000, 2**24 + 1)
        (call,) = calls.valid([symbol])
        queries = [call.but(jobz="V", n=n, lda=n, liwork=-1) for n in orders]
        command = [program(*driver([symbol]))]
        _, answers = self.values_after(LINK, command, queries, GPUBLAS_HOST_LAPACK=OPENBLAS)
        for n, answer in zip(orders, answers):
            least = {"work": n * n + 2 * n, "rwork": 2 * n * n + 5 * n + 1, "iwork": 5 * n + 3}
            for name, length in least.items():
                self.assertTrue(
                    length <= answer[name][0] <= 100 * length, (n, name, answer[name][0])
                )


class Results(Comparison):
    def scenario(self, *words, **variables):
        """Returns the routes and reasons."""
        self.trace.write_text("")
        names = [x + stem for x in "SDCZ" for stem in ("GESVD", "GELSD", "GELSS")]
        forced = {f"GPUBLAS_{name}_OFFLOAD": "always" for name in (*names, "SSYGVD", "ZHEGVD")}
        variables |= {"GPUBLAS_LOG_TRACE": self.trace, "OPENBLAS_NUM_THREADS": 1}
        self.execute(
            *PROGRAM, *words, **MOCK | forced | {"GPUBLAS_DISPATCH_OFFLOAD": "never"} | variables
        )
        return {
            (call["route"], call["reason"])
            for call in self.calls()
            if "never" not in call["reason"]
        }

    def test_jobs_layouts_shapes_and_scales(self):
        for name in ("jobs", "least_squares", "scales", "generalized"):
            with self.subTest(name):
                self.assertEqual(self.scenario(name), {("mock", "offload = always")})

    def test_matrices_that_are_too_long_for_the_device(self):
        outcomes = self.scenario("long_matrices", 24000, GPUBLAS_DISPATCH_MEMORY_LIMIT="4M")
        self.assertEqual(outcomes, {("mock", "offload = always")})

    def test_a_failure_at_any_stage_of_those(self):
        limited = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M", "MOCK_REPORT": self.home / "counters"}
        self.scenario("one_long_system", 24000, **limited)
        count = json.loads(limited["MOCK_REPORT"].read_text())["operations"]
        for operation in (count // 10, count // 2, count - 30, count):
            outcomes = self.scenario("one_long_system", 24000, MOCK_FAIL_AT=operation, **limited)
            self.assertEqual(outcomes, {("host", "the device failed, and the host finished")})


if __name__ == "__main__":
    main()
