"""Solvers that are larger than their device's memory, or whose columns are longer than a slot.

The mock computes slowly, so most problems here pass a limit that is far below the least
memory_limit: that of MOCK_LARGEST."""

from concurrent.futures import ThreadPoolExecutor

from harness import main
from solver_harness import SolverCase

ELEMENT_BYTES = {"s": 4, "d": 8, "c": 8, "z": 16}
LEAST_LIMIT = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M"}
TALL_PROBLEMS = ("zgetrf LLN 262200 3 0", "zungqr LLN 262200 2 2", "zunmqr RLN 2 262200 1")


def each_solver(letter, n):
    """The flags change with the type, so that real and complex types each meet them all."""
    side, uplo, trans = ("L", "L", "N") if letter in "sc" else ("R", "U", "C")
    diag = "N" if letter in "sz" else "U"
    rows, columns = (n, 30) if side == "L" else (30, n)
    forms = (
        *(f"{stem} LLN {n + 9} {n} 0" for stem in ("getrf", "geqrf")),
        *(f"{stem} L{uplo}{trans} 0 {n} 3" for stem in ("getrs", "gesv", "potrs", "posv")),
        *(f"{stem} L{uplo}N 0 {n} 0" for stem in ("getri", "potrf", "potri")),
        f"orgqr LLN {n + 9} {n} {n - 20}",
        f"ormqr {side}L{trans} {rows} {columns} {n - 20}",
        f"trtrs L{uplo}{trans}{diag}1 0 {n} 3",
        *(f"{stem} L{uplo}N{diag}1 0 {n} 0" for stem in ("trtri", "lauum")),
        f"gelqf LLN {n} {n + 9} 0",
        f"orglq LLN {n} {n + 9} {n - 20}",
        f"geqrt LLN {n + 9} {n} 0",
        *(f"{stem} {side}L{trans} {rows} {columns} {n - 20}" for stem in ("ormlq", "gemqrt")),
        *(f"gels LL{trans} {shape} 3" for shape in (f"{n + 9} {n}", f"{n} {n + 9}")),
    )
    return [letter + (f"un{x[2:]}" if letter in "cz" and x[:2] == "or" else x) for x in forms]


def small_limit(problem):
    """Room for three blocks of 128 x 128, and not for a matrix of order 230."""
    return 50000 * ELEMENT_BYTES[problem.removeprefix("LAPACKE_")[0]]


class PastTheLimit(SolverCase):
    def solve_by_halves(self, *problems):
        for problem in problems:
            with self.subTest(problem):
                run = self.solve_on_device(problem, MOCK_LARGEST=small_limit(problem))
                self.assertLessEqual(run.counters["device_bytes"], small_limit(problem))

    def test_each_solver_and_type(self):
        for letter in "sdcz":
            self.solve_by_halves(*each_solver(letter, 230))

    def test_each_solver_by_rows(self):
        for letter in "sz":
            self.solve_by_halves(*(f"LAPACKE_{problem}" for problem in each_solver(letter, 230)))

    def test_a_condition_number_needs_the_whole_matrix(self):
        for problem in ("dgecon LLN 0 230 0", "cpocon LUN 0 230 0", "strcon LLN 0 230 0"):
            run = self.solve(problem, MOCK_LARGEST=small_limit(problem))
            self.assertEqual((run.call["route"], run.warnings), ("host", ""))
            self.assertIn("memory_limit", run.call["reason"])

    def test_lapack_has_all_of_a_least_squares_problem_that_it_would_scale(self):
        for problem in ("sgels LLN 240 230 2 huge", "zgels LLC 230 240 2 tiny"):
            with self.subTest(problem):
                run = self.solve(problem, MOCK_LARGEST=small_limit(problem))
                self.assertIn("would scale", run.call["reason"])
                self.assertEqual((run.call["route"], run.warnings), ("host", ""))
                self.assertEqual(run.digest, self.solve(problem, offload="never").digest)

    def test_other_shapes(self):
        self.solve_by_halves(
            "dgetrf LLN 40 1500 0",
            "zgeqrf LLN 40 1500 0",
            "zpotrs LUN 0 1 51000",
            "sgesv LLN 0 8 7000",
            "dorgqr LLN 240 230 20",
            "zunmqr LLC 40 1500 30",
            "dormqr RLN 300 240 100",
            "zgelqf LLN 1500 40 0",
            "cgeqrt LLN 40 1500 0",
            "dgels LLN 12 8 7000",
            "zgels LLC 12 8 7000",
            "dtrtrs LUT 0 8 7000",
        )

    def test_at_the_least_memory_limit(self):
        for problem in ("zgetri LLN 0 520 0", "zposv LUN 0 520 2", "zgeqrf LLN 3000 90 0"):
            with self.subTest(problem):
                run = self.solve_on_device(problem, **LEAST_LIMIT)
                self.assertLessEqual(run.counters["device_bytes"], 4 << 20)

    def test_singular_or_indefinite_in_either_half(self):
        for place in (5, 200):
            self.solve_by_halves(
                *(f"{routine} LLN 230 230 2 {place}" for routine in ("sgetrf", "dgesv", "sgetri")),
                *(f"{routine} LUN 0 230 2 {place}" for routine in ("spotrf", "cposv", "spotri")),
                f"dpotrf LLN 0 230 0 {place}",
                f"sgeqrf LLN 230 230 0 {place}",
                *(f"{routine} LUN 240 230 2 {place}" for routine in ("strtrs", "ctrtri", "dgels")),
            )

    def test_where_few_columns_fit_only_lu_has_work_for_the_device(self):
        self.solve_by_halves("sgetrf LLN 6300 40 0")
        for problem in ("sgetrf LLN 6300 32 0", "sgeqrf LLN 6300 9 0"):
            run = self.solve(problem, MOCK_LARGEST=small_limit(problem))
            self.assertEqual((run.call["route"], run.warnings), ("host", ""))
            self.assertIn("matrix fits the device", run.call["reason"])

    def test_a_column_longer_than_a_slot_is_committed_whole(self):
        for problem in TALL_PROBLEMS:
            with self.subTest(problem):
                last = self.solve_on_device(problem).counters["downloads"]
                self.solve_with_failure(problem, MOCK_FAIL_DOWN=last)


class Faults(SolverCase):
    def test_each_operation_in_turn(self):
        for problem, limit in (
            ("dgetrf LLN 40 40 0", 12000),
            ("cgetrs LLC 0 8 200", 12000),
            ("dgesv LLN 0 8 200", 12000),
            ("zgetri LLN 0 16 0", 8192),
            ("cpotrf LUN 0 40 0", 12000),
            ("dpotrs LLN 0 8 200", 12000),
            ("cposv LUN 0 8 200", 12000),
            ("zpotri LUN 0 16 0", 8192),
            ("cgeqrf LLN 64 24 0", 12000),
            ("dorgqr LLN 40 16 16", 12000),
            ("cunmqr RLC 8 40 16", 12000),
            ("dtrtrs LUT 0 8 200", 12000),
            ("ztrtri LLN 0 16 0", 8192),
            ("zlauum LUN 0 16 0", 8192),
            ("cgelqf LLN 24 64 0", 12000),
            ("dorglq LLN 16 40 16", 12000),
            ("cunmlq RLC 8 40 16", 12000),
            ("dgeqrt LLN 36 16 0", 12000),
            ("cgemqrt LLC 40 8 16", 12000),
            ("dgels LLN 64 16 2", 12000),
            ("cgels LLN 16 64 2", 12000),
        ):
            whole = self.solve_on_device(problem).counters
            self.assertGreater(whole["device_bytes"], limit)
            self.assertLessEqual(self.fail_each_operation(problem, MOCK_LARGEST=limit), 3)
            lost = {"MOCK_LARGEST": limit, "MOCK_FAIL_HOW": 2}
            self.assertEqual(self.fail_each_operation(problem, **lost), 0)

    def test_amid_the_blocks_of_an_inverse(self):
        for problem in (
            "sgetri LLN 0 230 0",
            "cpotri LUN 0 230 0",
            "spotri LLN 0 230 0",
            "strtri LLN 0 230 0",
            "clauum LUN 0 230 0",
        ):
            limit = {"MOCK_LARGEST": small_limit(problem)}
            for download in range(2, self.solve_on_device(problem, **limit).counters["downloads"]):
                with self.subTest(problem, download=download):
                    self.solve_with_failure(problem, MOCK_FAIL_DOWN=download, **limit)


class Shortage(SolverCase):
    """Another process has some of the memory, from the start or from part-way."""

    def test_less_memory_than_promised_means_smaller_parts(self):
        for problem in ("zgetrf LLN 5000 64 0", "zpotrf LUN 0 560 0", "zgeqrf LLN 5000 64 0"):
            with self.subTest(problem):
                self.assertGreater(self.solve_on_device(problem).counters["device_bytes"], 4.9e6)
                self.solve_on_device(problem, MOCK_MEMORY=4.9e6)

    def test_parts_shrink_when_some_memory_goes(self):
        limit = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "12M"}
        run = self.solve_on_device(
            "zgetrf LLN 16000 64 0", MOCK_MEMORY=6e6, MOCK_MEMORY_FROM=20, **limit
        )
        self.assertGreater(run.counters["device_bytes"], 6e6)
        self.assertLess(run.counters["held_bytes"], 6e6)

    def test_the_host_finishes_when_the_memory_goes(self):
        outcomes = set()
        for problem in each_solver("s", 230):
            limit = {"MOCK_LARGEST": small_limit(problem)}
            operations = self.solve_on_device(problem, **limit).counters["operations"]
            for operation in range(0, operations, operations // 5):
                with self.subTest(problem, operation=operation):
                    run = self.solve(problem, MOCK_MEMORY=0, MOCK_MEMORY_FROM=operation, **limit)
                    self.assertEqual(run.warnings.count("warning"), run.call["route"] == "host")
                    outcomes.add((run.call["route"], run.counters["primitives"] > 0))
        # A part that fits the memory that is already held needs no more.
        self.assertEqual(outcomes, {("host", False), ("host", True), ("mock", True)})


class Opencl(SolverCase):
    plugin = "opencl"

    def test_gesv_at_the_least_memory_limit(self):
        self.need_device(self.plugin)
        self.solve_on_device("dgesv LLN 0 800 3", **LEAST_LIMIT)


class Cuda(SolverCase):
    plugin = "cuda"

    def test_each_solver_past_the_limit_and_tall_ones(self):
        self.need_device(self.plugin)
        limit = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "8M"}
        large = (*each_solver("d", 2000), "cpotri LLN 0 1400 0", "zgeqrf LLN 1100 1100 0")
        with ThreadPoolExecutor(16) as pool:
            runs = [pool.submit(self.solve_on_device, problem, **limit) for problem in large]
            runs += [pool.submit(self.solve_on_device, problem) for problem in TALL_PROBLEMS]
        for problem, run in zip((*large, *TALL_PROBLEMS), runs):
            with self.subTest(problem):
                run.result()


if __name__ == "__main__":
    main()
