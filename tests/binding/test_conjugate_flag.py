"""OpenBLAS's fourth transpose flag is offloaded where the program's library accepts it."""

import calls
from building import OPENBLAS, REFERENCE, driver, exported, program
from comparing import ANY_NAME, EVERY_WAY, RUN, SONAME, WITHOUT, Comparison, search_path
from harness import MOCK, SYSTEM_LIBDIR, main
from routines import symbols

STEMS = {"gemm", "trmm", "trsm", "gemv", "gbmv", "trmv", "tbmv", "tpmv", "trsv", "tbsv", "tpsv"}
SYMBOLS = [symbol for symbol in symbols("plain") if symbol.routine.name[1:] in STEMS]
CALLS = calls.conjugating(calls.valid(SYMBOLS, each=6))


def over(*libraries):
    return [program(*driver(SYMBOLS), "own_xerbla.c", "own_cblas_xerbla.c", *libraries)]


class ConjugateFlag(Comparison):
    def test_it_is_offloaded_over_openblas(self):
        outcome = self.compare_on_mock(over(OPENBLAS), ANY_NAME, CALLS)
        self.assertNotIn("xerbla", outcome.stdout)
        blas = SYSTEM_LIBDIR / "openblas-pthread" / "libblas.so.3"
        self.compare_on_mock(over(blas), [SONAME], CALLS, **search_path(blas))

    def test_it_is_an_error_over_the_reference(self):
        outcome = self.compare_on_mock(over(*REFERENCE), EVERY_WAY, CALLS, offloaded=False)
        self.assertEqual([x for x in outcome.stdout.splitlines() if "xerbla" not in x], [])
        self.assertNotIn("mock", self.routes())

    def test_other_routines_take_it_as_openblas_does(self):
        every = exported(symbols("plain"), OPENBLAS)
        command = [program(*driver(every), "own_xerbla.c", OPENBLAS)]
        self.compare_on_mock(command, [RUN], calls.conjugating(calls.valid(every)), offloaded=False)

    def test_the_host_finishes_when_the_device_fails_midway(self):
        level_3 = [s for s in SYMBOLS if s.routine.group == "3" and s.routine.type == "z"]
        command, settings = over(OPENBLAS), MOCK | {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M"}
        for call in calls.conjugating(calls.valid(level_3, largest=450)):
            _, expected = self.values_after(WITHOUT, command, [call])
            for failure in ({"MOCK_FAIL_AT": 3}, {"MOCK_FAIL_DOWN": 2}):
                with self.subTest(call=str(call), **failure):
                    outcome, got = self.values_after(RUN, command, [call], **settings, **failure)
                    self.assert_close([call], got, expected)
                    self.assertEqual(outcome.stderr.count("warning"), 1, outcome.stderr)


if __name__ == "__main__":
    main()
