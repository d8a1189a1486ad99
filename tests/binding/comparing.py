"""Runs a program without gpublas and by each way in, and compares what it does."""

import re
import subprocess
from dataclasses import dataclass, replace
from itertools import compress, zip_longest

import numpy
from building import BLIS, GPUBLAS, OPENBLAS, OPENBLAS_64, OUR_BLAS, REFERENCE, Caller, compiled
from calls import script
from harness import COMMAND, LIBRARY, MOCK, Case, preloading
from routines import WORKSPACES
from spectral import specified

WITHOUT, RUN, PRELOAD, SONAME, LINK = "without", "run", "preload", "soname", "link"
UNMODIFIED = (RUN, PRELOAD)
ANY_NAME = (RUN, PRELOAD, LINK)
EVERY_WAY = (RUN, PRELOAD, LINK, SONAME)

# Only a hang takes so long.
SECONDS = 300


def search_path(*libraries):
    return {"LD_LIBRARY_PATH": ":".join(str(library.parent) for library in libraries)}


# Large calls are weighed against a device, and lose. `libblas.so.3` is the reference.
DEFAULTS = {
    **MOCK,
    **search_path(*REFERENCE),
    "GPUBLAS_DISPATCH_OFFLOAD": "auto",
    "MOCK_FLOPS": 1000,
    "OPENBLAS_NUM_THREADS": 1,
    "OMP_NUM_THREADS": 1,
}
# For programs/product.c, whose level-1 calls still show which library they reach.
PRODUCT_ON_MOCK = {"GPUBLAS_DGEMM_OFFLOAD": "always", "GPUBLAS_DGESV_OFFLOAD": "always"}


def loading(*steps):
    """A command with the steps of programs/load.c."""
    return [compiled("load", "load.c"), *steps]


def calling(*modules, mode="now"):
    return [word for each in modules for word in (mode, each, "call", each)]


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


def without_library(outcome):
    """Less what programs/product.c says of its library, for where gpublas chooses that."""
    return replace(outcome, stdout=re.sub(r"(?m)^library .*\n", "", outcome.stdout))


class Comparison(Case):
    has_hung = False

    def setUp(self):
        super().setUp()
        for library in (OPENBLAS, OPENBLAS_64, BLIS, *REFERENCE):
            self.need(library)

    def start(self, way, command, stdin="", traced=False, **variables):
        ahead = GPUBLAS if way == LINK else ()
        words = [word.path(*ahead) if isinstance(word, Caller) else word for word in command]
        variables = DEFAULTS | {"XDG_CACHE_HOME": self.home / "cache"} | variables
        if way == RUN:
            words = [COMMAND, "run", "--", *words]
        elif way == PRELOAD:
            variables |= preloading(LIBRARY)
        elif way == SONAME:
            folders = [str(OUR_BLAS.parent), variables["LD_LIBRARY_PATH"]]
            variables["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))
        self.trace.write_text("")
        if traced:
            variables["GPUBLAS_LOG_TRACE"] = self.trace
        self.assertFalse(self.has_hung, "not tried, since an earlier run hung")
        self.has_hung = True
        result = subprocess.run(
            words,
            env=self.environment(variables),
            cwd=self.home,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
            check=False,
        )
        self.has_hung = False
        return Outcome(result.returncode, result.stdout, result.stderr)

    def succeed(self, way, command, *arguments, **options):
        outcome = self.start(way, command, *arguments, **options)
        self.assertEqual(outcome.status, 0, outcome.stdout[-1000:] + outcome.stderr[-2000:])
        return outcome

    def assert_same_lines(self, got, expected, what):
        """Unlike assertEqual, this stays quick and short over thousands of lines."""
        pairs = enumerate(zip_longest(got, expected), 1)
        differences = [f"{i}: {a}\n  expected: {b}" for i, (a, b) in pairs if a != b]
        if differences:
            self.fail("\n".join([f"{len(differences)} lines of {what} differ", *differences[:5]]))

    def assert_same(self, got, expected):
        self.assertEqual(got.status, expected.status, got.stdout[-500:] + got.stderr[-2000:])
        self.assert_same_lines(got.stdout.splitlines(), expected.stdout.splitlines(), "stdout")
        self.assert_same_lines(got.stderr.splitlines(), expected.stderr.splitlines(), "stderr")

    def compare(self, command, ways, stdin="", traces=(False, True), **variables):
        """Demands the same output and status, and returns them."""
        expected = self.succeed(WITHOUT, command, stdin, **variables)
        for way in ways:
            for traced in traces:
                with self.subTest(way=way, traced=traced):
                    got = self.start(way, command, stdin, traced, **variables)
                    self.assert_same(got, expected)
        return expected

    def compare_products(self, command, ways, offloading=None, **variables):
        """For programs/product.c: the same on the host, and with its product and solve forced onto
        the mock. By the ways that are `offloading`, all by default, each must get there."""
        expected = self.compare(command, ways, traces=[False], **variables)
        self.assertIn("product", expected.stdout)
        for way in ways:
            with self.subTest(way=way, forced=True):
                got = self.start(way, command, traced=True, **PRODUCT_ON_MOCK, **variables)
                self.assert_same(got, expected)
                if offloading is None or way in offloading:
                    self.assert_products_offloaded(got)
        return expected

    def assert_products_offloaded(self, outcome):
        self.assertEqual(self.routes("dgemm"), ["mock"] * outcome.stdout.count("product"))
        self.assertEqual(self.routes("dgesv"), ["mock"] * outcome.stdout.count("solution"))

    def values_after(self, way, command, calls, **variables):
        """The driver's outcome, and for each call the numbers in its arguments and its result."""
        file = self.home / "values"
        outcome = self.succeed(way, command, script(calls), True, VALUES=file, **variables)
        numbers, start, values = numpy.fromfile(file), 0, []
        for call in calls:
            values.append({})
            for i, name in enumerate([*(p.name for p in call.symbol.parameters), "result"]):
                end = start + 1 + int(numbers[start])
                values[-1][name if name not in values[-1] else i] = numbers[start + 1 : end]
                start = end
        if way == WITHOUT:
            self.find_spectra(command, calls, **variables)
        return outcome, values

    def find_spectra(self, command, calls, **variables):
        """The gap around a subset's first or last eigenvalue depends on those that it leaves out.
        The driver's data depend on the calls before, so all are repeated."""
        by_index = [call.having({"range"}) and call.values["range"] == "I" for call in calls]
        if any(by_index):
            whole = [
                call.but(range="A") if wanted else call for call, wanted in zip(calls, by_index)
            ]
            _, values = self.values_after(WITHOUT, command, whole, **variables)
            for call, results in compress(zip(calls, values), by_index):
                call.spectrum = results["w"][: call.values["n"]]

    def assert_close(self, calls, got, expected):
        wrong = []
        for call, ours, theirs in zip(calls, got, expected):
            tolerance = 500 * numpy.finfo("f" if call.symbol.routine.type in "sc" else "d").eps
            ours, theirs = specified(call, ours), specified(call, theirs)
            for name, values in theirs.items():
                if name not in WORKSPACES and ours[name].tobytes() != values.tobytes():
                    error = abs(ours[name] - values).max() / max(abs(values).max(), 1)
                    if not error <= tolerance:
                        wrong.append(f"{call}\n  {name} is off by {error:.2g}")
        if wrong:
            self.fail("\n".join([f"{len(wrong)} results are wrong", *wrong[:5]]))

    def compare_on_mock(self, command, ways, calls, offloaded=True, **variables):
        """For the driver, forced onto the mock: the same reports, and the same values to rounding.
        If `offloaded`, every call must get there."""
        expected, their_values = self.values_after(WITHOUT, command, calls, **variables)
        for way in ways:
            with self.subTest(way=way, forced=True):
                got, our_values = self.values_after(way, command, calls, **MOCK, **variables)
                self.assert_same(got, expected)
                self.assert_close(calls, our_values, their_values)
                if offloaded:
                    self.assert_calls_offloaded(calls)
        return expected

    def assert_calls_offloaded(self, calls):
        routes = [f"{record['routine']} on {record['route']}" for record in self.calls()]
        expected = [f"{call.symbol.routine.name} on mock" for call in calls]
        self.assert_same_lines(routes, expected, "the trace")
