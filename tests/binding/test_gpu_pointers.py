"""Device and managed pointers in BLAS's and LAPACK's names. Usage: test_gpu_pointers.py PLUGIN."""

import os
import sys
from pathlib import Path

from harness import LIBRARY, Case, main, preloading

PLUGIN = sys.argv.pop(1)
PROGRAM = [sys.executable, Path(__file__).with_name("gpu_program.py"), PLUGIN, LIBRARY]


class Pointers(Case):
    def setUp(self):
        super().setUp()
        self.need_device(PLUGIN)

    def scenario(self, name, **variables):
        """Returns its standard error."""
        self.trace.unlink(missing_ok=True)
        variables = {"GPUBLAS_LOG_TRACE": self.trace} | variables
        return self.execute(*PROGRAM, name, **variables).stderr

    def need_stand_in(self):
        if "STAND_IN_HIDES_MEMORY" not in os.environ:
            self.skipTest("this needs a stand-in for the driver")

    def test_every_routine_takes_any_mixture(self):
        self.assertEqual(self.scenario("every_routine"), "")

    def test_empty_matrices_zero_scalars_and_workspace_queries(self):
        self.assertNotIn("GPU's memory", self.scenario("corners"))

    def test_with_offload_never_the_host_works_on_copies(self):
        self.assertEqual(self.scenario("never", GPUBLAS_DISPATCH_OFFLOAD="never"), "")

    def test_managed_memory_goes_by_its_size(self):
        self.assertEqual(self.scenario("sizes"), "")

    def test_small_calls_that_nothing_observes_by_each_way_in(self):
        unseen = {"GPUBLAS_LOG_TRACE": "", "GPUBLAS_SSYRK_OFFLOAD": "always"}
        for way in ({}, preloading(LIBRARY), {"GPUBLAS_DGEMM_OFFLOAD": "never"}):
            self.assertEqual(self.scenario("late_driver", **unseen, **way), "")
        self.assertEqual(self.gpublas("run", "--", *PROGRAM, "late_driver", **unseen).stderr, "")

    def test_a_batchs_members_are_copied_together(self):
        self.need_stand_in()
        self.scenario("many_members")

    def test_threads_share_the_gpu(self):
        self.scenario("threads")
        self.assertEqual(self.routes(), [PLUGIN] * 40)

    def test_host_arrays_initialise_no_driver(self):
        self.scenario("idle_driver")
        self.assertEqual(self.routes(), ["host", PLUGIN])

    def test_arrays_in_the_heap_need_no_query(self):
        self.need_stand_in()
        self.scenario("heap", GPUBLAS_LOG_TRACE="")

    def test_a_batch_may_lack_the_lists_that_it_does_not_read(self):
        self.scenario("absent_lists")

    def test_a_host_address_may_become_the_devices(self):
        self.need_stand_in()
        self.scenario("reused_address", GPUBLAS_LOG_TRACE="")

    def test_a_host_array_that_does_not_fit_stays_there(self):
        self.need_stand_in()
        self.scenario("too_large")

    def test_pools_a_reset_and_the_programs_own_context(self):
        if PLUGIN != "cuda" or "STAND_IN_HIDES_MEMORY" in os.environ:
            self.skipTest("this needs NVIDIA's driver")
        self.scenario("contexts")
        self.assertEqual(self.routes(), ["cuda"] * 5)

    def test_without_the_plugin_nothing_changes(self):
        errors = self.scenario("unserved", GPUBLAS_PLUGINS_PRIORITY="absent")
        cause = f'was given a GPU\'s memory, and changed nothing: there is no device "{PLUGIN}:0"'
        self.assertIn(f"dgemm {cause}", errors)
        self.assertIn(f"dgetrf {cause}", errors)

    def test_level_1_and_an_array_that_is_too_short_are_refused(self):
        errors = self.scenario("refusals")
        self.assertRegex(errors, "dscal .* changed nothing: levels 1 and 2")
        self.assertRegex(errors, "dgemm .* changed nothing: .* last byte")

    def test_an_empty_vector_may_point_anywhere(self):
        for trace in ("", self.trace):
            self.assertEqual(self.scenario("empty_vectors", GPUBLAS_LOG_TRACE=trace), "")

    def test_levels_1_and_2_are_refused_though_nothing_observes_them(self):
        for way in ({}, preloading(LIBRARY)):
            errors = self.scenario("vectors", GPUBLAS_LOG_TRACE="", **way)
            for routine in ("dscal", "dcopy", "dgemv"):
                self.assertRegex(errors, f"{routine} .* changed nothing: levels 1 and 2")

    def test_the_gpu_that_has_the_data_works_and_two_are_refused(self):
        self.need_stand_in()
        if PLUGIN == "cuda":
            self.skipTest("the stand-in for CUDA has one GPU")
        self.assertIn("on two GPUs, hip:0 and hip:1", self.scenario("two_gpus"))
        self.assertEqual([call["device"] for call in self.calls()], ["hip:1"])

    def test_a_failure_is_reported(self):
        self.need_stand_in()
        self.assertRegex(self.scenario("failure"), "dgemm .* failed: .*refused by the stand-in")


if __name__ == "__main__":
    main()
