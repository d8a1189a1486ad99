"""Drivers on storage that LAPACK's testers never give them. The cases are in corner_cases.c."""

import json

from harness import MOCK, PROGRAMS, REFERENCE_BLAS, SYSTEM_LIBDIR, Case, main

REFERENCE_LAPACK = SYSTEM_LIBDIR / "lapack" / "liblapack.so.3"


class Corners(Case):
    def assert_right(self, name, **variables):
        result = self.execute(PROGRAMS / "lapack" / "corner_cases", name, **(MOCK | variables))
        self.assertEqual(result.stdout, "right\n", result.stderr)

    def assert_right_after_each_failure(self, name, **variables):
        report = self.home / "report.json"
        self.assert_right(name, MOCK_REPORT=report, **variables)
        operations = json.loads(report.read_text())["operations"]
        self.assertGreater(operations, 0)
        for operation in range(1, operations + 1):
            with self.subTest(operation=operation):
                self.assert_right(name, MOCK_FAIL_AT=operation, **variables)

    def test_a_unit_diagonal_is_not_written(self):
        self.assert_right("unit_diagonal")
        self.assert_right("unit_diagonal", GPUBLAS_DISPATCH_OFFLOAD="never")

    def test_the_other_triangle_is_not_touched(self):
        self.assert_right("other_triangle")
        self.assert_right("other_triangle", GPUBLAS_DISPATCH_OFFLOAD="never")

    def test_the_host_gets_only_standard_flags(self):
        """OpenBLAS would also take R, for a conjugate that is not transposed."""
        self.assert_right_after_each_failure(
            "one_right_side",
            GPUBLAS_HOST_LAPACK=self.need(REFERENCE_LAPACK),
            GPUBLAS_HOST_BLAS=self.need(REFERENCE_BLAS),
            LD_LIBRARY_PATH=REFERENCE_BLAS.parent,
        )

    def test_gels_without_unknowns_clears_all_of_b(self):
        self.assert_right_after_each_failure("no_unknowns")


if __name__ == "__main__":
    main()
