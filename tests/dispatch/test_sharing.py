"""Several devices in one call. Each copy of the mock is a plugin with a device of its own."""

import json
import re
import sys

from harness import CLIENT, FAMILIES, MOCK, PROGRAMS, SLOW_CLOCK, SOURCE, Case, forced_onto, main

LEVEL_3_CALLS = (sys.executable, SOURCE / "tests" / "programs" / "level_3_calls.py")
PRODUCT = "130x1024x2"
REPRODUCIBLE = {"GPUBLAS_PRECISION_REPRODUCIBLE": "true"}


class SharingCase(Case):
    def setUp(self):
        super().setUp()
        # So slow, by their claims, that small calls are worth sharing.
        self.settings = MOCK | {
            **self.with_copies_of_the_mock("twin", "third"),
            "GPUBLAS_PLUGINS_PRIORITY": "mock twin",
            "GPUBLAS_DISPATCH_DEVICES": "all",
            "MOCK_FLOPS": 1e6,
            "MOCK_BUS_twin": 2,
            "MOCK_BUS_third": 3,
        }

    def share(self, *command, **variables):
        return self.run_traced(*command, **self.settings | variables)

    def devices(self):
        return [call["device"] for call in self.calls()]

    def counters(self, *command, **variables):
        """Of the two mocks."""
        reports = {f"MOCK_REPORT_{name}": self.home / name for name in ("mock", "twin")}
        self.share(*command, **reports, **variables)
        return [json.loads(report.read_text()) for report in reports.values()]


class Choice(SharingCase):
    def test_a_product_is_shared_by_speed(self):
        slow, fast = self.counters(CLIENT, PRODUCT, MOCK_FLOPS_twin=3e6)
        self.assertEqual((self.routes(), self.devices()), (["mock,twin"], ["mock:0,twin:0"]))
        self.assertAlmostEqual(fast["device_bytes"] / slow["device_bytes"], 3, delta=0.1)

    def test_auto_takes_one_device_and_a_list_takes_its_own(self):
        three = {"GPUBLAS_PLUGINS_PRIORITY": "mock twin third"}
        for chosen, used in {
            "auto": "mock:0",
            "twin:0": "twin:0",
            "third:0, mock:0": "mock:0,third:0",
            "all": "mock:0,twin:0,third:0",
        }.items():
            self.share(CLIENT, PRODUCT, GPUBLAS_DISPATCH_DEVICES=chosen, **three)
            self.assertEqual(self.devices(), [used])

    def test_a_device_that_would_not_shorten_the_call_is_left_out(self):
        for variables, used in (
            ({"MOCK_FLOPS_twin": 1e4}, "mock:0"),
            ({"MOCK_FLOPS_mock": 1e4}, "twin:0"),
            ({"MOCK_FLOPS": 1e13}, "mock:0"),
            ({"MOCK_F32_ONLY_twin": 1}, "mock:0"),
        ):
            self.share(CLIENT, PRODUCT, **variables)
            self.assertEqual(self.devices(), [used], variables)

    def test_a_gpu_that_two_plugins_offer_counts_once(self):
        self.share(CLIENT, PRODUCT, MOCK_BUS_twin=1)
        self.assertEqual(self.devices(), ["mock:0"])

    def test_a_further_device_starts_only_once_that_is_repaid(self):
        """The fixed rule offloads this product whatever the host's speed."""
        auto = REPRODUCIBLE | {"GPUBLAS_DISPATCH_OFFLOAD": "auto", "GPUBLAS_LOG_LEVEL": "info"}
        auto |= SLOW_CLOCK | {"OMP_NUM_THREADS": 1}
        for flops, starts in ((1e12, False), (1e8, True)):
            result = self.share(CLIENT, "800x800x800", MOCK_FLOPS=flops, MOCK_MEMORY=1, **auto)
            self.assertIn("started mock:0", result.stderr)
            self.assertEqual("started twin:0" in result.stderr, starts)

    def test_solvers_and_vectors_use_one_device(self):
        self.share(PROGRAMS / "solver_client")
        self.assertEqual(set(self.devices()), {"mock:0"})
        self.share(FAMILIES, "trmv", 300, 1)
        self.assertEqual(self.devices(), ["mock:0"])


class Results(SharingCase):
    def test_every_routine_of_level_3(self):
        expected = self.on_host(*LEVEL_3_CALLS, "whole")
        for variables in ({}, {"GPUBLAS_PRECISION_VERIFY": "true"}):
            self.assertEqual(self.share(*LEVEL_3_CALLS, "whole", **variables).stdout, expected)
            self.assertEqual(self.routes(), ["mock,twin"] * expected.count("\n"))

        self.assertEqual(self.share(*LEVEL_3_CALLS, "threads").stdout, expected)
        self.assertIn("mock,twin", self.routes())
        self.assertNotIn("host", "".join(self.routes()))

        result = self.share(*LEVEL_3_CALLS, "whole", MOCK_MEMORY_twin=1)
        self.assertEqual((result.stdout, set(self.routes())), (expected, {"mock,host"}))

    def test_reproducible_bits_do_not_depend_on_the_shares(self):
        command = (*LEVEL_3_CALLS, "random")
        one = {"GPUBLAS_DISPATCH_DEVICES": "auto"}
        expected = self.share(*command, **REPRODUCIBLE, **one).stdout.splitlines()
        three = {"GPUBLAS_PLUGINS_PRIORITY": "mock twin third", "MOCK_FLOPS_twin": 1.5e6}
        lines = self.share(*command, **REPRODUCIBLE, **three).stdout.splitlines()
        for line, right, call in zip(lines, expected, self.calls(), strict=True):
            self.assertEqual(line, right)
            if call["routine"] in ("ztrmm", "ztrsm"):
                self.assertEqual(call["route"], "mock")
            else:
                self.assertIn(",", call["route"])

    def test_a_second_device_is_narrow_only_by_permission_and_the_trace_says_so(self):
        for permitted in ("ieee", "emulated"):
            variables = {"MOCK_NARROW_twin": 1, "GPUBLAS_PRECISION_F64": permitted}
            self.share(CLIENT, "64x1024x64", **variables)
            self.assertEqual(self.routes(), ["mock,twin"])
            self.assertEqual(self.calls()[0]["precision"], permitted)


class Failures(SharingCase):
    def fail_each_operation_in_turn(self, victim, *command):
        expected = self.on_host(*command)
        count = self.counters(*command)[("mock", "twin").index(victim)]["operations"]
        survivor, rescues = "twin" if victim == "mock" else "mock", 0
        for operation in range(1, count + 1):
            with self.subTest(command=command[1:], operation=operation):
                result = self.share(*command, **{f"MOCK_FAIL_AT_{victim}": operation})
                self.assertEqual(result.stdout, expected)
                (route,) = self.routes()
                self.assertIn(route, (survivor, f"{survivor},host", "mock,twin"))
                self.assertEqual(result.stderr.count("warning"), route != "mock,twin")
                rescues += route == f"{survivor},host"
        self.assertGreater(rescues, count / 2)

    def test_beta_is_applied_once_whichever_device_fails(self):
        for victim in ("mock", "twin"):
            self.fail_each_operation_in_turn(victim, CLIENT, PRODUCT)

    def test_the_rest_of_level_3(self):
        for arguments in ("her2k 260 1", "trsm 2 600", "gemm_batch 3 600"):
            self.fail_each_operation_in_turn("twin", FAMILIES, *arguments.split())

    def test_later_calls_go_on_without_a_failed_device(self):
        result = self.share(CLIENT, PRODUCT, PRODUCT, MOCK_FAIL_DOWN_mock=1)
        self.assertEqual(result.stderr.count("warning"), 1)
        self.assertEqual(self.devices(), ["twin:0,host", "twin:0"])

    def test_a_device_that_is_short_of_memory_is_not_offered_the_next_call(self):
        result = self.share(CLIENT, PRODUCT, PRODUCT, MOCK_MEMORY_mock=1)
        self.assertEqual(result.stderr.count("warning"), 1)
        self.assertEqual(self.devices(), ["twin:0,host", "twin:0"])
        self.share(CLIENT, PRODUCT, PRODUCT, MOCK_MEMORY=1)
        self.assertEqual(self.devices(), ["host", "host"])

    def test_the_host_finishes_for_all_if_all_fail(self):
        result = self.share(CLIENT, PRODUCT, MOCK_FAIL_DOWN=1)
        self.assertEqual((result.stderr.count("warning"), self.devices()), (2, ["host"]))

    def test_verification_retires_only_the_device_that_is_wrong(self):
        variables = {"GPUBLAS_PRECISION_VERIFY": "true", "MOCK_WRONG_AT_twin": 1}
        self.share(CLIENT, PRODUCT, PRODUCT, **variables)
        self.assertEqual(self.devices(), ["mock:0,host", "mock:0"])


class Reports(SharingCase):
    def test_the_summary_and_the_report(self):
        # Unlike sizes, on devices that beat their claims, so that the first teaches nothing.
        variables = {"GPUBLAS_LOG_SUMMARY": "true", "MOCK_FLOPS": 1e3, "MOCK_FAIL_DOWN_twin": 2}
        summary = self.share(CLIENT, PRODUCT, "130x1024x8", **variables).stderr
        for text in (summary, self.gpublas("report", self.trace).stdout):
            self.assertRegex(text, r"dgemm +mock,twin +1 ")
            self.assertRegex(text, r"dgemm +mock,host +1 ")
            self.assertRegex(text, r"why work stayed on the host\n.*\n +1 .*the device failed")

    def test_explain(self):
        def explain(flops):
            command = ("explain", "dgemm", 1024, 1024, 1024)
            return self.gpublas(*command, **self.settings, MOCK_FLOPS_twin=flops).stdout

        text = explain(3e6)
        self.assertRegex(text, r"route: +mock,twin\n")
        self.assertEqual(
            re.findall(r"(\S+:0) .* (\d+)%", text), [("mock:0", "25"), ("twin:0", "75")]
        )
        self.assertRegex(explain(1e3), r"left out: +twin:0")


class Opencl(SharingCase):
    def setUp(self):
        super().setUp()
        self.need_device("opencl")
        self.settings |= forced_onto("opencl") | {"POCL_DEVICES": "pthread pthread"}
        if not re.search(r"opencl:0 .*\(cpu,", self.gpublas("info", **self.settings).stdout):
            self.skipTest("a GPU is too fast to share such small products")

    def test_two_devices_of_one_plugin(self):
        two = {"GPUBLAS_DISPATCH_DEVICES": "opencl:0, opencl:1"}
        self.share(CLIENT, "512x512x512", **two)
        self.assertEqual((self.routes(), self.devices()), (["opencl"], ["opencl:0,opencl:1"]))

        command = (*LEVEL_3_CALLS, "random", "dsyr2k", 390)
        expected = self.on_host(*command, **REPRODUCIBLE)
        self.assertEqual(self.share(*command, **REPRODUCIBLE, **two).stdout, expected)
        self.assertEqual(self.devices(), ["opencl:0,opencl:1"] * 4)

    def test_two_plugins(self):
        command = ("explain", "dgemm", 512, 512, 256)
        one = {"GPUBLAS_DISPATCH_DEVICES": "opencl:0, mock:0"}
        text = self.gpublas(*command, **self.settings | one).stdout
        as_fast = 2 * 512 * 512 * 256 / float(re.search(r"device (\S+) s", text)[1])
        both = {"GPUBLAS_PLUGINS_PRIORITY": "opencl mock", "MOCK_FLOPS": as_fast}
        self.share(CLIENT, "512x512x256", **one, **both)
        self.assertEqual(self.devices(), ["opencl:0,mock:0"])


if __name__ == "__main__":
    main()
