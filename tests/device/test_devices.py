"""Plugins, priority, tuning, routing and failures, on a mock device and on OpenCL."""

import json
import os
import re
import subprocess
import sys

from harness import (
    CLIENT,
    COMMAND,
    FAMILIES,
    MOCK,
    MOCK_PLUGIN,
    SLOW_CLOCK,
    Case,
    forced_onto,
    main,
)

AUTOMATIC = MOCK | {"GPUBLAS_DISPATCH_OFFLOAD": "auto"}


class MockCase(Case):
    def run_on_mock(self, *actions, **variables):
        """Returns the client's messages, and the mock's counters."""
        report = self.home / "report.json"
        result = self.run_traced(CLIENT, *actions, MOCK_REPORT=report, **(MOCK | variables))
        return result.stderr, json.loads(report.read_text())


class Failures(MockCase):
    def test_a_failed_device_is_retired_with_one_warning(self):
        messages, _ = self.run_on_mock("5x5x5", "5x5x5", MOCK_FAIL_AT=12)
        self.assertEqual(messages.count("a planted failure"), 1)
        self.assertRegex(self.calls()[0]["reason"], "the device failed")
        self.assertRegex(self.calls()[1]["reason"], "no usable device")

    def test_short_memory_shrinks_the_blocks_and_then_falls_back(self):
        messages, _ = self.run_on_mock("1200x1200x8", MOCK_MEMORY=5e6)
        self.assertEqual((messages, self.routes()), ("", ["mock"]))
        messages, _ = self.run_on_mock("300x300x8", "300x300x8", "2x2x2", MOCK_MEMORY=1e5)
        self.assertEqual(messages.count("out of memory"), 1)
        self.assertEqual(self.routes(), ["host", "host", "mock"])


class Resources(MockCase):
    def test_handles_and_memory_stay_flat(self):
        _, few = self.run_on_mock("many=5000")
        _, many = self.run_on_mock("many=10000")
        self.assertEqual(self.routes(), ["mock"] * 10000)
        for counter in ("handles", "device_bytes", "pinned_bytes"):
            self.assertEqual(few[counter], many[counter])

    def test_pinned_memory_does_not_grow_with_the_problem(self):
        _, counters = self.run_on_mock("6000x6000x1")
        self.assertLess(counters["pinned_bytes"], 256 << 20)

    def test_a_device_that_overcommits_gets_a_fifth_of_its_memory(self):
        _, counters = self.run_on_mock("6000x6000x1", MOCK_OVERCOMMITS=1)
        self.assertEqual(self.routes(), ["mock"])
        self.assertLessEqual(counters["device_bytes"], (1 << 30) / 5)

    def test_copiers_respect_the_thread_limit(self):
        result = self.gpublas("run", CLIENT, "900x900x2", "state", OMP_NUM_THREADS=1, **MOCK)
        self.assertEqual(result.stdout, "threads 1 plugins 1\n")

    def test_copiers_are_not_limited_to_the_cpu_of_a_bound_caller(self):
        script = """
import ctypes, os, threading
blas = ctypes.CDLL("libgpublas.so.1")
idle = threading.Event()
threading.Thread(target=idle.wait, daemon=True).start()
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
one, x, c = ctypes.c_double(1), (ctypes.c_double * 300)(), (ctypes.c_double * 90000)()
blas.cblas_dgemm(102, 111, 111, 300, 300, 1, one, x, 300, x, 1, one, c, 300)
print(*(len(os.sched_getaffinity(int(task))) for task in os.listdir("/proc/self/task")))
idle.set()
"""
        self.need_two_cpus()
        cpus = len(os.sched_getaffinity(0))
        variables = MOCK | {"OMP_NUM_THREADS": 2, "OPENBLAS_NUM_THREADS": 1}
        masks = self.gpublas("run", sys.executable, "-c", script, **variables).stdout
        self.assertEqual(masks, f"1 {cpus} {cpus}\n")


class Choice(MockCase):
    def two_plugins(self, priority):
        return self.with_copies_of_the_mock("twin") | {"GPUBLAS_PLUGINS_PRIORITY": priority}

    def test_the_first_plugin_that_can_serve_wins(self):
        self.write("cuda.so", "not a shared object")
        self.write("hip.so", MOCK_PLUGIN.read_bytes()[:9000])
        self.run_on_mock("2x2x2", **self.two_plugins("cuda hip twin mock"))
        self.assertEqual(self.calls()[0]["device"], "twin:0")

    def test_an_unknown_plugin_is_passed_over(self):
        messages, _ = self.run_on_mock("2x2x2", GPUBLAS_PLUGINS_PRIORITY="vulkan mock")
        self.assertRegex(messages, r'^.*there is no plugin "vulkan".*\n$')
        self.assertEqual(self.routes(), ["mock"])

    def test_a_gpu_that_two_plugins_offer_counts_once(self):
        info = self.gpublas("info", **self.two_plugins("mock twin")).stdout
        self.assertRegex(info, r"twin:0 .*\n.*\n +not used: it is the same GPU as mock:0")

    def test_the_list_of_devices(self):
        plugins = self.two_plugins("mock twin")
        self.run_on_mock("2x2x2", GPUBLAS_DISPATCH_DEVICES="twin:0", **plugins)
        self.assertEqual(self.routes(), ["twin"])
        messages, _ = self.run_on_mock("2x2x2", GPUBLAS_DISPATCH_DEVICES="mock:7")
        self.assertIn("there is no device mock:7", messages)

    def test_a_device_without_f64_declines(self):
        self.run_on_mock("2x2x2", MOCK_F32_ONLY=1)
        self.assertEqual(self.routes(), ["host"])

    def test_routines_built_on_gemm_get_its_precision(self):
        emulating = MOCK | {"MOCK_NARROW": 1, "GPUBLAS_PRECISION_F64": "emulated"}
        for routine in ("syrk", "her2k", "hemm", "trmm", "trsm"):
            command = (FAMILIES, routine, 256, 70)
            expected = self.on_host(*command)
            self.assertEqual(self.run_traced(*command, **emulating).stdout, expected)
            self.assertEqual(self.calls()[0]["precision"], "emulated")

    def test_a_routines_own_section(self):
        self.run_on_mock("2x2x2", GPUBLAS_DISPATCH_OFFLOAD="never", GPUBLAS_DGEMM_OFFLOAD="always")
        self.assertEqual(self.routes(), ["mock"])

    def test_reproducible_routes_depend_on_size_alone(self):
        sizes = ("700x700x700", "800x800x800", "700x700x700")
        self.run_traced(
            CLIENT, *sizes, **AUTOMATIC, MOCK_FLOPS=1, GPUBLAS_PRECISION_REPRODUCIBLE="true"
        )
        self.assertEqual(self.routes(), ["host", "mock", "host"])

    def test_one_modest_product_does_not_start_a_device(self):
        result = self.run_traced(CLIENT, "200x200x200", "state", **AUTOMATIC)
        self.assertIn("plugins 0", result.stdout)

    def test_estimates_count_the_traffic_of_parts(self):
        def estimate(limit):
            settings = MOCK | SLOW_CLOCK | {"GPUBLAS_DISPATCH_MEMORY_LIMIT": limit}
            text = self.gpublas("explain", "dtrsm", 8192, 8192, **settings).stdout
            return float(re.search(r"device (\S+) s", text)[1])

        self.assertGreater(estimate("4M"), 4 * estimate("1G"))

    def test_estimates_decide(self):
        settings = self.by_fixed_estimates(100_000)

        def explain(size, **variables):
            return self.gpublas("explain", "dgemm", *[size] * 3, **settings, **variables).stdout

        self.assertRegex(explain(16), r"route: +host\n +reason: +too small")
        self.assertRegex(explain(20000), r"route: +mock\n +reason: +faster by estimate")
        self.assertRegex(explain(2**31 - 1), r"route: +mock")
        self.assertRegex(explain(20000, MOCK_FLOPS=1e6), r"reason: +the host is faster")


class Tuning(MockCase):
    def kernels_with(self, files, *shapes):
        for name, text in files.items():
            self.write(f"config/gpublas/tuned/mock/{name}.ini", text)
        messages, _ = self.run_on_mock(*shapes)
        return [call["kernel"] for call in self.calls()], messages

    def test_the_first_legal_match_wins(self):
        files = {
            "mock__device_": "[gemm.f64.tall]\nmin_m = 30\nkernel = mock_tall\n",
            "mock_1": "[gemm.f64.illegal]\nkernel = other\n[gemm.f32]\nkernel = mock_f32\n"
            "[GEMM.F64.wide]\nmin_mn = 100\nmin_k = 2\nkernel = mock_wide\n",
        }
        kernels, messages = self.kernels_with(files, "30x9x2", "10x10x2", "10x10x1")
        self.assertEqual(kernels, ["mock_tall", "mock_wide", "mock_default"])
        self.assertRegex(messages, r"^.*mock_1.ini: mock:0 cannot run other, .*\n$")

    def test_a_mistake_costs_a_warning_and_its_rule(self):
        text = "[gemm.f64.a]\nkernel = mock_a\nmin_m = many\n[gem]\nkernel = mock_b\nmin_m = 1\n"
        kernels, messages = self.kernels_with({"default": text}, "2x2x2")
        self.assertEqual(kernels, ["mock_default"])
        self.assertRegex(messages, r"^.*default.ini:3: .*\n.*default.ini:5: .*\n$")


class Opencl(Case):
    def setUp(self):
        super().setUp()
        self.need_device("opencl")
        self.settings = forced_onto("opencl") | {"GPUBLAS_LOG_LEVEL": "info"}

    def test_a_work_group_above_the_limit_costs_only_speed(self):
        self.run_traced(CLIENT, "70x70x70", **self.settings)
        usual = self.calls()[-1]["kernel"]
        rule = "[gemm.f64]\nkernel = portable_256x256x128_128x128\n"
        self.write("config/gpublas/tuned/opencl/default.ini", rule)
        self.run_traced(CLIENT, "70x70x70", **self.settings)
        self.assertEqual(self.calls()[-1]["kernel"], usual)

    def test_a_cpu_gets_the_vector_kernel_if_its_stack_has_room(self):
        if not re.search(r"opencl:0 .*\(cpu,", self.gpublas("info", **self.settings).stdout):
            self.skipTest("the first OpenCL device is not a CPU")
        for kibibytes, family in ((8192, "vector_"), (384, "portable_")):
            script = f'ulimit -S -s {kibibytes} && exec "$0" explain dgemm 999 999 999'
            self.assertIn(family, self.execute("sh", "-c", script, COMMAND, **self.settings).stdout)

    def test_an_estimate_compiles_nothing(self):
        settings = self.settings | {"XDG_CACHE_HOME": self.home / "cache"}
        result = self.gpublas("explain", "dgemm", 999, 999, 999, **settings)
        self.assertRegex(result.stdout, "(portable|vector)_")
        self.assertNotIn("compiling", result.stderr)

    def test_the_cache_survives_races_and_damage(self):
        self.settings |= {"XDG_CACHE_HOME": self.home / "cache", "GPUBLAS_LOG_TRACE": self.trace}
        command, environment = [COMMAND, "run", CLIENT, "9x9x9"], self.environment(self.settings)
        racers = [subprocess.Popen(command, env=environment) for _ in range(8)]
        self.assertEqual([racer.wait() for racer in racers], [0] * 8)

        def compiles():
            return "compiling" in self.execute(*command, **self.settings).stderr

        (entry,) = (self.home / "cache" / "gpublas" / "opencl").iterdir()
        self.assertEqual([path.stat().st_mode & 0o77 for path in (entry, entry.parent)], [0, 0])
        self.assertFalse(compiles())
        whole = entry.read_bytes()
        for damaged in (whole[:-100], whole[:-1] + bytes([whole[-1] ^ 1])):
            entry.write_bytes(damaged)
            self.assertTrue(compiles())
        entry.chmod(0o666)
        self.assertTrue(compiles())
        self.assertFalse(compiles())
        self.assertEqual(self.routes(), ["opencl"] * 13)

    def test_a_decimal_comma_changes_nothing(self):
        self.need("/usr/share/i18n/locales/de_DE")
        self.execute("localedef", "-i", "de_DE", "-f", "UTF-8", self.home / "de_DE.UTF-8")
        german = {"LOCPATH": self.home, "LC_ALL": "de_DE.UTF-8"}
        limit = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "0.5G"}
        self.run_traced(CLIENT, "9x9x9", **self.settings)
        result = self.run_traced(CLIENT, "locale", "9x9x9", **self.settings, **german, **limit)
        # Another source would not be found in the cache.
        self.assertNotRegex(result.stderr, "warning|compiling")
        self.assertEqual(self.routes(), ["opencl"])


if __name__ == "__main__":
    main()
