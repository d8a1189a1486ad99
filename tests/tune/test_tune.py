"""gpublas tune, from its start to its file being used, on the mock and on OpenCL."""

import importlib.util
import json
import os
import re
import signal
import subprocess
import sys

from harness import CLIENT, COMMAND, MOCK, Case, forced_onto, main

TUNABLE = MOCK | {"MOCK_TUNABLE": 1}
MEASURED = "config/gpublas/tuned/mock/mock__device_.measured.ini"
RULE = "[gemm.f64]\nkernel = mock_quick\n"


class Mock(Case):
    def tune(self, *arguments, **options):
        return self.gpublas("tune", *arguments, **TUNABLE, **options)

    def saved(self):
        return (self.home / MEASURED).read_text()

    def kernel_used(self):
        """The client checks the answer."""
        messages = self.run_traced(CLIENT, "100x100x9", **MOCK).stderr
        return self.calls()[0]["kernel"], messages

    def test_bad_candidates_are_left_out_and_the_winner_is_used(self):
        result = self.tune("--only", "gemm.f64.small")
        self.assertRegex(result.stdout, r"gemm.f64.small +mock_default .* mock_quick ")
        self.assertIn("mock_misses_edges gave a wrong answer", result.stdout)
        self.assertIn("mock_fails_without_scratch gave a wrong answer", result.stdout)
        self.assertIn("mock_faults faulted", result.stdout)
        self.assertIn("mock_crashes faulted", result.stdout)
        self.assertEqual(result.stderr, "")
        self.assertEqual(self.kernel_used(), ("mock_quick", ""))
        self.assertIn("format = 1\ndevice = Mock %22device%22\n", self.saved())
        self.assertIn(MEASURED, self.gpublas("info", **MOCK).stdout)

    def test_later_runs_keep_earlier_results(self):
        for only in ("gemm.f64.small", "ger.f32,costs.link", "gemm.f64.small"):
            self.tune("--only", only)
        self.assertEqual(self.saved().count("kernel = mock_quick"), 2)
        self.assertIn("link_megabytes", self.saved())

    def test_the_budget_stops_a_run(self):
        self.write(MEASURED, RULE)
        self.assertIn("Stopped with", self.tune("--budget", 2).stdout)
        self.assertIn(RULE, self.saved())

    def test_ctrl_c_keeps_the_results(self):
        ours, terminal = os.openpty()
        command = [COMMAND, "tune", "--only", "gemm.*.small,ger,axpy,copy,padded"]
        environment = self.environment(TUNABLE)
        with subprocess.Popen(
            command, env=environment, stderr=terminal, start_new_session=True
        ) as tuner:
            os.close(terminal)
            while not re.search(rb"[1-9] of \d+ done, about \d+ s left", os.read(ours, 4096)):
                pass
            os.killpg(tuner.pid, signal.SIGINT)
            self.assertEqual(tuner.wait(), -signal.SIGINT)
        os.close(ours)
        self.assertRegex(self.saved(), r"\[gemm.f32.small\][^[]*kernel = mock_quick")

    def test_a_bad_file_costs_a_warning_and_no_answer(self):
        for text in (
            "[tuning]\nformat = 2\n" + RULE,
            "[tuning]\ndevice = Another\n" + RULE,
            "[costs]\nlink_megabytes = -1\n[gemm.f64\nkernel = mock_quick",
            "[gemm.f64]\nkernel = unknown\n",
            bytes(range(1, 256)) * 9,
        ):
            self.write(MEASURED, text)
            kernel, messages = self.kernel_used()
            self.assertEqual(kernel, "mock_default")
            self.assertRegex(messages, "warning: .*measured.ini")

    def test_a_later_format_is_not_overwritten(self):
        self.write(MEASURED, "[tuning]\nformat = 2\n")
        self.tune("--only", "costs.link", status=1)
        self.assertEqual(self.saved(), "[tuning]\nformat = 2\n")

    def test_a_file_from_another_driver_is_used_and_shown_as_stale(self):
        self.write(MEASURED, "[tuning]\ndriver = 1\nversion = 0\n" + RULE)
        self.assertEqual(self.kernel_used(), ("mock_quick", ""))
        self.assertIn("run gpublas tune again", self.gpublas("info", **MOCK).stdout)

    def test_gemv_takes_a_rule_unless_it_is_reproducible(self):
        if not importlib.util.find_spec("numpy") and not os.environ.get("CI"):
            self.skipTest("there is no NumPy")
        self.write(MEASURED, "[gemv.f64]\nkernel = mock_quick\n")
        product = "import numpy; numpy.ones((9, 9), order='F') @ numpy.ones(9)"
        for reproducible, kernel in (("false", "mock_quick"), ("true", "mock_default")):
            settings = MOCK | {"GPUBLAS_PRECISION_REPRODUCIBLE": reproducible}
            self.run_traced(sys.executable, "-c", product, **settings)
            self.assertEqual(self.calls("dgemv")[-1]["kernel"], kernel)

    def test_routes_start_from_the_measured_costs(self):
        automatic = self.by_fixed_estimates(100_000)

        def route():
            text = self.gpublas("explain", "dgemm", *[20000] * 3, **automatic).stdout
            return re.search(r"route: +(\w+)", text)[1]

        self.assertEqual(route(), "mock")
        for costs in ("link_megabytes = 1", "f64_megaflops = 1\nf64_claimed_megaflops = 1000000"):
            self.write(MEASURED, f"[costs]\n{costs}\n")
            self.assertEqual(route(), "host")
        (self.home / MEASURED).unlink()
        (host,) = (self.home / "config/gpublas/tuned/host").iterdir()
        host.unlink()
        self.tune("--only", "costs.host", OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)
        host.write_text(re.sub(r"(f64_megaflops =) \d+", r"\1 1000000000", host.read_text()))
        self.assertEqual(route(), "host")

    def test_mistakes(self):
        for arguments in ("--budget", "--budget 0", "--only ger,gemn", "--device 0", "now"):
            self.tune(*arguments.split(), status=2)
        self.assertIn("no usable device", self.tune("--device", "mock:7", status=1).stderr)

    def test_ctrl_z_stops_the_command_and_not_just_its_worker(self):
        ours, terminal = os.openpty()
        command = [COMMAND, "tune", "--budget", "60"]
        environment = self.environment(TUNABLE)
        with subprocess.Popen(
            command,
            env=environment,
            stderr=terminal,
            preexec_fn=os.setpgrp,
        ) as tuner:
            os.close(terminal)
            os.read(ours, 4096)  # the first progress line
            os.killpg(tuner.pid, signal.SIGTSTP)
            ending = os.waitid(os.P_PID, tuner.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            os.killpg(tuner.pid, signal.SIGKILL)
        os.close(ours)
        self.assertEqual(ending.si_code, os.CLD_STOPPED)


class Opencl(Case):
    def test_a_short_run_and_then_its_file(self):
        self.need_device("opencl")
        settings = forced_onto("opencl")
        poor = "portable_8x8x4_2x2"
        self.write("config/gpublas/tuned/opencl/default.ini", f"[gemm.f64]\nkernel = {poor}\n")
        only = "gemm.f64.small,gemv.f32,ger.f32,axpy.f32,padded_transpose.f32"
        output = self.gpublas("tune", "--only", only, **settings).stdout
        self.assertNotIn("left out", output)
        self.assertEqual(output.count("GB/s"), 8)
        winner = re.search(rf"gemm.f64.small +{poor} .*?/s +(\S+)", output)[1]
        self.assertNotEqual(winner, poor)
        self.run_traced(CLIENT, "200x200x200", **settings)
        self.assertEqual(self.calls()[0]["kernel"], winner)
        info = json.loads(self.gpublas("info", "--json", **settings).stdout)
        self.assertRegex(info["plugins"][0]["devices"][0]["tuning"][0], r"measured\.ini$")


if __name__ == "__main__":
    main()
