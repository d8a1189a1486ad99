"""Batches from host memory: their routes and records, and a mock device that fails them."""

from harness import MOCK, PROGRAMS, main
from solver_harness import SolverCase

SMALL_RUNS = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M"}


class Batches(SolverCase):
    program = PROGRAMS / "lapack" / "one_batch"

    def traced(self, problem, **variables):
        self.trace.unlink(missing_ok=True)
        variables = MOCK | {"GPUBLAS_LOG_TRACE": self.trace} | variables
        self.assertEqual(self.execute(self.program, *problem.split(), **variables).stderr, "")
        (call,) = self.calls()
        return call

    def test_each_operation_in_turn(self):
        for problem in (
            "sgetrf_batch_strided LLNN 5 0 7",
            "zgetrs_batch_strided LLCN 4 2 3",
            "dgesv_batch_strided LLNN 4 2 7",
            "cgetri_batch_strided LLNN 4 0 7",
            "zpotrf_batch_strided LUNN 4 0 7",
            "spotrs_batch_strided LLNN 4 2 3",
            "cposv_batch_strided LUNN 4 2 7",
            "ztrsm_batch_strided RUCN 4 2 3",
            "dtrsm_batch_strided RLNN0 4 2 3",
        ):
            self.assertLessEqual(self.fail_each_operation(problem), 3, problem)

    def test_each_download_of_more_runs_than_have_room(self):
        for problem in (
            "dgesv_batch_strided LLNN 2 100 1500",
            "zposv_batch_strided LUNN 2 50 1500",
            "dtrsm_batch_strided RLTU 2 100 3000",
        ):
            downloads = self.solve_on_device(problem, **SMALL_RUNS).counters["downloads"]
            self.assertGreater(downloads, 4 if "trsm" not in problem else 1)
            for download in range(1, downloads + 1):
                with self.subTest(problem, download=download):
                    self.solve_with_failure(problem, MOCK_FAIL_DOWN=download, **SMALL_RUNS)

    def test_runs_overlap_and_cross_once(self):
        problem, elements = "dgetrf_batch_strided LLNN 8 0 12000", 8 * 8 * 12000
        for order in (0, 1):
            counters = self.solve_on_device(
                problem, MOCK_SLOW_KERNELS=1, MOCK_NEWEST_FIRST=order, **SMALL_RUNS
            ).counters
            self.assertEqual(counters["uploaded_bytes"], 8 * elements)
            self.assertLessEqual(counters["device_bytes"], 4 << 20)
            self.assertLess(counters["stalls"], counters["primitives"] / 2)

    def test_large_members_go_one_at_a_time(self):
        problem = "dposv_batch_strided LLNN 2 70000 3"
        downloads = self.solve_on_device(problem, **SMALL_RUNS).counters["downloads"]
        self.solve_with_failure(problem, MOCK_FAIL_DOWN=downloads // 2, **SMALL_RUNS)

    def test_without_memory_the_host_does_it_all(self):
        run = self.solve_with_failure("dgesv_batch_strided LLNN 20 2 100", MOCK_MEMORY=1e5)
        self.assertIn("memory", run.call["reason"])

    def test_a_plugin_of_the_first_version_leaves_them_to_the_host(self):
        frozen = {"GPUBLAS_PLUGINS_PATH": PROGRAMS / "abi", "GPUBLAS_PLUGINS_PRIORITY": "frozen"}
        for plugin, variables in (("frozen", frozen), ("mock", {"MOCK_NO_BATCHES": 1})):
            for stem in ("getrf", "getrs", "gesv", "getri", "potrf", "potrs", "posv"):
                for device in ("", plugin):
                    call = self.traced(f"d{stem}_batch_strided LUTN 5 2 7 {device}", **variables)
                    self.assertEqual(call["route"], "host")
                    self.assertRegex(call["reason"], "the device declined")

    def test_a_kernel_that_fails_to_build_leaves_the_batch_to_the_host(self):
        pack, tri, permute, panel = 1, 2, 7, 8
        for primitive in (pack, tri, permute, panel):
            call = self.traced("dgesv_batch_strided LLNN 5 2 7", MOCK_UNBUILT=primitive)
            self.assertEqual(call["reason"], "the device declined the call")

    def test_the_route_goes_by_the_whole_batch(self):
        auto = {"GPUBLAS_DISPATCH_OFFLOAD": "auto", "GPUBLAS_DGESV_BATCH_STRIDED_OFFLOAD": "auto"}
        few = self.traced("dgesv_batch_strided LLNN 20 1 10", **auto)
        self.assertEqual(few["reason"], "too small to gain from a device")
        many = self.traced("dgesv_batch_strided LLNN 20 1 1000", **auto)
        self.assertNotEqual(many["reason"], few["reason"])

    def test_the_record_counts_every_member(self):
        call = self.traced("dgetrs_batch_strided LLNN 6 2 7")
        sizes = [call[key] for key in ("route", "n", "k", "batch", "flops")]
        self.assertEqual(sizes, ["mock", 6, 2, 7, 2 * 6 * 6 * 2 * 7])
        self.assertIn("dgetrs_batch_strided", self.gpublas("report", self.trace).stdout)


if __name__ == "__main__":
    main()
