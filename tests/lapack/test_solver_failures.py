"""A mock device fails a solver at any point, and the host finishes it."""

from harness import main
from solver_harness import SolverCase


class SolverFailures(SolverCase):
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

    def test_each_operation_in_turn(self):
        for problem in (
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
        ):
            self.assertLessEqual(self.fail_each_operation(problem), 3)

    def test_midway_on_either_queue(self):
        for problem in ("sgetrf LLN 1030 1030 0", "dpotrf LUN 0 1030 0"):
            operations = self.solve_on_device(problem).counters["operations"]
            for operation in range(operations // 5, operations - 10, operations // 5):
                with self.subTest(problem, operation=operation):
                    self.solve_with_failure(problem, MOCK_FAIL_AT=operation)

    def test_lu_between_chunks(self):
        self.fail_between_chunks("zgetrf LLN 540 560 0", "zgetri LLN 0 590 0", "dgetri LLN 0 770 0")
        self.fail_between_chunks("dgetrf LLN 9000 130 0", "zgesv LLN 0 541 2", chunks=3)

    def test_cholesky_between_chunks(self):
        for uplo in "LU":
            self.fail_between_chunks(
                f"zpotrf L{uplo}N 0 590 0",
                f"dpotrf L{uplo}N 0 771 0",
                f"zpotri L{uplo}N 0 591 0",
                f"dpotri L{uplo}N 0 770 0",
            )
        self.fail_between_chunks("zposv LUN 0 540 2", chunks=3)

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


if __name__ == "__main__":
    main()
