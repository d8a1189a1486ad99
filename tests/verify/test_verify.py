"""With precision.verify, a mock device that silently goes wrong does not change the answer."""

from harness import CLIENT, FAMILIES, MOCK, PROGRAMS, Case, main

RANDOM_PRODUCT = PROGRAMS / "random_product"
VERIFIED = MOCK | {"GPUBLAS_PRECISION_VERIFY": "true"}
RIGHT = "right, 0 not finite\n"

# The last two take several blocks.
REST_OF_LEVEL_3 = (
    "her2k 150 3",
    "syrk 150 3",
    "hemm 150 7",
    "gemm_batch 3 50",
    "her2k 2100 1",
    "hemm 2 40000",
)


class Verify(Case):
    def assert_passes(self, expected, *command, **variables):
        result = self.run_traced(*command, **VERIFIED, **variables)
        self.assertEqual((result.stdout, result.stderr, self.routes()), (expected, "", ["mock"]))

    def assert_caught(self, expected, *command, **variables):
        result = self.run_traced(*command, **VERIFIED, **variables)
        self.assertEqual(result.stdout, expected)
        self.assertRegex(result.stderr, r"^.*warning.*mock:0 .*failed verification.*\n$")
        self.assertEqual(self.routes()[0], "host")
        self.assertIn("failed verification", self.calls()[0]["reason"])

    def test_a_zeroed_tile_is_caught_at_a_large_k(self):
        for routine, beta in (("sgemm", 0), ("sgemm", 0.5), ("dgemm", 0.5)):
            command = (RANDOM_PRODUCT, routine, 128, 160, 8192, beta)
            with self.subTest(routine=routine, beta=beta):
                self.assertIn("wrong", self.run_traced(*command, MOCK_WRONG_AT=1, **MOCK).stdout)
                self.assert_caught(RIGHT, *command, MOCK_WRONG_AT=1)
                self.assert_passes(RIGHT, *command)

    def test_one_slightly_wrong_element_is_caught(self):
        for routine, error in (("sgemm", 0.2), ("dgemm", 4e-10), ("dgemm", "nan")):
            command = (RANDOM_PRODUCT, routine, 32, 32, 8192, 1)
            self.assert_caught(RIGHT, *command, MOCK_WRONG_AT=1, MOCK_WRONG_BY=error)

    def test_the_threshold_follows_the_precision_that_was_used(self):
        command = (RANDOM_PRODUCT, "sgemm", 256, 256, 1024, 0)
        fault = {"MOCK_WRONG_AT": 1, "MOCK_WRONG_BY": 0.01, "GPUBLAS_PRECISION_F32": "tf32"}
        self.assert_caught(RIGHT, *command, **fault)
        self.assert_passes(RIGHT, *command, MOCK_NARROW=1, **fault)

    def test_a_wrong_device_is_retired(self):
        self.assert_caught("", CLIENT, "5x5x5", "5x5x5", MOCK_WRONG_AT=1)
        self.assertIn("no usable device", self.calls()[1]["reason"])

    def test_beta_is_applied_once_whichever_block_fails(self):
        command = (CLIENT, "17000x3x2")
        self.assert_passes("", *command)
        for primitive in (1, 2):
            self.assert_caught("", *command, MOCK_WRONG_AT=primitive)
        for operation in range(1, 40):
            self.run_traced(*command, MOCK_FAIL_AT=operation, **VERIFIED)

    def test_a_product_in_place_is_computed_again_whichever_block_fails(self):
        command = (RANDOM_PRODUCT, "dgemm", 17000, 9, 2, 0)
        self.assert_passes(RIGHT, *command)
        for primitive in (1, 2):
            self.assert_caught(RIGHT, *command, MOCK_WRONG_AT=primitive)
        for operation in range(1, 20):
            result = self.run_traced(*command, MOCK_FAIL_AT=operation, **VERIFIED)
            self.assertEqual(result.stdout, RIGHT)

    def test_inf_and_nan_are_recomputed_without_a_report(self):
        for value in ("inf", "nan"):
            result = self.run_traced(RANDOM_PRODUCT, "sgemm", 9, 8, 7, 2, value, **VERIFIED)
            self.assertEqual((result.stdout, result.stderr), ("right, 8 not finite\n", ""))
            self.assertIn("could not be verified", self.calls()[0]["reason"])

    def test_the_rest_of_level_3(self):
        for arguments in REST_OF_LEVEL_3:
            command = (FAMILIES, *arguments.split())
            with self.subTest(arguments):
                expected = self.on_host(*command)
                self.assert_passes(expected, *command)
                # hemm's first primitive unfolds its matrix.
                self.assert_caught(expected, *command, MOCK_WRONG_AT=1 + ("hemm" in arguments))


if __name__ == "__main__":
    main()
