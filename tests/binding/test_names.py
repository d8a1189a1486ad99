"""Bare and affixed names reach the library that has them, or else the host."""

import calls
from building import OPENBLAS, driver, exported, openblas_under, program
from comparing import ANY_NAME, LINK, WITHOUT, Comparison
from harness import LIBRARY, MOCK, main
from routines import renamed, symbols


class Names(Comparison):
    def compare_library(self, *namings):
        blas, its_symbols = openblas_under(namings)
        valid = calls.valid(its_symbols)
        command = [program(*driver(its_symbols), "own_xerbla.c", blas)]
        corners = [*calls.borderline(valid), *calls.invalid(valid)][::3]
        self.compare(command, ANY_NAME, calls.script(valid + corners))
        self.compare_on_mock(command, ANY_NAME, calls.with_work(valid))

    def test_a_library_with_bare_names_too_as_mkl_has(self):
        self.compare_library("plain", "bare", "capitals")

    def test_a_library_with_suffixes_for_64_bit_integers(self):
        self.compare_library("suffixed", "reference's suffix")

    def test_numpys_library(self):
        self.compare_library("NumPy")

    def test_scipys_library(self):
        self.compare_library("SciPy")

    def test_bare_names_link_and_run_with_no_other_blas(self):
        plain = [s for s in exported(symbols("plain"), OPENBLAS) if s.name == f"{s.routine.name}_"]
        plain = [symbol for symbol in plain if symbol.routine.group != "helpers"]
        reference = [program(*driver(plain), OPENBLAS)]
        _, expected = self.values_after(WITHOUT, reference, calls.valid(plain))
        for naming in ("bare", "capitals"):
            bare = [renamed(naming, symbol) for symbol in plain]
            self.assertEqual([s.name for s in bare if not exported([s], LIBRARY)], [])
            command, valid = [program(*driver(bare))], calls.valid(bare)
            for settings in ({}, MOCK):
                with self.subTest(naming=naming, forced=bool(settings)):
                    _, got = self.values_after(LINK, command, valid, **settings)
                    self.assert_close(valid, got, expected)
            self.assert_calls_offloaded(valid)


if __name__ == "__main__":
    main()
