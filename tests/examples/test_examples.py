"""The examples, on each route.

They check their own answers. The host would give those too, so these tests check where they ran.
"""

import sys

from harness import BUILD, SOURCE, Case, forced_onto, main

EXAMPLES = BUILD / "examples"


class OnAnyRoute:
    route = ""

    def setUp(self):
        super().setUp()
        if self.route == "host":
            self.settings = {"GPUBLAS_PLUGINS_PRIORITY": "absent"}
        else:
            self.need_device(self.route)
            self.settings = forced_onto(self.route)

    def check_drop_in(self, command, routines):
        self.run_traced(*command, **self.settings)
        for routine in routines:
            self.assertEqual(set(self.routes(routine)), {self.route}, routine)

    def check_native(self, *command):
        printed = self.execute(*command, **self.settings).stdout
        self.assertRegex(printed, rf" on {self.route}(:\d+)?: right")

    def test_c(self):
        self.check_drop_in([EXAMPLES / "product", 200], ["dgemm"])

    def test_fortran(self):
        self.check_drop_in([self.need(EXAMPLES / "triangular_solve")], ["dgemm", "dtrsm"])

    def test_lapack_by_linking(self):
        self.execute(EXAMPLES / "linear_system", 200, GPUBLAS_LOG_TRACE=self.trace, **self.settings)
        self.assertEqual(self.routes("dgesv"), [self.route])

    def test_conjugate_gradient_on_the_best_device(self):
        self.check_native(EXAMPLES / "conjugate_gradient")

    def test_conjugate_gradient_on_a_named_device(self):
        self.check_native(EXAMPLES / "conjugate_gradient", self.route)


class Host(OnAnyRoute, Case):
    route = "host"

    def test_numpy(self):
        """test_drop_in.py runs it on the plugins."""
        command = [sys.executable, SOURCE / "examples" / "product.py", 200]
        self.check_drop_in(command, ["sgemm", "dgemm", "cgemm", "zgemm"])


class Opencl(OnAnyRoute, Case):
    route = "opencl"


class Cuda(OnAnyRoute, Case):
    route = "cuda"

    def test_a_shared_stream(self):
        self.check_native(self.need(EXAMPLES / "shared_stream"))


if __name__ == "__main__":
    main()
