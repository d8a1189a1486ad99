"""Sixteen calling threads on the mock. The preset `threads` runs this under ThreadSanitizer."""

from harness import MOCK, PROGRAMS, SLOW_CLOCK, Case, main

ROUTINES = {"dgemm", "dtrsm", "dgesv", "dposv", "ddot"}
CALLS_IN_A_ROUND = 16 * 6 + 4


class Threads(Case):
    def call(self, *arguments, **variables):
        settings = MOCK | {
            "GPUBLAS_LOG_TRACE": self.trace,
            "GPUBLAS_LOG_SUMMARY": "true",
            # ThreadSanitizer cannot see how the host's own threads wait for each other.
            "OPENBLAS_NUM_THREADS": 1,
        }
        return self.execute(PROGRAMS / "many_threads", *arguments, **settings | variables).stderr

    def test_all_on_one_device(self):
        self.assertRegex(self.call(2), r"dposv +mock +64 ")
        self.assertEqual(self.routes(), ["mock"] * 2 * CALLS_IN_A_ROUND)
        self.assertEqual({call["routine"] for call in self.calls()}, ROUTINES)

    def test_straight_to_the_host(self):
        unobserved = {"GPUBLAS_LOG_TRACE": "", "GPUBLAS_LOG_SUMMARY": ""}
        self.assertEqual(self.call(3, GPUBLAS_DISPATCH_OFFLOAD="auto", **unobserved), "")

    def test_by_estimates(self):
        self.call(3, GPUBLAS_DISPATCH_OFFLOAD="auto", **SLOW_CLOCK)
        weighed = [call for call in self.calls("dgemm") if call["k"] == 128]
        self.assertEqual(len(weighed), 12)
        for call in weighed:
            self.assertRegex(call["reason"], "estimate|to repay")

    def test_verified(self):
        self.call(1, GPUBLAS_PRECISION_VERIFY="true", GPUBLAS_PRECISION_REPRODUCIBLE="true")
        self.assertEqual(set(self.routes()), {"mock"})

    def test_a_device_fails_under_them(self):
        rule = "[gemm.f64]\nmin_n = 256\nkernel = mock_faults"
        self.write("config/gpublas/tuned/mock/default.ini", rule)
        self.assertEqual(self.call(2).count("warning"), 1)
        self.assertEqual({call["route"] for call in self.calls("dgemm")[-16:]}, {"host"})

    def test_idle_memory_is_given_back_between_their_calls(self):
        messages = self.call(2, 9000, GPUBLAS_LOG_LEVEL="debug")
        self.assertIn("gives back its idle memory: done", messages)
        self.assertEqual(set(self.routes()), {"mock"})

    def test_shared_between_devices(self):
        two = self.with_copies_of_the_mock("twin") | {
            "GPUBLAS_PLUGINS_PRIORITY": "mock twin",
            "GPUBLAS_DISPATCH_DEVICES": "all",
            "MOCK_FLOPS": 1e6,
            "MOCK_BUS_twin": 2,
        }
        # Only without solvers is the first product sure to find both devices free.
        self.call(1, **two, GPUBLAS_DISPATCH_OFFLOAD="never", GPUBLAS_DGEMM_OFFLOAD="always")
        self.assertIn("mock,twin", self.routes())
        self.trace.unlink()
        self.call(2, **two)
        self.assertNotIn("host", self.routes())


if __name__ == "__main__":
    main()
