"""A mock device fails a solver at any point, and the host finishes it."""

from harness import main
from solver_harness import SolverCase

TRIANGULAR = ("potrf", "trtri", "lauum")


class FailureCase(SolverCase):
    def fail_between_chunks(self, *problems, chunks=2):
        """The mock rounds otherwise than the host, so results that are partly each one's have bits
        of their own."""
        for problem in problems:
            with self.subTest(problem):
                whole = self.solve_on_device(problem)
                pure = {whole.digest, self.solve(problem, offload="never").digest}
                last = whole.counters["downloads"]
                digests = {
                    self.solve_with_failure(problem, MOCK_FAIL_DOWN=download).digest
                    for download in range(last - chunks + 2, last + 1)
                }
                self.assertEqual(len(digests - pure), chunks - 1)

    def fail_last_chunk(self, *problems):
        """Nothing has been committed, so the result is the host's own."""
        for problem in problems:
            with self.subTest(problem):
                last = self.solve_on_device(problem).counters["downloads"]
                digest = self.solve_with_failure(problem, MOCK_FAIL_DOWN=last).digest
                self.assertEqual(digest, self.solve(problem, offload="never").digest)

    def fail_each_operation_of(self, *problems):
        for problem in problems:
            with self.subTest(problem):
                self.assertLessEqual(self.fail_each_operation(problem), 3)


class Everyday(FailureCase):
    def test_each_operation_in_turn(self):
        self.fail_each_operation_of(
            "dgetrf LLN 40 35 0",
            "zgetrs LLC 0 4 2",
            "cgesv LLN 0 4 2",
            "dgetri LLN 0 4 0",
            "zpotrf LUN 0 4 0",
            "spotrs LLN 0 4 2",
            "dposv LUN 0 4 2",
            "dposv LLN 0 4 2 3",
            "zpotri LLN 0 4 0",
            "zgeqrf LLN 5 4 0",
            "dorgqr LLN 5 4 3",
            "zunmqr RLC 5 4 3",
            "ztrtrs LUC 0 4 2",
            "dtrtri LLN 0 4 0",
            "clauum LUN 0 4 0",
            "zgelqf LLN 4 5 0",
            "cunglq LLN 4 5 3",
            "dormlq LLT 5 4 3",
            "zgeqrt LLN 5 4 0",
            "dgemqrt RLN 5 4 3",
            "dgels LLN 5 2 1",
            "dgecon LLN 0 4 0",
            "cpocon LUN 0 4 0",
            "ztrcon LLNUI 0 4 0",
        )

    def test_midway_on_either_queue(self):
        for problem in ("sgetrf LLN 1030 1030 0", "dpotrf LUN 0 1030 0"):
            operations = self.solve_on_device(problem).counters["operations"]
            for operation in range(operations // 5, operations - 10, operations // 5):
                with self.subTest(problem, operation=operation):
                    self.solve_with_failure(problem, MOCK_FAIL_AT=operation)

    def test_lu_between_chunks(self):
        self.fail_between_chunks("zgetrf LLN 540 560 0")
        self.fail_between_chunks("dgetrf LLN 9000 130 0", "zgesv LLN 0 541 2", chunks=3)

    def test_cholesky_between_chunks(self):
        for uplo in "LU":
            self.fail_between_chunks(
                f"zpotrf L{uplo}N 0 590 0",
                f"dpotrf L{uplo}N 0 771 0",
            )
        self.fail_between_chunks("zposv LUN 0 540 2", chunks=3)

    def test_an_inverse_is_committed_whole(self):
        self.fail_last_chunk("zgetri LLN 0 590 0", "dgetri LLN 0 770 0")
        for uplo in "LU":
            self.fail_last_chunk(f"zpotri L{uplo}N 0 591 0", f"dpotri L{uplo}N 0 770 0")

    def test_qr_between_chunks(self):
        self.fail_between_chunks("zgeqrf LLN 4000 80 0", "zungqr LLN 4000 90 20")
        self.fail_between_chunks("zgeqrf LLN 40 7000 0")
        self.fail_between_chunks("dgeqrf LLN 12000 100 0", "dorgqr LLN 12000 101 70", chunks=3)

    def test_right_hand_sides_between_chunks(self):
        self.fail_between_chunks(
            "dgetrs LLN 0 8 70000",
            "zgetrs LLC 0 8 35000",
            "dgesv LLN 0 8 70000",
            "zpotrs LUN 0 8 35000",
            "dposv LLN 0 8 70000",
            "dormqr LLT 8 70000 5",
            "dormqr RLN 70000 8 5",
            "zunmqr LLN 8 35000 5",
            "zunmqr RLC 35000 8 5",
        )

    def test_info_is_right_on_either_side_of_the_cut(self):
        self.fail_between_chunks(
            "zgetrf LLN 4000 90 0 10",
            "zgetrf LLN 4000 90 0 80",
            "zposv LLN 0 600 1 580",
            "zpotrf LUN 0 600 0 580",
        )

    def test_without_memory_the_host_does_it_all(self):
        for problem in ("dgesv LLN 0 300 3", "zpotri LUN 0 200 0", "zunmqr RLN 35000 8 5"):
            expected = self.solve(problem, offload="never").digest
            with self.subTest(problem):
                run = self.solve_with_failure(problem, MOCK_MEMORY=1e5)
                self.assertEqual(run.digest, expected)
                self.assertIn("memory", run.call["reason"])


class OtherCases(FailureCase):
    def test_each_operation_of_the_other_cases(self):
        self.fail_each_operation_of(
            "zgels LLC 5 3 2",
            "cgels LLN 3 5 2",
            "sgels LLT 3 5 2",
            "dgels LLN 5 3 2 2",
            "dtrtrs LLNU1 0 4 2",
            "strtrs LUN 0 4 2 3",
            "ztrtri LUNU1 0 4 0",
            "dtrtri LUN 0 4 0 3",
            "dlauum LLN 0 4 0",
            "sgeqrt LLN 45 40 0",
            "zgemqrt LLC 45 3 40",
        )

    def test_triangles_between_chunks(self):
        for uplo in "LU":
            self.fail_between_chunks(f"ztrtri L{uplo}N 0 590 0", f"dtrtri L{uplo}NU1 0 771 0")
        self.fail_between_chunks("dtrtrs LLN 0 8 70000", "ztrtrs LUCU1 0 8 35000")

    def test_lauum_between_chunks(self):
        self.fail_between_chunks("zlauum LLN 0 591 0", "zlauum LUN 0 591 0", "dlauum LUN 0 770 0")

    def test_lq_between_chunks(self):
        self.fail_between_chunks(
            "zgelqf LLN 80 4000 0",
            "zgelqf LLN 7000 40 0",
            "zunglq LLN 90 4000 20",
            "dormlq LLT 8 70000 5",
            "dormlq RLN 70000 8 5",
            "zunmlq LLN 8 35000 5",
            "zunmlq RLC 35000 8 5",
        )

    def test_compact_wy_between_chunks(self):
        self.fail_between_chunks(
            "zgeqrt LLN 4000 80 0",
            "zgeqrt LLN 40 7000 0",
            "dgemqrt LLT 8 70000 5",
            "zgemqrt RLN 35000 8 5",
        )

    def test_least_squares_between_chunks(self):
        for trans in "NC":
            self.fail_between_chunks(
                f"zgels LL{trans} 4000 80 2", f"zgels LL{trans} 80 4000 2", chunks=3
            )
            self.fail_between_chunks(f"zgels LL{trans} 8 5 35000", f"dgels LL{trans} 5 8 70000")
        self.fail_between_chunks("zgels LLN 4000 80 2 10", "zgels LLN 80 4000 2 75")


class Overlap(FailureCase):
    """Columns go up and come down while the device works."""

    PROBLEMS = (
        "sgetrf LLN 1100 1700 0",
        "sgesv LLN 0 1200 2",
        "sgetrf LLN 1100 1100 0 300",
        "spotrf LLN 0 1300 0",
        "sposv LUN 0 1300 2",
        "spotrf LLN 0 1300 0 1100",
        "spotrf LUN 0 1300 0 600",
        "sgeqrf LLN 1030 1200 0",
        "sgetri LLN 0 1030 0",
        "strtri LUN 0 1030 0",
        "strtri LLNU1 0 1031 0",
    )

    def test_the_order_of_the_queues_changes_nothing(self):
        for problem in self.PROBLEMS:
            with self.subTest(problem):
                ways = (
                    {"MOCK_POLLS": 0},
                    {"MOCK_EAGER": 1},
                    {"MOCK_SLOW_KERNELS": 1, "MOCK_NEWEST_FIRST": 1},
                )
                self.assertEqual(len({self.solve_on_device(problem, **w).digest for w in ways}), 1)

    def test_a_failure_of_each_download_and_throughout(self):
        for problem in self.PROBLEMS:
            counters = self.solve_on_device(problem).counters
            operations = counters["operations"]
            failures = [{"MOCK_FAIL_DOWN": i + 1} for i in range(counters["downloads"])] + [
                {"MOCK_FAIL_AT": operations * i // 7, "MOCK_FAIL_HOW": i % 3} for i in range(2, 7)
            ]
            for failure in failures:
                with self.subTest(problem, **failure):
                    self.solve_with_failure(problem, MOCK_POLLS=0, **failure)

    def test_choleskys_last_blocks_narrow_where_panels_are_slow(self):
        """The mock's update of order 700 claims 2.5 microseconds."""
        slow = {"MOCK_PANEL_NANOSECONDS": 1700, "MOCK_POLLS": 0}
        for problem in ("spotrf LLN 0 700 0", "sposv LUN 0 1700 2", "spotrf LLN 0 1700 0 1400"):
            with self.subTest(problem):
                run = self.solve_on_device(problem, **slow)
                self.assertNotEqual(run.digest, self.solve_on_device(problem).digest)
                self.assertEqual(
                    run.digest, self.solve_on_device(problem, MOCK_EAGER=1, **slow).digest
                )
                for download in range(run.counters["downloads"], 1, -3):
                    self.solve_with_failure(problem, MOCK_FAIL_DOWN=download, **slow)

    def test_no_timing_narrows_a_reproducible_choleskys_blocks(self):
        problem, fixed = "spotrf LLN 0 700 0", {"GPUBLAS_PRECISION_REPRODUCIBLE": "true"}
        slow = self.solve_on_device(problem, MOCK_PANEL_NANOSECONDS=1700, **fixed)
        self.assertEqual(slow.digest, self.solve_on_device(problem, **fixed).digest)

    def test_a_triangles_inverse_of_every_form(self):
        for problem in ("dtrtri LLN 0 1536 0", "ctrtri LUNU1 0 1025 0", "ztrtri LLN 0 1025 0"):
            self.solve_on_device(problem)
        for uplo in "LU":
            self.solve_on_device(f"LAPACKE_strtri L{uplo}N 0 1100 0")
            self.solve_on_device(f"strtri L{uplo}N 0 1100 0 {3 if uplo == 'L' else 1099}")

    def test_finished_columns_outlive_a_fault_in_later_work(self):
        for problem in (
            "sgetrf LLN 1100 1100 0",
            "spotrf LLN 0 1300 0",
            "sgeqrf LLN 1100 1100 0",
            "strtri LLN 0 1700 0",
            "strtri LUN 0 2048 0",
        ):
            last = self.solve_on_device(problem).counters["operations"]
            with self.subTest(problem):
                run = self.solve_with_failure(problem, MOCK_FAIL_AT=last * 9 // 10, MOCK_POLLS=0)
                self.assertNotEqual(run.digest, self.solve(problem, offload="never").digest)


class RowMajor(FailureCase):
    def test_each_operation_in_turn(self):
        problems = (
            "dgetrf LLN 40 35 0",
            "cgesv LLN 0 4 2",
            "zpotrf LUN 0 4 0",
            "dposv LLN 0 4 2 3",
            "zgeqrf LLN 5 4 0",
            "dorgqr LLN 5 4 3",
            "zunmqr RLC 5 4 3",
            "zgels LLN 5 3 2",
            "dtrcon LUNNI 0 4 0",
        )
        self.fail_each_operation_of(*(f"LAPACKE_{problem}" for problem in problems))

    def test_an_inverse_is_committed_whole(self):
        problems = ("zgetri LLN 0 590 0", "zpotri LLN 0 590 0", "zpotri LUN 0 590 0")
        self.fail_last_chunk(*(f"LAPACKE_{problem}" for problem in problems))

    def test_between_chunks(self):
        problems = (
            "zgetrf LLN 540 560 0",
            "zgetrf LLN 4000 90 0 80",
            *(f"z{stem} L{uplo}N 0 590 0" for stem in TRIANGULAR for uplo in "LU"),
            "zpotrf LUN 0 600 0 580",
            "zpotrf LLN 0 600 0 580",
            "zgeqrf LLN 4000 80 0",
            "zgelqf LLN 80 4000 0",
            "zgeqrt LLN 4000 81 0",
            "zungqr LLN 4000 90 20",
            "zunmqr LLC 8 35000 5",
            "dgesv LLN 0 8 70000",
            "zpotrs LUN 0 8 35000",
            "zgels LLN 8 5 35000",
        )
        self.fail_between_chunks(*(f"LAPACKE_{problem}" for problem in problems))


if __name__ == "__main__":
    main()
