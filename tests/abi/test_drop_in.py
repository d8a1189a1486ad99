"""gpublas in place of a program's BLAS: ways in, hosts, conventions and errors."""

import json
import shutil
import sys

from harness import (
    BUILD,
    CLIENT,
    LIBDIR,
    LIBRARY,
    MOCK,
    MOCK_PLUGIN,
    NO_SYSTEM_BLAS,
    PROGRAMS,
    REFERENCE_BLAS,
    SOURCE,
    SYSTEM_LIBDIR,
    Case,
    forced_onto,
    main,
    preloading,
)

LINKED_CLIENT = PROGRAMS / "linked_client"
WIDE_BLAS = SYSTEM_LIBDIR / "libopenblas64.so.0"
AS_SYSTEM_BLAS = {"LD_LIBRARY_PATH": LIBDIR / "gpublas"}


class WaysIn(Case):
    def check_offloads(self, program, **variables):
        self.execute(program, "small", GPUBLAS_LOG_TRACE=self.trace, **MOCK, **variables)
        self.assertEqual(self.routes(), ["mock"] * 6)

    def test_by_linking(self):
        self.check_offloads(LINKED_CLIENT)

    def test_by_preloading(self):
        self.check_offloads(CLIENT, **preloading(LIBRARY))

    def test_by_the_search_path(self):
        self.check_offloads(CLIENT, **AS_SYSTEM_BLAS)

    def test_past_another_blas_that_is_preloaded_first(self):
        self.run_traced(CLIENT, "small", **MOCK, **preloading(self.need(REFERENCE_BLAS)))
        self.assertEqual(self.routes(), ["mock"] * 6)

    def test_both_libraries_share_one_set_of_counters(self):
        script = f"""
import ctypes
for path in {[str(LIBRARY), str(LIBDIR / "gpublas" / "libblas.so.3")]}:
    ctypes.CDLL(path).cblas_dcopy(0, None, 1, None, 1)
"""
        summary = self.execute(sys.executable, "-c", script, GPUBLAS_LOG_SUMMARY="1").stderr
        self.assertEqual(summary.count("gpublas summary"), 1)
        self.assertRegex(summary, r"dcopy +host +2 ")

    def test_a_moved_installation_finds_its_files(self):
        self.execute("cmake", "--install", BUILD, "--prefix", self.home / "first")
        prefix = (self.home / "first").rename(self.home / "moved here")
        plugins = prefix / LIBDIR.relative_to(BUILD) / "gpublas" / "plugins"
        plugins.mkdir(exist_ok=True)
        shutil.copy(MOCK_PLUGIN, plugins)
        (plugins / "absent.so").symlink_to("nowhere")
        settings = "[plugins]\npriority = absent mock\n[dispatch]\noffload = always\n"
        (prefix / "etc" / "gpublas.ini").write_text(settings)
        in_deleted_directory = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" 3x4x5'
        command = [prefix / "bin" / "gpublas", "run", "--trace", self.trace.name]
        self.execute(*command, "sh", "-c", in_deleted_directory, CLIENT)
        self.assertEqual(self.routes(), ["mock"])


class Quiet(Case):
    def test_small_calls_load_no_plugin_and_start_no_thread(self):
        host = self.need(REFERENCE_BLAS).parent
        result = self.gpublas("run", CLIENT, "small", "100x100x100", "state", LD_LIBRARY_PATH=host)
        self.assertEqual((result.stdout, result.stderr), ("threads 1 plugins 0\n", ""))

    def test_a_program_without_blas_is_left_alone(self):
        result = self.gpublas("run", "cat", "/proc/self/maps", GPUBLAS_LOG_LEVEL="x")
        self.assertEqual(result.stderr, "")
        self.assertIn("libgpublas", result.stdout)
        self.assertNotRegex(result.stdout, "/plugins/|openblas")

    def test_true_is_silent_and_loads_no_driver(self):
        result = self.execute("/bin/true", **MOCK, **preloading(LIBRARY))
        self.assertEqual((result.stdout, result.stderr), ("", ""))
        loads = self.execute("/bin/true", LD_DEBUG="files", **MOCK, **preloading(LIBRARY)).stderr
        self.assertIn("libgpublas", loads)
        self.assertNotIn("dynamically loaded", loads)

    def test_with_no_plugin_the_host_computes_silently(self):
        alone = self.write(f"lib/{LIBRARY.name}", LIBRARY.read_bytes())
        forced = {"GPUBLAS_DISPATCH_OFFLOAD": "always", "GPUBLAS_PLUGINS_PATH": ""}
        result = self.execute(
            CLIENT, "9x9x9", GPUBLAS_LOG_TRACE=self.trace, **forced, **preloading(alone)
        )
        self.assertEqual((result.stdout, result.stderr), ("", ""))
        self.assertEqual(self.calls()[0]["reason"], "no usable device; see gpublas info")

    def test_a_module_that_called_can_be_unloaded(self):
        script = """
import _ctypes, ctypes, sys
module = ctypes.CDLL(sys.argv[1])
assert module.main(2, (ctypes.c_char_p * 2)(b"", b"small")) == 0
_ctypes.dlclose(module._handle)
assert "client_module" not in open("/proc/self/maps").read()
"""
        self.gpublas("run", sys.executable, "-c", script, PROGRAMS / "libclient_module.so")

    def test_a_constructor_may_call_while_another_thread_makes_the_first_call(self):
        race = PROGRAMS / "constructor_race", PROGRAMS / "libconstructor_race_module.so"
        self.run_traced(*race, **MOCK)
        self.assertEqual(self.routes("dgemm"), ["mock", "mock"])

    def test_an_exit_handler_uses_the_host(self):
        for actions in (["at-exit"], ["at-exit", "2x2x2"], ["2x2x2", "at-exit"]):
            self.run_traced(CLIENT, *actions, **MOCK)
            self.assertEqual(self.routes(), ["mock"] * (len(actions) - 1) + ["host"])


class Hosts(Case):
    def host_of(self, program, **variables):
        log = self.execute(program, "small", "small", GPUBLAS_LOG_LEVEL="info", **variables).stderr
        return log.split("the host BLAS is ")[1].strip(), log

    def test_the_host_is_the_one_that_the_program_would_have_used(self):
        for folder in ("blas", "blis-openmp", "openblas-pthread"):
            directory = self.need(SYSTEM_LIBDIR / folder)
            expected = f"{directory}/libblas.so.3"
            preloaded = preloading(LIBRARY) | {"LD_LIBRARY_PATH": directory}
            self.assertEqual(self.host_of(CLIENT, **preloaded)[0], expected)
            in_front = f"{LIBDIR / 'gpublas'}:{directory}"
            self.assertEqual(self.host_of(CLIENT, LD_LIBRARY_PATH=in_front)[0], expected)

    def test_otherwise_it_is_the_fastest_installed(self):
        self.assertRegex(self.host_of(LINKED_CLIENT)[0], "openblas|mkl")

    def test_the_current_directory_is_not_searched(self):
        shutil.copy(self.need(REFERENCE_BLAS), self.home / "libmkl_rt.so.2")
        self.assertTrue(self.host_of(LINKED_CLIENT, LD_LIBRARY_PATH=".:")[0].startswith("/"))
        self.assertNotIn(str(self.home), self.host_of(LINKED_CLIENT, LD_LIBRARY_PATH=".:")[0])

    def test_a_named_host_with_other_conventions(self):
        odd = PROGRAMS / "libodd_blas.so"
        self.assertEqual(self.host_of(LINKED_CLIENT, GPUBLAS_HOST_BLAS=odd)[0], str(odd))

    def test_a_wrong_scasum_is_replaced_and_a_right_one_is_not(self):
        script = """
import sys
from ctypes import CDLL, byref, c_float, c_int, c_int64
blas = CDLL(sys.argv[1])
blas.scasum_.restype = blas.cblas_scasum.restype = blas.scasum_64_.restype = c_float
x, result = (c_float * 160)(*range(0, -160, -1)), c_float()
for n in range(40):
    for step in (1, 2):
        blas.scasumsub_(byref(c_int(n)), x, byref(c_int(step)), byref(result))
        sums = {
            result.value,
            blas.cblas_scasum(n, x, step),
            blas.scasum_(byref(c_int(n)), x, byref(c_int(step))),
            blas.scasum_64_(byref(c_int64(n)), x, byref(c_int64(step))),
        }
        assert sums == {2 * step * n * (n - 1) + n}, (n, step, sums)
assert blas.cblas_scasum(9, x, 0) == blas.cblas_scasum(9, x, -1) == 0
"""
        faulty = PROGRAMS / "libfaulty_blas.so"
        for host in (faulty, self.need(REFERENCE_BLAS)):
            for trace in ({}, {"GPUBLAS_LOG_TRACE": self.trace}):
                variables = {"GPUBLAS_HOST_BLAS": host, "GPUBLAS_LOG_LEVEL": "info", **trace}
                log = self.execute(sys.executable, "-c", script, LIBRARY, **variables).stderr
                self.assertEqual(log.count("gives wrong sums"), int(host == faulty))

    def test_an_unfit_host_is_refused_with_its_reason(self):
        for path, reason in {
            self.need(WIDE_BLAS): "64-bit integers",
            LIBDIR / "gpublas" / "libblas.so.3": "gpublas itself",
            MOCK_PLUGIN: "not a BLAS",
            self.home / "missing.so": "No such file",
            self.write("short.so", self.need(REFERENCE_BLAS).read_bytes()[:9000]): "cut short",
        }.items():
            host, log = self.host_of(LINKED_CLIENT, GPUBLAS_HOST_BLAS=path)
            self.assertRegex(log, f"warning: host.blas: refusing .*{reason}")
            self.assertNotEqual(host, str(path))

    def test_with_no_host_one_message_names_the_package(self):
        message = self.execute(LINKED_CLIENT, "small", status=127, **NO_SYSTEM_BLAS).stderr
        self.assertEqual(message.count("\n"), 1)
        self.assertIn("libopenblas0", message)


class OtherConventions(Case):
    def test_64_bit_integers_under_the_plain_names_are_offloaded(self):
        program = self.need(PROGRAMS / "wide_client")
        self.gpublas("run", program)
        self.run_traced(program, **MOCK)
        self.assertEqual(self.routes("dgemm") + self.routes("dgetrf"), ["mock"] * 2)

    def test_one_process_may_hold_callers_of_both_widths(self):
        modules = [PROGRAMS / "libclient_module.so", self.need(PROGRAMS / "libwide_module.so")]
        script = """
import ctypes, sys
arguments = (ctypes.c_char_p * 2)(b"", b"small")
for path in sys.argv[1:] * 2:
    assert ctypes.CDLL(path).main(2, arguments) == 0
"""
        for order in (modules, modules[::-1]):
            self.gpublas("run", sys.executable, "-c", script, *order)
            self.run_traced(sys.executable, "-c", script, *order, **MOCK)
            self.assertEqual(self.routes("dgemm"), ["mock"] * 4)

    def test_results_may_come_back_another_way(self):
        self.gpublas("run", PROGRAMS / "odd_client")
        self.execute(PROGRAMS / "odd_client", **MOCK, **preloading(LIBRARY))
        self.run_traced(PROGRAMS / "whole_odd_client", **MOCK)
        self.assertEqual(self.routes(), ["mock"] * 2)

    def test_a_wide_callers_routine_may_lie_in_another_library(self):
        self.gpublas("run", self.need(PROGRAMS / "split_client"))


class BadArguments(Case):
    def test_the_programs_xerbla_hears_of_each_once(self):
        result = self.gpublas("run", PROGRAMS / "client_with_xerbla", "small", "bad")
        self.assertEqual(result.stdout, "xerbla 'DGEMV ' 2\nxerbla 'DGEMM ' 8\n")
        self.assertEqual(result.stderr, "")

    def test_ours_prints_a_line_and_returns(self):
        for host in ("", self.need(REFERENCE_BLAS)):
            result = self.execute(LINKED_CLIENT, "bad", GPUBLAS_HOST_BLAS=host)
            self.assertEqual(result.stdout, "")
            self.assertRegex(
                result.stderr, r"\A.*DGEMV: parameter 2 .*\n.*DGEMM: parameter 8 .*\n\Z"
            )


class Numpy(Case):
    """Whichever NumPy the tests' Python has: Debian's over the system's BLAS, or pip's wheel."""

    def check_example(self, plugin):
        self.need_device(plugin)
        example = SOURCE / "examples" / "product.py"
        self.run_traced(sys.executable, example, "200", **forced_onto(plugin))
        for routine in ("sgemm", "dgemm", "cgemm", "zgemm"):
            self.assertEqual(set(self.routes(routine)), {plugin})

    def test_products_run_on_opencl(self):
        self.check_example("opencl")

    def test_products_run_on_cuda(self):
        self.check_example("cuda")

    def test_under_the_system_soname(self):
        script = "import numpy as n; a = n.arange(4.).reshape(2, 2); print(n.linalg.inv(a) @ a + 0)"
        printed = self.execute(sys.executable, "-c", script, **AS_SYSTEM_BLAS, **MOCK).stdout
        self.assertEqual(json.loads(printed.replace(".", "").replace(" ", ",")), [[1, 0], [0, 1]])

    def test_its_own_xerbla_still_wins(self):
        script = """
import numpy as n, numpy.linalg.lapack_lite as lite
a = n.array([[1.0]])
try:
    lite.dorgqr(1, 1, 1, a, 0, a, a, 0, 0)
except ValueError as error:
    print(error)
"""
        alone = self.execute(sys.executable, "-c", script).stdout
        self.assertIn("DORGQR", alone)
        self.assertEqual(self.gpublas("run", sys.executable, "-c", script).stdout, alone)


if __name__ == "__main__":
    main()
