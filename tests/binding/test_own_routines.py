"""Routines that have BLAS's names but are not a standard BLAS's are left alone."""

import sys

import calls
from building import OPENBLAS, driver, generated, library, module, openblas_under, program, stubs
from comparing import RUN, UNMODIFIED, Comparison, calling, loading
from harness import MOCK, main
from routines import EVERY_SYMBOL, ROUTINES, symbols

NAMES = sorted(routine.name for routine in ROUTINES)
# Every routine and spelling, in two halves of which neither is a complete BLAS or LAPACK.
HALVES = [[s for s in EVERY_SYMBOL if s.routine.name in NAMES[start::2]] for start in (0, 1)]
STANDARD = module("product.c", "-DSOLVE", OPENBLAS)

BESIDE_NUMPY = """
import ctypes, sys
for step in sys.argv[1:]:
    if step == "numpy":
        import numpy
        a = numpy.array([[4.0, 2], [2, 5]])
        print(numpy.linalg.cholesky(a), numpy.linalg.solve(a, [6, 7]), a @ a[::-1], flush=True)
    else:
        ctypes.CDLL(step).work()
"""


class OwnRoutines(Comparison):
    def compare_stubs(self, command, its_symbols, **options):
        valid = calls.valid(its_symbols)
        outcome = self.compare(command, UNMODIFIED, calls.script(valid), [True], **MOCK, **options)
        self.assertEqual(outcome.stdout.count("the stub"), len(valid))

    def test_routines_in_a_library_of_their_own(self):
        for half in HALVES:
            self.compare_stubs([program(*driver(half), library(stubs(half)))], half)
            self.assertEqual(self.routes(), [])

    def test_routines_inside_a_module_that_is_loaded_after_a_standard_blas(self):
        for half, mode in zip(HALVES, ("now", "lazy")):
            own = module(*driver(half), stubs(half))
            self.compare_stubs(loading("now", STANDARD, *calling(own, mode=mode)), half)

    def test_routines_that_come_before_those_of_a_standard_blas(self):
        half = HALVES[1]
        self.compare_stubs([program(*driver(half), library(stubs(half)), OPENBLAS)], half)

    def test_a_blas_that_lacks_one_routine(self):
        blas, most = openblas_under(["plain"], lacking="tbsv")
        script = calls.script(calls.valid([s for s in most if s.routine.group != "solvers"]))
        self.compare([program(*driver(most), blas)], UNMODIFIED, script, **MOCK)
        self.assertEqual(self.routes(), [])

    def test_bare_names_that_are_other_functions_in_a_standard_blas(self):
        bare = [s for s in symbols("bare", "capitals") if "xerbla" not in s.routine.name]
        blas, _ = openblas_under(["plain"], stubs(bare))
        self.compare_stubs([program(*driver(bare), blas)], bare)

    def test_a_complete_blas_that_computes_nothing(self):
        every = [s for s in symbols("plain") if s.routine.group != "solvers"]
        self.compare_stubs([program(*driver(every), library(stubs(every)))], every)

    def compare_complete(self, naming, **conventions):
        blas, its_symbols = openblas_under([naming], **conventions)
        command, valid = [program(*driver(its_symbols), blas)], calls.valid(its_symbols)
        self.compare(command, UNMODIFIED, calls.script(valid))
        self.compare_on_mock(command, [RUN], valid, offloaded=False)

    def test_a_complete_blas_whose_single_precision_is_double(self):
        self.compare_complete("plain", types="ddzz")

    def test_a_complete_blas_whose_double_precision_is_single(self):
        self.compare_complete("plain", types="sscc")

    def test_a_complete_blas_whose_integers_are_not_what_its_names_suggest(self):
        self.compare_complete("suffixed", integer="i")
        self.compare_complete("SciPy", integer="l")

    def test_private_solvers_beside_numpy(self):
        solvers = [s for s in symbols("plain") if s.routine.group == "solvers"]
        private = module(*driver(solvers), stubs(solvers))
        for steps in ([private, "numpy"], ["numpy", private]):
            self.compare_stubs([sys.executable, "-c", BESIDE_NUMPY, *steps], solvers)
            routes = [self.routes(routine) for routine in ("dpotrf", "dgesv")]
            self.assertEqual(routes, [["mock"], ["mock"]])

    def test_variables_that_are_named_like_bare_routines(self):
        names = [symbol.name for symbol in symbols("bare", "capitals")]
        variables = library(generated(*(f"int {name} = {i};" for i, name in enumerate(names))))
        user = generated(
            "#include <stdio.h>",
            *(f"extern int {name};" for name in names),
            "int work(void) {",
            *(f'printf("{name} %d\\n", ++{name});' for name in names),
            "return 0; }",
        )
        self.compare([program(user, variables)], UNMODIFIED)
        self.compare(loading("now", STANDARD, *calling(module(user, variables))), UNMODIFIED)


if __name__ == "__main__":
    main()
