"""gpublas inside programs that use threads, fork, the loader and exit."""

import os
import sys
import unittest

from harness import (
    CLIENT,
    LIBDIR,
    LIBRARY,
    MOCK,
    PROGRAMS,
    REFERENCE_BLAS,
    SANITIZER,
    Case,
    forced_onto,
    main,
    preloading,
)

EAGER = PROGRAMS / "libeager_module.so"
LOADER = PROGRAMS / "module_loader"
ON_STAND_IN = "STAND_IN_CHIPS" in os.environ
forks_amid_threads = unittest.skipIf(
    SANITIZER, "the sanitizer's allocator stays locked in a child if another thread was in it"
)


class OnAnyPlugin:
    plugin: str

    def setUp(self):
        super().setUp()
        if self.plugin != "mock":
            self.need_device(self.plugin)
        self.settings = MOCK | forced_onto(self.plugin)
        self.settings["GPUBLAS_OPENCL_ALLOW_CPU"] = self.plugin == "opencl"

    def traced(self, *command, **variables):
        self.trace.unlink(missing_ok=True)
        return self.execute(*command, GPUBLAS_LOG_TRACE=self.trace, **(self.settings | variables))

    def guest(self, way, **variables):
        result = self.traced(PROGRAMS / "guest", way, **variables)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_the_process_keeps_its_state(self):
        self.guest("process_state", LC_ALL="C.UTF-8")
        self.assertEqual(self.routes(), [self.plugin] * 3)

    def test_the_heap_stays_flat(self):
        self.guest("heap_over_many_products", GUEST_AMOUNT=500 if ON_STAND_IN else 10000)
        self.assertEqual(set(self.routes()), {self.plugin})

    def test_tf32_needs_permission(self):
        has_gpu = self.plugin == "cuda" and not ON_STAND_IN
        variables = {"MOCK_NARROW": 1, "GUEST_AMOUNT": 2048 if has_gpu else 128}
        command = PROGRAMS / "guest", "identity_times_1024_and_a_half"
        for policy, warning in (("", "^$"), ("tf23", 'did you mean "tf32".*using ieee')):
            result = self.traced(*command, GPUBLAS_PRECISION_F32=policy, **variables)
            self.assertRegex(result.stderr, warning)
            (call,) = self.calls()
            self.assertEqual((call["route"], call["precision"]), (self.plugin, "ieee"))

    def test_an_openmp_region(self):
        if self.guest("openmp"):
            self.skipTest("the compiler has no OpenMP")
        self.assertEqual(self.routes(), [self.plugin] * 32)

    def test_a_cancelled_thread_finishes_its_call(self):
        self.guest("cancel_amid_products")
        self.assertEqual(self.routes(), [self.plugin] * 4)

    @forks_amid_threads
    def test_a_fork_while_other_threads_are_on_the_device(self):
        self.guest("fork_amid_products")
        reasons = [call["reason"] for call in self.calls() if call["route"] != self.plugin]
        self.assertEqual(reasons, ["the process was forked after a driver started"] * 5)
        self.assertEqual(self.routes()[-1], self.plugin)

    def test_pythons_multiprocessing(self):
        script = """
import ctypes, multiprocessing, sys
def multiply(c):
    a, b, c, one = (ctypes.c_double(x) for x in (2, 3, c, 1))
    a, b, to = map(ctypes.byref, (a, b, c))
    ctypes.CDLL(None).cblas_dgemm(102, 111, 111, 1, 1, 1, one, a, 1, b, 1, one, to, 1)
    return c.value
if __name__ == "__main__":
    for method in sys.argv[1:]:
        with multiprocessing.get_context(method).Pool(2) as pool:
            assert pool.map_async(multiply, [1, 2]).get(200) == [7, 8]
        assert multiply(5) == 11
"""
        methods = "fork", "fork", "spawn"
        self.traced(sys.executable, self.write("pool.py", script), *methods, **preloading(LIBRARY))
        here = self.plugin
        self.assertEqual(self.routes(), [here] * 3 + ["host", "host", here] + [here] * 3)

    def test_gpublas_can_be_closed_and_opened_again(self):
        self.traced(LOADER, *[LIBRARY, LIBDIR / "gpublas" / "libblas.so.3"] * 2)
        self.assertEqual(self.routes(), [self.plugin] * 4)

    def test_a_module_may_call_as_it_is_opened_and_closed(self):
        self.traced(LOADER, EAGER, **preloading(LIBRARY))
        self.assertEqual(self.routes(), ["host" if self.plugin == "opencl" else self.plugin] * 2)

    def test_a_constructor_may_call_before_ours_have_run(self):
        self.traced(CLIENT, "2x2x2", **preloading(LIBRARY, EAGER))
        self.assertEqual(self.routes(), [self.plugin, self.plugin, "host"])

    def test_exit_handlers_use_the_host_on_any_thread(self):
        for way in ("exit_handler_with_a_thread", "exit_from_a_thread", "exit_from_a_caller"):
            self.guest(way)
            self.assertEqual(self.routes(), [self.plugin, "host"])

    def test_the_end_of_the_main_thread_is_no_exit(self):
        self.guest("main_thread_ends_first")
        self.assertEqual(self.routes(), [self.plugin])

    def test_an_xerbla_that_never_returns(self):
        self.assertEqual(self.guest("xerbla"), "DGEMM  8\nDGETRF 4\nDGEMM  8\n")
        self.assertEqual(self.routes(), [self.plugin] * 3)


class Mock(OnAnyPlugin, Case):
    plugin = "mock"

    def test_the_same_product_takes_tf32_with_permission(self):
        permitted = {"GPUBLAS_PRECISION_F32": "tf32", "MOCK_NARROW": 1, "GUEST_AMOUNT": 128}
        self.guest("identity_times_1024_and_a_half", **permitted)
        self.assertEqual(self.calls()[0]["precision"], "tf32")

    def test_estimates_raise_no_trap(self):
        self.guest("process_state", GPUBLAS_DISPATCH_OFFLOAD="auto")
        self.assertEqual(self.routes(), ["host", "host", "mock"])

    def test_a_cancellation_waits_for_the_choice_of_a_route(self):
        self.guest("cancel_amid_routing", GPUBLAS_DISPATCH_OFFLOAD="auto")
        self.assertEqual(len(self.routes()), 4)

    def test_a_cancellation_waits_for_the_cpus_part_of_a_solver(self):
        self.guest("cancel_amid_inverses", GUEST_AMOUNT=1100)
        self.assertEqual(self.routes(), ["mock"] * 4)

    def test_a_library_that_changes_the_floating_point_environment(self):
        odd = self.write("odd.so", (PROGRAMS / "libodd_plugin.so").read_bytes())
        self.guest("process_state", GPUBLAS_PLUGINS_PATH=self.home, GPUBLAS_PLUGINS_PRIORITY="odd")
        self.assertEqual(self.routes(), ["odd"] * 3)
        as_host = {"GPUBLAS_HOST_BLAS": odd, "GPUBLAS_DISPATCH_OFFLOAD": "never"}
        self.assertIn(
            "refusing", self.traced(PROGRAMS / "guest", "process_state", **as_host).stderr
        )

    def test_a_constructor_that_has_called_may_wait_for_an_openmp_region_on_the_host(self):
        module = self.need(PROGRAMS / "libparallel_module.so")
        self.traced(LOADER, module, GPUBLAS_DISPATCH_OFFLOAD="auto", **preloading(LIBRARY))
        self.assertEqual(self.routes(), ["host"] * 10)

    def test_an_exit_while_another_thread_calls(self):
        """The host has no destructor. OpenBLAS's crashes such a call, with or without gpublas."""
        host = self.need(REFERENCE_BLAS)
        for microseconds in (0, 1000, 10000, 100000):
            self.guest("exit_amid_a_call", GUEST_AMOUNT=microseconds, GPUBLAS_HOST_BLAS=host)

    @forks_amid_threads
    def test_a_fork_while_other_threads_ask_the_loader(self):
        self.execute(PROGRAMS / "guest", "fork_amid_copies")


class Opencl(OnAnyPlugin, Case):
    plugin = "opencl"

    def test_compiling_leaves_the_state_alone(self):
        """The second time, only PoCL's own cache is cold, and it compiles at the launch."""
        cold = {"XDG_CACHE_HOME": self.home / "cache", "POCL_WORK_GROUP_SPECIALIZATION": 1}
        for folder in ("first", "second"):
            self.guest("process_state", POCL_CACHE_DIR=self.home / folder, **cold)
            self.assertEqual(self.routes(), ["opencl"] * 3)


class Cuda(OnAnyPlugin, Case):
    plugin = "cuda"

    def test_the_current_context_stays(self):
        self.guest("cuda_context")
        self.assertEqual(self.routes(), ["cuda"] * 6)


if __name__ == "__main__":
    main()
