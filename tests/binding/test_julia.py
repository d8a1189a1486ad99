"""Julia, whose libblastrampoline opens its back end with RTLD_DEEPBIND and dlsym."""

import shutil
import unittest

from building import SOURCES
from comparing import RUN, WITHOUT, Comparison
from harness import LIBRARY, SANITIZER, main


@unittest.skipIf(SANITIZER, "AddressSanitizer refuses RTLD_DEEPBIND")
class Julia(Comparison):
    def compare_julia(self, way, *arguments):
        julia = self.need(shutil.which("julia") or "julia")
        command = [julia, "--startup-file=no", "-O0", SOURCES / "products.jl"]
        variables = {"JULIA_DEPOT_PATH": f"{self.home}:", "LD_LIBRARY_PATH": ""}
        expected = self.succeed(WITHOUT, command, **variables)
        self.assertEqual(expected.stdout.count("true"), 4)

        self.assert_same(self.start(way, [*command, *arguments], **variables), expected)

        forced = {f"GPUBLAS_{name}_OFFLOAD": "always" for name in ("DGEMM", "DGETRF", "DGETRS")}
        got = self.start(way, [*command, *arguments], traced=True, **forced, **variables)
        self.assert_same(got, expected)
        for routine in ("dgemm", "dgetrf", "dgetrs"):
            self.assertEqual(set(self.routes(routine)), {"mock"}, routine)
        self.assertEqual(set(self.routes("ddot")), {"host"})

    def test_run_reaches_it_unmodified(self):
        self.compare_julia(RUN)

    def test_gpublas_works_as_a_back_end(self):
        self.compare_julia(WITHOUT, LIBRARY)

    def test_gpublas_works_as_a_back_end_under_run(self):
        self.compare_julia(RUN, LIBRARY)


if __name__ == "__main__":
    main()
