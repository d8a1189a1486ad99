"""Every routine accepts, reports and computes what the program's own library does."""

import calls
from building import (
    OPENBLAS,
    OPENBLAS_64,
    OUR_BLAS,
    REFERENCE,
    REFERENCE_LAPACK,
    driver,
    exported,
    exports,
    program,
)
from comparing import ANY_NAME, EVERY_WAY, RUN, SONAME, Comparison, search_path
from harness import LIBRARY, SYSTEM_LIBDIR, Case, main
from routines import EVERY_SYMBOL, symbols

OWN_HANDLERS = ("own_xerbla.c", "own_cblas_xerbla.c")


class Table(Case):
    def test_it_has_every_routine_that_gpublas_exports(self):
        names = {n for n in exports(LIBRARY, OUR_BLAS) if not n.startswith(("gpublas_", "__"))}
        variables = {"RowMajorStrg", "CBLAS_CallFromC"}
        self.assertEqual(names - {symbol.name for symbol in EVERY_SYMBOL}, variables)


class Host:
    """The tests of one library, which a subclass names."""

    libraries = ()
    naming = "plain"
    ways = EVERY_WAY
    left_out = ()

    def setUp(self):
        super().setUp()
        self.symbols = exported(symbols(self.naming), *self.libraries)
        self.symbols = [symbol for symbol in self.symbols if symbol.name not in self.left_out]
        self.valid = calls.valid(self.symbols)
        self.path = search_path(*self.libraries)

    def program(self, *sources):
        return [program(*driver(self.symbols), *sources, *self.libraries)]

    def test_small_calls_with_the_programs_handlers(self):
        valid = calls.valid(self.symbols, each=3)
        script = calls.script([*valid, *calls.borderline(self.valid), *calls.invalid(self.valid)])
        outcome = self.compare(self.program(*OWN_HANDLERS), self.ways, script, **self.path)
        self.assertIn("xerbla 'DGEMM", outcome.stdout)

    def test_bad_arguments_with_the_librarys_handlers(self):
        # OpenBLAS's handler reads past the end of the name that xerbla_array gives it.
        direct = [call for call in self.valid if call.symbol.routine.name == "xerbla"]
        script = calls.script([*direct, *list(calls.invalid(self.valid))[::61]])
        for handlers in ([], OWN_HANDLERS[:1]):
            with self.subTest(handlers=handlers):
                command = self.program("in_child.c", *handlers)
                self.compare(command, self.ways, script, traces=[False], **self.path)

    def test_large_calls_that_stay_on_the_host(self):
        script = calls.script(calls.large(self.symbols))
        self.compare(self.program(*OWN_HANDLERS), [RUN], script, **self.path)
        self.assertEqual(set(self.routes()), {"host"})

    def test_valid_calls_are_offloaded(self):
        command = self.program(*OWN_HANDLERS)
        everything = calls.with_work(self.valid)
        self.compare_on_mock(command, ANY_NAME, everything, **self.path)
        if SONAME in self.ways:
            blas = [call for call in everything if call.symbol.routine.group != "solvers"]
            self.compare_on_mock(command, [SONAME], blas, **self.path)

    def test_calls_are_offloaded_after_a_handler_has_left_by_longjmp(self):
        valid = [call for call in self.valid if call.symbol.name in ("dgemm_", "dgesv_")]
        bad = [call.but(n=-1) for call in valid]
        command = self.program("own_xerbla.c", "-DLONGJMP")
        self.compare_on_mock(command, [RUN], bad + valid, False, **self.path)
        self.assertEqual(self.routes()[-2:], ["mock", "mock"])

    def test_empty_matrices_and_bad_arguments_agree_when_offload_is_forced(self):
        with_matrices = [call for call in self.valid if call.having({"lda"})]
        corners = [*calls.empty(with_matrices), *calls.invalid(with_matrices)]
        self.compare_on_mock(self.program(*OWN_HANDLERS), [RUN], corners, False, **self.path)


class Openblas(Host, Comparison):
    libraries = tuple(
        SYSTEM_LIBDIR / "openblas-pthread" / name for name in ("libblas.so.3", "liblapack.so.3")
    )


class OpenblasByItsOwnName(Host, Comparison):
    libraries = (OPENBLAS,)
    ways = ANY_NAME


class Openblas64(Host, Comparison):
    libraries = (OPENBLAS_64,)
    naming = "plain, 64-bit"
    ways = ANY_NAME


class Blis(Host, Comparison):
    libraries = (SYSTEM_LIBDIR / "blis-openmp" / "libblas.so.3", REFERENCE_LAPACK)
    # It takes the length by value, unlike the reference's.
    left_out = ("xerbla_array_",)


class Reference(Host, Comparison):
    libraries = REFERENCE


if __name__ == "__main__":
    main()
