"""A program that is linked to gpublas alone has no library whose behaviour it could keep."""

import calls
from building import OPENBLAS, REFERENCE_LAPACK, driver, program
from comparing import LINK, Comparison
from harness import main
from routines import symbols


class BadArguments(Comparison):
    def setUp(self):
        super().setUp()
        checked = [s for s in symbols("plain") if s.routine.group in ("2", "3", "solvers")]
        self.driver = driver(checked)
        self.calls_made = [call.but(n=-1) for call in calls.valid(checked)]
        self.script = calls.script(self.calls_made)

    def test_each_costs_one_line_on_standard_error(self):
        outcome = self.succeed(LINK, [program(*self.driver)], self.script)
        lines = outcome.stderr.splitlines()
        self.assertEqual(len(lines), len(self.calls_made))
        for line, call in zip(lines, self.calls_made):
            self.assertRegex(line, f"{call.symbol.routine.name.upper()}: .* has an illegal value")

    def test_each_goes_to_the_programs_handler(self):
        outcome = self.succeed(LINK, [program(*self.driver, "own_xerbla.c")], self.script)
        self.assertEqual(outcome.stdout.count("xerbla"), len(self.calls_made))
        self.assertEqual(outcome.stderr, "")


class WorkspaceQueries(Comparison):
    def test_64_bit_names_over_a_32_bit_host_never_ask_for_too_little(self):
        wide = [s for s in symbols("suffixed", "NumPy") if "lwork" in s.routine.arguments]
        wide = [s for s in wide if not s.routine.is_spectral]
        # Past a float's integers, where a block of columns wraps, and where n itself does.
        orders = [2**24 + 1, 2**25 + 1, 2**26 + 1, 2**31 - 1, 2**31 + 1, 2**32 + 1, 2**40 + 1]
        queries = [
            call.but(lwork=-1, **dict.fromkeys(("m", "n", "k", "lda", "ldb", "ldc"), n), batch=1)
            for call in calls.valid(wide)
            for n in orders
        ]
        # A batch's query leaves its infos alone, as MKL's does.
        queries = [q.but(info=0) if q.having({"batch"}) else q for q in queries]
        for host in (OPENBLAS, REFERENCE_LAPACK):
            command = [program(*driver(wide))]
            _, answers = self.values_after(LINK, command, queries, GPUBLAS_HOST_LAPACK=host)
            wrong = [
                f"{query.symbol.name}, n = {query.values['n']}: {answer['work'][0]}"
                for query, answer in zip(queries, answers)
                if answer["info"][0] != 0 or not 1 <= answer["work"][0] / query.values["n"] <= 1024
            ]
            self.assertEqual(wrong, [], host)


if __name__ == "__main__":
    main()
