"""LAPACKE's names accept, refuse and compute what a library's own LAPACKE does."""

import math
import os
from pathlib import Path

import calls
import numpy
from building import REFERENCE, REFERENCE_LAPACK, driver, program
from comparing import ANY_NAME, LINK, RUN, WITHOUT, Comparison, search_path
from harness import MOCK, SYSTEM_LIBDIR, main
from routines import FLAGS, LENGTHS, WORKSPACES, lapacke_symbols
from spectral import specified

LAPACKE = SYSTEM_LIBDIR / "liblapacke.so.3"
LAPACKE_64 = SYSTEM_LIBDIR / "liblapacke64.so.3"
ONLY_OUTPUTS = {"geqrf": "tau", "gelqf": "tau", "geqrt": "t"}
NO_WORKSPACE_IF_EMPTY = ("getri", "gelqf", "unmlq")
WITH_INFO = ("getrf", "gesv", "getri", "potrf", "posv", "potri", "trtrs", "trtri", "gels")


def stem_of(call):
    return call.symbol.routine.name[1:]


def parts_of(call):
    return 2 if call.symbol.routine.type in "cz" else 1


def is_miscopied(call):
    """Release 3.11 of the reference transposes the wrong part of these routines' arrays."""
    return call.values["order"] == "R" and stem_of(call) in ("gemqrt", "unmlq")


def valid(symbols, each=1, largest=5):
    """Where the reference miscopies, the calls are of a kind that this does not affect."""
    return [
        call.but(k=1, m=call.values["n"]) if is_miscopied(call) else call
        for call in calls.valid(symbols, each, largest)
    ]


def invalid(valid_calls):
    """With one argument wrong. After an error the reference fills some row-major outputs with junk.
    It also wants room in a row-major vt that it does not use."""
    for call in valid_calls:
        if call.symbol.routine.is_spectral and call.values["order"] == "R":
            yield from (call.but(**{name: 1}) for name in call.having({"lda", "ldb"}))
        elif call.values["order"] == "C" or stem_of(call) not in ("geqrt", "gemqrt", "unmlq"):
            for bad in calls.invalid([call]):
                if sum(bad.values[name] != value for name, value in call.values.items()) == 1:
                    yield bad


def with_nan(valid_calls):
    """In the first element of each input in turn, and in a's two neighbours of that too."""
    for call in (call for call in valid_calls if call.symbol.interface == "lapacke"):
        for name in call.having({"a", "lu", "b", "c", "t", "tau", "pd"}):
            if ONLY_OUTPUTS.get(stem_of(call)) != name:
                numbers = [1] * (call.room**2 * parts_of(call))
                lda = call.values["lda"] * parts_of(call)
                for place in (0, parts_of(call), lda) if name == "a" else (0,):
                    numbers[place] = math.nan
                yield call.but(**{name: numbers})
        yield from (call.but(anorm=math.nan) for _ in call.having({"anorm"}))


def with_nan_unread(valid_calls):
    """Between the lines of each matrix, in the other triangle, and on a unit diagonal."""
    for call in valid_calls:
        if call.symbol.interface == "lapacke" and call.having({"uplo"}):
            n, lda = call.values["n"], call.values["lda"]
            lines = numpy.tril(numpy.full((n, n), 0.125), -1)
            lines[numpy.triu_indices(n)] = math.nan
            if not (call.having({"diag"}) and call.values["diag"] == "U"):
                numpy.fill_diagonal(lines, 4 + numpy.arange(n))
            is_lower = (call.values["uplo"] == "L") == (call.values["order"] == "R")
            a = numpy.full((n, lda, parts_of(call)), math.nan)
            a[:, :n, 0] = lines if is_lower else lines.T
            a[:, :n, 1:] = 0
            yield call.but(a=a.ravel().tolist())


def singular(valid_calls):
    """With a diagonal matrix whose second element is 0."""
    for call in (call for call in valid_calls if stem_of(call) in WITH_INFO):
        numbers = [0] * (call.room**2 * parts_of(call))
        for i in (0, *range(2, call.room - 3)):
            numbers[i * (call.values["lda"] + 1) * parts_of(call)] = 4
        yield call.but(a=numbers, lu=numbers, diag="N")


def empty(valid_calls):
    """With a size of 0, and no more reflectors than that."""
    for call in valid_calls:
        has_reflectors = call.having({"k"}) and call.having({"tau", "t"})
        # The reference's gelsd needs a right-hand side.
        sizes = call.having({"m", "n"} if stem_of(call) == "gelsd" else {"m", "n", "k"})
        for size in [] if is_miscopied(call) else sizes:
            yield call.but(**{size: 0}, **({"k": 0} if has_reflectors and size != "k" else {}))


def queries(valid_calls):
    return [call.but(**{name: -1}) for call in valid_calls for name in call.having(LENGTHS)]


def infos(values):
    return [int(each["result"][0]) for each in values]


def clear_what_is_unspecified(call, values):
    """NaN becomes a number, to be compared. A LAPACKE may leave junk around geqrt's triangles."""
    for name, numbers in values.items():
        values[name] = numpy.nan_to_num(numbers, nan=-7)
    if stem_of(call) == "geqrt":
        ldt, nb = call.values["ldt"], call.values["nb"]
        count = min(call.values["m"], call.values["n"])
        rows, columns = (ldt, 1) if call.values["order"] == "R" else (1, ldt)
        places = [i * rows + j * columns for j in range(count) for i in range(j % max(nb, 1) + 1)]
        values["t"] = values["t"].reshape(-1, parts_of(call))[places].ravel()


class Lapacke(Comparison):
    library = LAPACKE
    suffix, integer = "", "i"
    path = search_path()

    def setUp(self):
        super().setUp()
        self.need(self.library)
        self.symbols = lapacke_symbols(self.suffix, self.integer)
        self.valid = valid(self.symbols)
        self.command = [program(*driver(self.symbols), "own_xerbla.c", self.library)]

    def results(self, way, command, some_calls, **variables):
        outcome, values = self.values_after(way, command, some_calls, **self.path, **variables)
        for call, each in zip(some_calls, values):
            clear_what_is_unspecified(call, each)
        return outcome, values


class OverLibrary:
    """The tests of a program that has a LAPACKE, which a subclass names."""

    def compare_forced(self, some_calls, route, ways=(RUN,), **variables):
        """The same reports and values, and one line of trace for each call, if there is a route."""
        expected, theirs = self.results(WITHOUT, self.command, some_calls, **variables)
        # Not the BLAS beneath, whose treatment of NaN is the host's own.
        forced = {f"GPUBLAS_{c.symbol.routine.name.upper()}_OFFLOAD": "always" for c in some_calls}
        for way in ways:
            with self.subTest(way=way):
                got, ours = self.results(way, self.command, some_calls, **forced, **variables)
                self.assert_close(some_calls, ours, theirs)
                self.assert_same(got, expected)
                self.assert_same_lines(
                    [f"{record['routine']} on {record['route']}" for record in self.calls()],
                    [f"{call.symbol.routine.name} on {route}" for call in some_calls if route],
                    "the trace",
                )
        return infos(theirs)

    def test_valid_calls_are_offloaded(self):
        self.assertEqual(set(self.compare_forced(valid(self.symbols, 4), "mock", ANY_NAME)), {0})

    def test_calls_that_stay_on_the_host_keep_their_bits(self):
        large = valid([s for s in self.symbols if s.routine.type == "d"], largest=calls.LARGE)
        some_calls = self.valid + large
        _, theirs = self.results(WITHOUT, self.command, some_calls)
        for way in ANY_NAME:
            with self.subTest(way=way):
                _, ours = self.results(way, self.command, some_calls)
                for call, *both in zip(some_calls, ours, theirs):
                    got, expected = (specified(call, values) for values in both)
                    for name in expected.keys() - WORKSPACES:
                        self.assertEqual(got[name].tobytes(), expected[name].tobytes(), str(call))
                self.assertEqual(self.routes(), ["host"] * len(some_calls))

    def test_empty_matrices(self):
        some_calls = list(empty(self.valid))
        expected, theirs = self.results(WITHOUT, self.command, some_calls)
        got, ours = self.results(RUN, self.command, some_calls, **MOCK)
        self.assert_close(some_calls, ours, theirs)
        self.assert_same(got, expected)

    def test_workspace_queries_get_the_librarys_answer(self):
        script = calls.script(queries(self.valid))
        self.compare(self.command, ANY_NAME, script, **MOCK, **self.path)
        self.assertEqual(self.calls(), [])

    def test_bad_layouts_and_arguments_get_the_librarys_report(self):
        script = calls.script(invalid(self.valid))
        self.compare(self.command, ANY_NAME, script, **MOCK, **self.path)

    def test_nan_is_refused_as_the_library_refuses_it(self):
        some_calls = [call for call in with_nan(self.valid) if call.values["anorm"] >= 0]
        self.assertLess(max(self.compare_forced(some_calls, "host")), 0)

    def test_nan_is_computed_with_when_the_librarys_check_is_off(self):
        some_calls = [call for call in with_nan(self.valid) if stem_of(call) in ("getrs", "geqrf")]
        self.assertEqual(set(self.compare_forced(some_calls, "host", LAPACKE_NANCHECK=0)), {0})

    def test_nan_that_is_not_read_does_not_matter(self):
        self.assertEqual(set(self.compare_forced(list(with_nan_unread(self.valid)), "mock")), {0})

    def test_singular_matrices_give_the_same_info(self):
        self.assertEqual(set(self.compare_forced(list(singular(self.valid)), "mock")), {2})


class OverOpenblas(OverLibrary, Lapacke):
    """Debian's LAPACKE is a library of its own, over whichever LAPACK is chosen."""


class OverReference(OverLibrary, Lapacke):
    path = search_path(*REFERENCE)

    def test_flags_in_lower_case(self):
        """OpenBLAS's trtrs refuses them."""
        lowered = [
            call.but(**{flag: call.values[flag].lower() for flag in FLAGS - {"order"}})
            for call in self.valid
        ]
        self.compare_forced(lowered, "mock")


class OverOpenblas64(OverLibrary, Lapacke):
    library = LAPACKE_64
    integer = "l"


class OverNamed(OverLibrary, Lapacke):
    """For a library that Debian lacks, such as MKL, and the suffix of its 64-bit names if any."""

    library = Path(os.environ.get("TEST_LAPACKE_LIBRARY", "TEST_LAPACKE_LIBRARY"))
    suffix = os.environ.get("TEST_LAPACKE_SUFFIX", "")
    integer = "l" if suffix else "i"
    path = search_path(library)


class Alone(Lapacke):
    """The tests of a program that links only gpublas, against one that has Debian's LAPACKE."""

    own_suffix = ""
    # OpenBLAS's getrs reports a bad argument, but gives an info of 0.
    path = search_path(*REFERENCE)

    def both_routes(self, choose, **variables):
        """Yields the calls that `choose` makes of valid ones, our values, and the library's."""
        own_symbols = lapacke_symbols(self.own_suffix, "l" if self.own_suffix else "i")
        command = [program(*driver(own_symbols), "own_xerbla.c")]
        _, theirs = self.results(WITHOUT, self.command, list(choose(self.symbols)))
        some_calls = list(choose(own_symbols))
        for route, settings in (("host", variables), ("mock", MOCK | variables)):
            yield route, some_calls, self.results(LINK, command, some_calls, **settings)[1], theirs

    def compare_values(self, choose):
        for route, some_calls, ours, theirs in self.both_routes(choose):
            with self.subTest(route=route):
                self.assert_close(some_calls, ours, theirs)
                self.assertEqual(self.routes(), [route] * len(some_calls))

    def compare_refusals(self, choose):
        for route, some_calls, ours, theirs in self.both_routes(choose):
            with self.subTest(route=route):
                got, expected = (
                    [f"{str(call)[:100]}: {info}" for call, info in zip(some_calls, infos(values))]
                    for values in (ours, theirs)
                )
                self.assert_same_lines(got, expected, "info")
                self.assert_close(some_calls, ours, theirs)

    def test_valid_calls(self):
        self.compare_values(lambda symbols: valid(symbols, 4))

    def test_row_major_calls_that_the_reference_miscopies(self):
        def choose(symbols, order):
            seeded = numpy.random.default_rng(1)
            for call in filter(is_miscopied, calls.valid(symbols, 4)):
                shape = (call.room, call.room, parts_of(call))
                arrays = {name: seeded.integers(-4, 5, shape) / 4 for name in "atc"}
                yield call.but(
                    order=order,
                    tau=[0.5] * call.room * parts_of(call),
                    **dict.fromkeys(["lda", "ldt", "ldc"], call.room),
                    **{
                        name: (array if order == "R" else array.swapaxes(0, 1)).ravel().tolist()
                        for name, array in arrays.items()
                    },
                )

        # Ours must give the transpose of what the reference gives for column-major ones.
        for route, some_calls, ours, theirs in self.both_routes(
            lambda symbols: choose(symbols, "C" if symbols is self.symbols else "R")
        ):
            expected = [
                {"c": values["c"].reshape(call.room, call.room, -1).swapaxes(0, 1).ravel()}
                for call, values in zip(some_calls, theirs)
            ]
            self.assert_close(some_calls, ours, expected)
            self.assertEqual(self.routes(), [route] * len(some_calls))

    def test_singular_matrices(self):
        self.compare_values(lambda symbols: singular(valid(symbols)))

    def test_nan_that_is_not_read(self):
        self.compare_values(lambda symbols: with_nan_unread(valid(symbols)))

    def test_empty_matrices(self):
        # Hosts differ on whether gesv factors without a right-hand side.
        for _, some_calls, ours, theirs in self.both_routes(
            lambda symbols: empty(valid(symbols)), GPUBLAS_HOST_LAPACK=REFERENCE_LAPACK
        ):
            for call, values in zip(some_calls, theirs):
                # For these the reference may ask for a workspace of 0, and then refuse it.
                if call.symbol.interface == "lapacke" and stem_of(call) in NO_WORKSPACE_IF_EMPTY:
                    values["result"][0] = 0
            self.assert_close(some_calls, ours, theirs)

    def test_nan_is_refused(self):
        self.compare_refusals(lambda symbols: with_nan(valid(symbols)))

    def test_bad_layouts_and_arguments(self):
        self.compare_refusals(lambda symbols: invalid(valid(symbols)))

    def test_workspace_queries(self):
        for _, some_calls, ours, theirs in self.both_routes(lambda each: queries(valid(each))):
            self.assert_close(some_calls, ours, theirs)
            self.assertEqual(*([each["work"][0] for each in values] for values in (ours, theirs)))


class AloneWithOpenblasSuffix(Alone):
    own_suffix = "64_"


class AloneWithReferenceSuffix(Alone):
    own_suffix = "_64"


if __name__ == "__main__":
    main()
