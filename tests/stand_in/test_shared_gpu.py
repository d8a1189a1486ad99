"""A GPU whose memory others use too, or that drives a display."""

import subprocess
import sys

from harness import CLIENT, COMMAND, FAMILIES, LIBRARY, main
from stand_ins import OnStandIn

MIB = 1 << 20
# Its output has 11 MiB.
WIDE = "1200x1200x1"


class Sharing:
    def test_a_call_leaves_some_of_what_is_free(self):
        self.multiply(WIDE)
        self.assertGreater(self.count("largest_bytes"), 10 * MIB)
        self.assertEqual(self.multiply(WIDE, STAND_IN_FREE_BYTES=11 * MIB), "")
        self.assertEqual(self.routes(), [self.plugin])
        self.assertLess(self.count("largest_bytes"), 10 * MIB)

    def test_a_native_call_says_that_its_workspace_does_not_fit(self):
        """LQ factors a copy, here of 8 MB."""
        script = """from ctypes import *
import sys
class Array(Structure):
    _fields_ = [("buffer", c_void_p), ("offset", c_int64), ("type", c_int)]
api, n, f64 = CDLL(sys.argv[1]), c_int64(1000), 1
context, queue, a, tau = c_void_p(), c_void_p(), Array(), Array()
api.gpublas_context_new(None, byref(context))
api.gpublas_queue_new(context, byref(queue))
for array in (a, tau):
    api.gpublas_buffer_new(context, f64, c_int64(10**6), byref(array))
assert api.gpublas_gelqf(queue, n, n, a, n, tau)
api.gpublas_last_error.restype = c_char_p
print(api.gpublas_last_error().decode())"""
        variables = self.settings | {"STAND_IN_FREE_BYTES": MIB}
        printed = self.execute(sys.executable, "-c", script, LIBRARY, **variables).stdout
        self.assertIn(f"{self.plugin}:0: out of memory for the workspace", printed)

    def test_an_integrated_gpu_has_the_hosts_free_memory(self):
        integrated = {"STAND_IN_INTEGRATED": 1, "STAND_IN_FREE_BYTES": 0}
        self.assertNotIn("overcommits", self.device()["capabilities"])
        self.assertIn("overcommits", self.device(**integrated)["capabilities"])
        self.multiply(WIDE, **integrated)
        self.assertGreater(self.count("largest_bytes"), 10 * MIB)

    def test_under_wsl_a_call_leaves_half_of_what_is_free(self):
        private = ["unshare", "--map-root-user", "--mount"]
        if subprocess.run([*private, "true"], capture_output=True, check=False).returncode:
            self.skipTest("this needs a mount namespace")
        script = 'mount -t tmpfs none /dev && touch /dev/dxg && exec "$@"'
        in_wsl = *private, "sh", "-c", script, "sh", COMMAND
        info = self.execute(*in_wsl, "info", **self.settings).stdout
        self.assertIn("overcommits, watchdog", info)
        product = "run", "--trace", self.trace, CLIENT, WIDE
        self.execute(*in_wsl, *product, **self.settings, STAND_IN_FREE_BYTES=20 * MIB)
        self.assertEqual(self.routes(), [self.plugin])
        self.assertLess(self.count("largest_bytes"), 10 * MIB)

    def launches(self, *command, **variables):
        """On a chip so slow that every launch is too long, with results that are the host's."""
        variables |= self.settings | {"STAND_IN_KILOHERTZ": 1}
        self.run_traced(*command, **variables)
        counts = []
        for has_watchdog in (0, 1):
            result = self.run_traced(*command, **variables, STAND_IN_WATCHDOG=has_watchdog)
            self.assertEqual(result.stdout, self.on_host(*command))
            self.assertEqual(self.routes(), [self.plugin])
            counts.append(self.count("launches"))
        return counts

    def test_a_watchdog_keeps_launches_short(self):
        self.assertEqual(self.launches(CLIENT, "300x200x9"), [1, 6])
        self.assertEqual(self.launches(CLIENT, "9x9x500*3"), [1, 4])
        for routine in ("gemm_batch_strided", "her2k", "hemm"):
            with self.subTest(routine):
                whole, cut = self.launches(FAMILIES, routine, 140, 5)
                self.assertGreater(cut, whole)

    def test_a_watchdog_cuts_no_reproducible_sum(self):
        fixed = {"GPUBLAS_PRECISION_REPRODUCIBLE": "true"}
        self.assertEqual(self.launches(CLIENT, "200x9x500", **fixed), [1, 2])


class Cuda(Sharing, OnStandIn):
    plugin = "cuda"

    def test_under_a_watchdog_each_step_of_a_chase_is_a_launch(self):
        order = 100
        script = f"""import numpy
a = numpy.random.default_rng(0).random(({order}, {order})); a += a.T
print(numpy.linalg.eigvalsh(a).round(6))"""
        command, counts = (sys.executable, "-c", script), []
        for has_watchdog in (0, 1):
            result = self.run_traced(*command, **self.settings, STAND_IN_WATCHDOG=has_watchdog)
            self.assertEqual(result.stdout, self.on_host(*command))
            self.assertEqual(self.routes("dsyevd"), [self.plugin])
            counts.append(self.count("launches"))
        self.assertGreater(counts[1], counts[0] + order)


class Hip(Sharing, OnStandIn):
    plugin = "hip"


if __name__ == "__main__":
    main()
