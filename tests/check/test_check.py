"""gpublas check, on plugins that are right, wrong, or worse, and from an installation."""

import re
import shlex
import shutil

from harness import BUILD, LIBDIR, PROGRAMS, SOURCE, Case, main

ON_MOCK = {"GPUBLAS_PLUGINS_PATH": PROGRAMS / "plugins"}
QUICK = ("--cases", 2, "--largest", 20)


class Mock(Case):
    def check(self, *arguments, **options):
        return self.gpublas("check", *arguments, **ON_MOCK | options).stdout

    def test_a_right_plugin_passes_every_test(self):
        report = self.check("mock", "--strict", *QUICK)
        self.assertRegex(report, r"\nmock:0: 1\d\d passed, 0 failed, 0 declined, 0 not run")

    def test_the_report_describes_the_machine(self):
        self.write("config/gpublas/gpublas.ini", "[precision]\nf32 = tf32\nf64 = ieee\n")
        tuned = self.write("config/gpublas/tuned/mock/default.ini", "[gemm.f32]\nkernel = mock_a\n")
        report = self.check("mock", "--only", "*.gemm", MOCK_NARROW=1, GPUBLAS_SDOT_OFFLOAD="never")
        for fact in ("gpublas check ", "glibc", "host BLAS: /", 'Mock "device" (mock_1', tuned):
            self.assertIn(str(fact), report)
        settings = re.findall(r"^(\w+\.\w+) += ", report, re.MULTILINE)
        self.assertEqual(settings, ["plugins.path", "precision.f32", "sdot.offload"])

    def test_it_takes_the_first_usable_device_or_the_one_named(self):
        two = {"MOCK_DEVICES": 2, "GPUBLAS_PLUGINS_PRIORITY": "absent, mock"}
        for named, device in (((), "mock:0"), (("mock:1",), "mock:1"), (("host",), "host")):
            self.assertIn(f"\n{device}: 2 passed", self.check(*named, "--only", "*.dot", **two))
        report = self.check("--only", "*.dot", **two, GPUBLAS_DISPATCH_DEVICES="mock:1")
        self.assertIn("\nmock:1: 2 passed", report)

    def test_a_wrong_answer_is_reported_with_a_command_that_repeats_it(self):
        wrong = {"MOCK_WRONG_AT": 1, "MOCK_WRONG_BY": 0.5, "status": 1}
        for test in ("native.gemm", "cblas.symv", "solvers.potrf"):
            report = self.check("mock", "--only", test, "--seed", 3, *QUICK, **wrong)
            failure = re.search(
                rf"FAILED {test}\n.*\n.*(not within|residual).*\n +again: (.*)", report
            )
            self.assertTrue(failure, report)
            self.assertIn(failure[0], self.check(*shlex.split(failure[2])[2:], **wrong))

    def test_a_right_answer_by_the_wrong_route_fails(self):
        report = self.check("mock", "--only", "cblas.gemm", status=1, GPUBLAS_DGEMM_OFFLOAD="never")
        self.assertIn("dgemm on host: offload = never", report)

    def test_it_goes_on_after_a_crash_but_not_for_ever(self):
        report = self.check("mock", *QUICK, status=1, MOCK_CRASH_AT=9)
        self.assertRegex(report, r"FAILED native.axpy\n  call:  native: axpy .*\n.*crashed: Abort")
        self.assertIn("0 passed, 10 failed", report)

    def test_it_stops_at_a_hang(self):
        report = self.check("mock", *QUICK, "--timeout", 10, status=1, MOCK_HANG_AT=9)
        self.assertIn("it hung", report)
        self.assertIn("0 passed, 1 failed", report)

    def test_it_survives_a_device_that_never_starts(self):
        self.assertIn("devices: Abort", self.check("mock", status=1, MOCK_CRASH_AT=1))
        self.assertIn("hung", self.check("mock", "--timeout", 1, status=1, MOCK_HANG_AT=1))
        self.assertIn("a planted failure", self.check("mock", status=1, MOCK_FAIL_AT=1))

    def test_having_no_device_is_a_failure(self):
        self.assertIn("not installed", self.check("absent", status=1))
        self.assertIn("no usable device for mock:3", self.check("mock:3", status=1))
        self.assertIn("no usable device", self.check(status=1, GPUBLAS_PLUGINS_PRIORITY="absent"))

    def test_usage_errors(self):
        for words in ("--cases 0", "--seed x", "--level 4", "--only", "--what", "a", "--only no"):
            result = self.gpublas("check", "mock", *words.split(), status=2, **ON_MOCK)
            self.assertIn("gpublas: ", result.stderr)


class Example(Case):
    def test_it_builds_outside_the_tree_and_passes_an_installed_check(self):
        cache = (BUILD / "CMakeCache.txt").read_text()
        cmake = re.search(r"^CMAKE_COMMAND:\w+=(.*)", cache, re.MULTILINE)[1]
        prefix, plain = self.home / "prefix", {"LD_PRELOAD": ""}
        for part in ("library", "development", "command"):
            install = ("--install", BUILD, "--prefix", prefix, "--component", part)
            self.execute(cmake, *install, DESTDIR=self.home / "root", **plain)
        (self.home / "root" / prefix.relative_to("/")).rename(prefix)
        shutil.copytree(SOURCE / "examples" / "plugin", self.home / "plugin")
        package = prefix / LIBDIR.relative_to(BUILD) / "cmake" / "gpublas"
        self.execute(cmake, "-S", "plugin", "-B", "build", f"-Dgpublas_DIR={package}", **plain)
        self.execute(cmake, "--build", "build", **plain)

        def check(*arguments, status=0):
            command = (prefix / "bin" / "gpublas", "check", "example", *QUICK, *arguments)
            found = {"GPUBLAS_PLUGINS_PATH": self.home / "build"}
            return self.execute(*command, status=status, **found).stdout

        report = check()
        self.assertRegex(report, r"(?s)some calls declined:.* native\.gemm\b.* cblas\.gemm\b")
        self.assertRegex(report, r"\d+ passed, 0 failed, \d\d+ declined, 0 not run")
        self.assertIn("the device declined", check("--strict", "--only", "cblas.gemm", status=1))
        self.assertIn("0 passed, 0 failed, 2 declined", check("--only", "*.dot", status=1))


if __name__ == "__main__":
    main()
