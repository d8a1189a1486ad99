"""A device starts in the background. The host claims 1 GFLOP/s, and only sleep takes time."""

import fcntl
import os
import re
import sys
import time

from harness import CLIENT, LIBRARY, MOCK, PROGRAMS, Case, main, preloading

# By estimate these take 0.004, 0.07, 0.35 and 2.7 s on the host.
SMALL, MIDDLE, NEARLY_REPAYS, REPAYS_WAIT = (f"{n}x{n}x{n}" for n in (130, 320, 560, 1100))
TOO_LITTLE = "too little work so far to repay starting a device"
STARTING, FASTER = "the device is still starting", "faster by estimate"
UNTIL_GO = {"MOCK_START_SECONDS": 100}
EARLY = {"GPUBLAS_DISPATCH_START": "early"}


class Start(Case):
    def setUp(self):
        super().setUp()
        self.settings = self.by_fixed_estimates(1000) | {
            "GPUBLAS_LOG_LEVEL": "info",
            "GPUBLAS_LOG_TRACE": self.trace,
            "MOCK_START_SECONDS": 0.3,
        }

    def client(self, *actions, options=(), **variables):
        return self.gpublas("run", *options, CLIENT, *actions, **self.settings | variables)

    def reasons(self):
        return [call["reason"] for call in self.calls("dgemm")]

    def test_calls_that_would_gain_little_load_no_plugin(self):
        self.assertIn("threads 1 plugins 0", self.client("small", SMALL, MIDDLE, "state").stdout)

    def test_a_call_goes_on_while_the_device_starts_for_later_ones(self):
        self.client("await=starting", SMALL, "touch=go", "settle", MIDDLE, **EARLY, **UNTIL_GO)
        self.assertEqual(self.reasons(), [STARTING, FASTER])
        self.assertEqual(self.routes("dgemm"), ["host", "mock"])

    def test_only_an_older_process_risks_a_start_that_a_call_does_not_repay(self):
        self.assertIn("plugins 0", self.client(NEARLY_REPAYS, "state").stdout)
        self.client("sleep=3000", f"fork={NEARLY_REPAYS}", NEARLY_REPAYS, "settle", MIDDLE)
        self.assertEqual(self.reasons()[:2], [TOO_LITTLE] * 2)
        self.assertEqual(self.routes("dgemm")[-1], "mock")

    def test_a_call_waits_if_that_is_quicker(self):
        self.client(REPAYS_WAIT)
        self.assertEqual(self.routes("dgemm"), ["mock"])
        self.assertIn("waited", self.calls("dgemm")[0])

    def test_a_wait_ends_when_the_start_is_long_overdue(self):
        self.client("650x650x650", "touch=go", **UNTIL_GO)
        self.assertEqual(self.reasons(), [STARTING])

    def test_a_forced_call_waits_for_a_start_that_another_began_however_long(self):
        self.client(
            "await=starting",
            "small",
            **EARLY,
            GPUBLAS_DGEMV_OFFLOAD="always",
            MOCK_START_SECONDS=5.5,
        )
        self.assertEqual(set(self.routes("dgemv")), {"mock"})

    def test_a_start_that_another_has_overtaken_leaves_the_next_device_alone(self):
        result = self.client(
            "small", "settle", **EARLY, GPUBLAS_DGEMV_OFFLOAD="always", MOCK_DEVICES=2
        )
        self.assertEqual(re.findall(r"started (\S+)", result.stderr), ["mock:0"])

    def test_the_gain_is_divided_among_processes_that_want_a_device(self):
        folder = os.open(self.home, os.O_RDONLY)
        self.addCleanup(os.close, folder)
        for seconds_left, route in ((-1, "mock"), (1000, "host")):
            for process in range(0, 30, 2):
                expiry = int(1000 * (time.monotonic() + seconds_left))
                fcntl.lockf(folder, fcntl.LOCK_SH, 1, (expiry << 22) + process)
            self.client(REPAYS_WAIT)
            self.assertEqual(self.routes("dgemm")[-1], route)

    def test_a_process_tells_others_that_it_wants_one(self):
        """The first has announced over a minute, in which the second's 0.7 s are halved."""
        self.by_fixed_estimates(2, folder="slow")
        first = f"XDG_CONFIG_HOME={self.home}/slow {CLIENT} 420x420x420 await=done"
        command = f"{first} & {CLIENT} await=starting 700x700x700 touch=done; wait"
        self.gpublas("run", "sh", "-c", command, **self.settings)
        self.assertEqual(sorted(self.routes("dgemm")), ["host", "mock"])

    def test_exit_waits_for_the_gpu_driver(self):
        result = self.client("await=starting", **EARLY, MOCK_START_SECONDS=2)
        self.assertIn("started mock:0", result.stderr)

    def test_so_does_that_of_any_thread_by_every_way_in(self):
        actions = "await=starting", "thread-exit"
        for program, way in (CLIENT, preloading(LIBRARY)), (PROGRAMS / "linked_client", {}):
            (self.home / "starting").unlink(missing_ok=True)
            result = self.execute(program, *actions, **self.settings | EARLY | way)
            self.assertIn("started mock:0", result.stderr)
        (self.home / "starting").unlink()
        self.assertIn("started mock:0", self.client(*actions, **EARLY).stderr)

    def test_so_does_fork_and_the_child_keeps_to_the_host(self):
        actions = "await=starting", f"fork={MIDDLE}", "settle", MIDDLE
        self.client(*actions, **EARLY, MOCK_START_SECONDS=0.1)
        forked = "the process was forked after a driver started"
        self.assertEqual(self.reasons(), [forked, FASTER])

    def test_a_child_from_before_the_start_has_its_own(self):
        self.client(SMALL, f"fork={REPAYS_WAIT}")
        self.assertEqual(self.routes("dgemm"), ["host", "mock"])

    def test_a_device_that_declines_makes_way_for_the_next(self):
        twins = self.with_copies_of_the_mock("twin") | {"GPUBLAS_PLUGINS_PRIORITY": "mock twin"}
        self.client(REPAYS_WAIT, **twins, MOCK_F32_ONLY_mock=1, MOCK_BUS_twin=2)
        self.assertEqual(self.routes("dgemm"), ["twin"])

    def test_early_serves_the_first_call_by_every_way_in(self):
        actions, early = ("settle", MIDDLE), self.settings | EARLY
        self.client(*actions, options=["--start", "early"])
        self.execute(CLIENT, *actions, **early | preloading(LIBRARY))
        self.execute(PROGRAMS / "linked_client", *actions, **early)
        self.assertEqual(self.routes("dgemm"), ["mock"] * 3)

    def test_early_in_a_program_that_opens_gpublas_itself(self):
        wait = f"{CLIENT} await=starting"
        script = f"import ctypes, os; ctypes.CDLL({str(LIBRARY)!r}); os.system({wait!r})"
        early = self.settings | {
            "GPUBLAS_DISPATCH_START": "early",
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        self.assertIn("started mock:0", self.execute(sys.executable, "-c", script, **early).stderr)

    def test_early_serves_a_constructor_of_the_module_that_brings_the_blas(self):
        module = PROGRAMS / "libeager_module.so"
        settings = self.settings | MOCK | preloading(LIBRARY) | {"GPUBLAS_DISPATCH_START": "early"}
        self.execute(PROGRAMS / "module_loader", module, **settings)
        self.assertEqual(self.routes()[0], "mock")

    def test_early_passes_over_a_program_without_a_blas(self):
        result = self.gpublas("run", "--start", "early", "sleep", "0.5", **self.settings)
        self.assertEqual(result.stderr, "")

    def test_early_starts_nothing_that_may_not_be_used(self):
        result = self.client("sleep=300", "state", options=["--start=early", "--offload=never"])
        self.assertIn("plugins 0", result.stdout)

    def test_early_is_safe_in_a_program_that_ends_at_any_moment(self):
        for milliseconds in range(0, 20, 2):
            actions = f"sleep={milliseconds}", "fork=small"
            self.client(*actions, options=["--start=early"], MOCK_START_SECONDS=0.005)


if __name__ == "__main__":
    main()
