"""A mock device fails each of its operations in turn, runs short of memory, or is smaller than the
problem, and the answer is right every time."""

import json
import sys
from collections import Counter

from harness import CLIENT, COMMAND, FAMILIES, MOCK, PROGRAMS, SANITIZER, Case, main

SMALL_MEMORY = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M"}
# The values of MOCK_FAIL_HOW.
LATE, AT_ONCE, FOR_GOOD = range(3)
# A sanitized process is slow to start.
WAYS = (LATE,) if SANITIZER else (LATE, AT_ONCE, FOR_GOOD)


class MockCase(Case):
    def on_mock(self, *command, **variables):
        """Returns the result, with the mock's counters."""
        report = self.home / "report.json"
        variables = MOCK | {"MOCK_REPORT": report} | variables
        if command[0] == CLIENT:
            result = self.run_traced(*command, **variables)
        else:
            self.trace.unlink(missing_ok=True)
            result = self.execute(*command, GPUBLAS_LOG_TRACE=self.trace, **variables)
        result.counters = json.loads(report.read_text())
        return result


class Failures(MockCase):
    def fail_each_operation_in_turn(self, *command, **variables):
        """Returns the mock's counters from a run without failures."""
        expected = self.on_host(*command)
        result = self.on_mock(*command, **variables)
        self.assertEqual((result.stdout, self.routes()), (expected, ["mock"]))
        counters, routes = result.counters, Counter()
        for operation in range(1, counters["operations"] + 1):
            with self.subTest(command=command[1:], operation=operation, **variables):
                result = self.on_mock(*command, MOCK_FAIL_AT=operation, **variables)
                self.assertEqual(result.stdout, expected)
                self.assertEqual(result.stderr.count("warning"), self.routes() == ["host"])
                routes.update(self.routes())
        # Smaller parts may get round a failed allocation.
        self.assertGreaterEqual(routes["host"], counters["operations"] - 3)
        return counters

    def test_beta_is_applied_once_whatever_fails(self):
        for way in WAYS:
            self.fail_each_operation_in_turn(CLIENT, "1x1x1", MOCK_FAIL_HOW=way)

    def test_a_failure_that_a_poll_finds_is_not_committed(self):
        for shape in ("1x1x1", "600x500x1"):
            self.fail_each_operation_in_turn(CLIENT, shape, MOCK_POLLS=0)

    def test_each_family_of_levels_1_and_2(self):
        for routine in ("axpy", "dotc", "swap", "hemv", "her2", "trmv", "trsv", "omatcopy"):
            for way in WAYS:
                self.fail_each_operation_in_turn(FAMILIES, routine, 130, 2, MOCK_FAIL_HOW=way)

    def test_each_family_of_level_3(self):
        batches = ("gemm_batch", "gemm_batch_strided")
        for routine in ("gemm", "gemmtr", "syrk", "her2k", "hemm", "trmm", "trsm", *batches):
            for way in WAYS:
                self.fail_each_operation_in_turn(FAMILIES, routine, 130, 2, MOCK_FAIL_HOW=way)

    def test_work_in_place_that_is_partly_committed_when_the_device_is_lost(self):
        for routine in ("gemm", "trmm", "trsm"):
            self.fail_each_operation_in_turn(FAMILIES, routine, 2, 40000, MOCK_FAIL_HOW=FOR_GOOD)

    def test_a_product_of_several_steps(self):
        counters = self.fail_each_operation_in_turn(CLIENT, "1100x800x3")
        self.assertGreater(counters["primitives"], 3)

    def test_a_product_of_several_blocks(self):
        for shape in ("900x800x2", "130x3x4200"):
            counters = self.fail_each_operation_in_turn(CLIENT, shape, **SMALL_MEMORY)
            self.assertGreater(counters["primitives"], 1)
            self.assertLessEqual(counters["device_bytes"], 4 << 20)

    def test_the_rest_of_level_3_in_several_steps(self):
        for arguments in (
            "her2k 400 1",
            "syrk 400 1",
            "hemm 2 40000",
            "trsm 2 40000",
            "gemm_batch 3 12000",
        ):
            counters = self.fail_each_operation_in_turn(FAMILIES, *arguments.split())
            self.assertGreater(counters["primitives"], 1)

    def test_the_rest_of_level_3_in_several_parts(self):
        for routine in ("her2k", "hemm", "trmm", "trsm"):
            counters = self.fail_each_operation_in_turn(FAMILIES, routine, 520, 1, **SMALL_MEMORY)
            self.assertLessEqual(counters["device_bytes"], 5 << 20)

    def test_the_native_api_reports_the_loss(self):
        program = PROGRAMS / "staging" / "resident_product"
        result = self.on_mock(program)
        self.assertEqual((result.stdout, self.routes()), ("right\n", ["mock"]))
        for way in WAYS:
            outcomes = {
                self.on_mock(program, MOCK_FAIL_AT=operation, MOCK_FAIL_HOW=way).stdout
                for operation in range(1, result.counters["operations"] + 1)
            }
            self.assertEqual(outcomes, {"refused\n", "lost\n"})


class ShortMemory(MockCase):
    """The last strip of these has one column, and is the only one that needs scratch."""

    def test_a_step_that_finds_no_scratch_goes_on_with_a_smaller_workspace(self):
        command = (FAMILIES, "trmm", 130, 3073)
        # The eighth operation allocates the workspace.
        result = self.on_mock(*command, MOCK_MEMORY=4e6, MOCK_MEMORY_FROM=9)
        self.assertEqual((result.stdout, result.stderr), (self.on_host(*command), ""))
        self.assertEqual(self.routes(), ["mock"])
        self.assertGreater(result.counters["device_bytes"], 6e6)
        self.assertLess(result.counters["held_bytes"], 4e6)

    def test_the_record_still_counts_the_steps_before_it(self):
        """Only they have a product, which this mock cannot emulate."""
        emulating = {"GPUBLAS_PRECISION_F64": "emulated"}
        result = self.on_mock(
            FAMILIES, "trmm", 130, 3073, MOCK_MEMORY=4e6, MOCK_MEMORY_FROM=9, **emulating
        )
        self.assertLess(result.counters["held_bytes"], 4e6)
        self.assertEqual(self.routes(), ["mock"])
        self.assertIn("no kernel of that precision", self.calls()[0].get("fallback", ""))

    def test_with_no_workspace_to_spare_the_host_goes_on_and_the_device_is_kept(self):
        command = (FAMILIES, "trmm", 130, 1025)
        result = self.on_mock(*command, MOCK_MEMORY=2.6e6)
        self.assertEqual(result.stdout, self.on_host(*command))
        self.assertRegex(result.stderr, r"^[^\n]*is out of memory[^\n]*\n$")

    def test_memory_that_is_taken_between_calls(self):
        result = self.on_mock(
            CLIENT, "900x900x2", "1400x1400x2", MOCK_MEMORY=3e6, MOCK_MEMORY_FROM=9
        )
        self.assertEqual((result.stderr, self.routes()), ("", ["mock", "mock"]))
        self.assertLess(result.counters["device_bytes"], 7e6)


class LargerThanTheDevice(MockCase):
    def counters_of(self, shape, limit, **variables):
        """The client checks its own answer."""
        result = self.on_mock(CLIENT, shape, GPUBLAS_DISPATCH_MEMORY_LIMIT=f"{limit}M", **variables)
        self.assertEqual((result.stderr, self.routes()), ("", ["mock"]))
        self.assertLessEqual(result.counters["device_bytes"], limit << 20)
        return result.counters

    def test_blocks_overlap_and_share_their_inputs(self):
        """Beside each operand once, only the lines given here may cross the link. The device runs
        out of work at the end and about each turn, where blocks that drained would at each pass."""
        for (m, n, k), limit, lines_again, passes in (
            ((2400, 2400, 64), 8, 2400 - 480, 8),  # A stays, and B keeps a block at the turn
            ((2400, 2700, 64), 8, 2400 - 480, 8),  # B stays
            ((600, 600, 1500), 4, 600, 24),  # C stays
        ):
            with self.subTest(m=m, n=n, k=k):
                self.counters_of(f"{m}x{n}x{k}", limit)
                counters = self.counters_of(f"{m}x{n}x{k}", limit, MOCK_SLOW_KERNELS=1)
                self.assertEqual(
                    counters["uploaded_bytes"], 8 * (m * n + (m + n + lines_again) * k)
                )
                self.assertEqual(counters["downloaded_bytes"], 8 * m * n)
                self.assertGreater(counters["primitives"], 2 * passes)
                self.assertLessEqual(counters["stalls"], 4)

    def test_later_steps_cannot_overtake_those_whose_memory_they_reuse(self):
        """With beta = 0 no upload holds a step back, and with 3 the order of k's parts matters."""
        for shape in ("1500x1500x8*0", "1500x1700x8*3", "300x300x1500*0", "300x300x1500*3"):
            with self.subTest(shape):
                self.counters_of(shape, 4, MOCK_SLOW_KERNELS=1, MOCK_NEWEST_FIRST=1)

    def test_a_failure_before_all_passes_are_in_the_pipeline(self):
        for download in (1, 4, 7):
            result = self.on_mock(CLIENT, "1900x1100x1500", MOCK_FAIL_DOWN=download, **SMALL_MEMORY)
            self.assertEqual((result.stderr.count("warning"), self.routes()), (1, ["host"]))

    def test_the_host_memory_added_is_the_rings_whatever_the_size(self):
        if SANITIZER:
            self.skipTest("a sanitizer's own memory grows with the operands")
        n, limit = 5000, 4
        counters = self.counters_of(f"{n}x{n}x1", limit)
        added = counters["resident_bytes"] - self.counters_of("1x1x1", limit)["resident_bytes"]
        # The mock's device memory is the host's too.
        self.assertLess(added - 8 * n * n, counters["pinned_bytes"] + (limit << 20))


IDLE_SCRIPT = """
import ctypes, os, sys, time
blas = ctypes.CDLL("libgpublas.so.1")
def multiply(n):
    one, x, c = ctypes.c_double(1), (ctypes.c_double * n)(*[2] * n), (ctypes.c_double * (n * n))()
    blas.cblas_dgemm(102, 111, 111, n, n, 1, one, x, n, x, 1, one, c, n)
    assert c[0] == c[-1] == 4
multiply(2100)
assert len(os.listdir("/proc/self/task")) == 2
deadline = time.monotonic() + 60
while "wait" in sys.argv and len(os.listdir("/proc/self/task")) > 1:
    assert time.monotonic() < deadline
    multiply(2)
    time.sleep(0.2)
if os.fork() == 0:
    sys.exit()
assert os.wait()[1] == 0
multiply(2)
"""


class IdleMemory(MockCase):
    def bytes_held_at_exit(self, *arguments):
        command = (COMMAND, "run", sys.executable, "-c", IDLE_SCRIPT, *arguments)
        result = self.on_mock(*command, OMP_NUM_THREADS=1)
        self.assertEqual((result.stderr, set(self.routes())), ("", {"mock"}))
        return result.counters["held_bytes"]

    def test_it_is_kept_for_the_next_call_and_holds_up_neither_fork_nor_exit(self):
        self.assertGreater(self.bytes_held_at_exit(), 32 << 20)

    def test_it_is_given_back_though_small_calls_go_on(self):
        self.assertLess(self.bytes_held_at_exit("wait"), 1 << 20)


if __name__ == "__main__":
    main()
