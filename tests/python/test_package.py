"""The Python package as users get it. pip installs it from a git URL beside NumPy 2, and the wheel
from that beside the system's NumPy. .ci/run makes the first Python, which has the tools."""

import functools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from harness import LIBRARY, MOCK, SOURCE, Case, forced_onto, main

TOOLS = SOURCE / "build-tools/python/bin/python"
PROGRAMS = Path(__file__).parent / "programs"
# The harness's variables are for the tests' own programs.
PLAIN = {"PYTHONPATH": "", "OPENBLAS_NUM_THREADS": 1, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
NO_DEVICE = {"GPUBLAS_PLUGINS_PRIORITY": "opencl", "OCL_ICD_VENDORS": "/dev/null"}


def run(*command, **options):
    result = subprocess.run(command, text=True, capture_output=True, check=False, **options)
    if result.returncode != 0:
        raise RuntimeError(f"{command}:\n{result.stdout[-4000:]}{result.stderr[-4000:]}")
    return result.stdout


def commit_working_tree(clone):
    """Returns the URL of a commit that has the changes that are not yet committed."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=SOURCE)
    for name in listing.split("\0"):
        if (SOURCE / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, clone / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        run("git", *identity, *words, cwd=clone)
    return f"git+{clone.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=clone).strip()}"


@functools.cache
def installed():
    """The wheel, and the two virtual environments."""
    scratch = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(scratch.cleanup)
    root = Path(scratch.name).resolve()
    new, old = root / "new", root / "old"
    for python, folder in ((TOOLS, new), (sys.executable, old)):
        run(python, "-m", "venv", "--without-pip", "--system-site-packages", folder)
    options = ("install", "--no-index", "--no-build-isolation", "--cache-dir", root / "cache")
    # The vendors' kernels take many minutes, and other tests have them.
    plugins = ("-Ccmake.define.GPUBLAS_CUDA=OFF", "-Ccmake.define.GPUBLAS_HIP=OFF")
    run(new / "bin/python", "-m", "pip", *options, *plugins, commit_working_tree(root / "clone"))
    (wheel,) = (root / "cache").rglob("*.whl")
    run(TOOLS, "-m", "pip", "--python", old / "bin/python", *options, wheel)
    return wheel, new, old


class PackageCase(Case):
    def setUp(self):
        super().setUp()
        self.need(TOOLS)
        self.wheel, self.new, self.old = installed()
        self.prefix = self.new

    def python(self, *arguments, **variables):
        return self.execute(self.prefix / "bin/python", *arguments, **PLAIN | variables)


class Package(PackageCase):
    JOB = (
        "import numpy\n"
        "a = numpy.random.default_rng(0).random((200, 200)) + 200 * numpy.eye(200)\n"
        "assert abs(a @ a - numpy.einsum('ik,kj->ij', a, a)).max() < 1e-9\n"
    )

    def test_the_wheel_needs_only_the_c_library_and_serves_every_python(self):
        self.assertRegex(self.wheel.name, r"-py3-none-linux_")
        with zipfile.ZipFile(self.wheel) as wheel:
            wheel.extractall(self.home)
        files = [path for path in (self.home / "gpublas").rglob("*") if path.is_file()]
        binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
        self.assertLessEqual({"gpublas", "opencl.so"}, {path.name for path in binaries})
        self.assertIn(self.home / "gpublas/py.typed", files)
        self.assertTrue(list(self.home.glob("gpublas/share/gpublas/tuned/opencl/*.ini")))
        needed = re.findall(r"NEEDED.*\[(lib\w+)", run("readelf", "-d", *binaries))
        self.assertLessEqual(set(needed), {"libc", "libm", "libdl", "libpthread", "libgpublas"})
        self.assertNotRegex(run("nm", "-Du", *binaries), r" cl[A-Z]")

    def test_each_installation_runs_a_script_on_opencl(self):
        self.need_device("opencl")
        self.write("folder/neighbour.py", "")
        script = self.write(
            "folder/job.py", f"import neighbour, sys\n{self.JOB}print(__name__, sys.argv[1:])\n"
        )
        for prefix in (self.new, self.old):
            self.prefix = prefix
            words = ("-m", "gpublas", "--summary", script, "--summary", "x")
            result = self.python(*words, **forced_onto("opencl"))
            self.assertEqual(result.stdout, "__main__ ['--summary', 'x']\n")
            self.assertRegex(result.stderr, r"^gpublas summary\n(.*\n)+  dgemm +opencl +1 ")

    def test_a_script_sees_what_it_would_under_python_alone(self):
        script = (
            "import atexit, pickle, sys\n"
            "class Result: pass\n"
            "atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Result())))))\n"
            "print(__name__, __file__, __package__, sys.argv, sys.path, type(__builtins__))\n"
            "print(sorted(globals()), type(__loader__))\n"
        )
        self.write("job.py", script)
        self.write("folder/__main__.py", script)
        self.python("-m", "zipapp", "folder")
        for words in (["job.py"], ["folder"], ["folder.pyz"], ["-m", "job"], ["-m", "folder"]):
            with self.subTest(words):
                result = self.python("-m", "gpublas", *words, "x", **MOCK)
                self.assertEqual(result.stdout, self.python(*words, "x").stdout)

    def test_stacks_in_cs_order_on_opencl(self):
        self.need_device("opencl")
        program = (
            "import gpublas, numpy; from numpy.linalg import *\n"
            "a, b = numpy.random.default_rng(0).standard_normal((2, 5, 40, 40))\n"
            "def work(): return inv(a), solve(a, b[..., :3].copy()), det(a)\n"
            "expected = work(); gpublas.enable()\n"
            "assert all(abs(x - y).max() < 1e-10 * abs(y).max() for x, y in zip(work(), expected))"
        )
        self.python("-c", program, **forced_onto("opencl"), GPUBLAS_LOG_TRACE=self.trace)
        self.assertEqual(self.routes("dgesv_batch_strided"), 2 * ["opencl"])
        self.assertEqual(self.routes("dgetrf_batch_strided"), ["opencl"])

    def test_a_scripts_status_and_a_missing_script(self):
        self.python("-m", "gpublas", self.write("job.py", "exit(3)"), status=3, **MOCK)
        self.assertIn("cannot find no.py", self.python("-m", "gpublas", "no.py", status=2).stderr)

    def test_importing_changes_nothing(self):
        program = (
            "import gpublas, sys; gpublas.disable()\n"
            "print('numpy' in sys.modules, 'libgpublas' in open('/proc/self/maps').read())\n"
        )
        result = self.python("-c", program, **MOCK)
        self.assertEqual((result.stdout, result.stderr), ("False False\n", ""))

    def test_without_a_device_it_says_so_once(self):
        program = f"from gpublas import *\nenable(); disable(); enable()\n{self.JOB}"
        message = self.python("-W", "error", "-c", program, **NO_DEVICE).stderr
        self.assertRegex(message, r"^gpublas: warning: no device is usable.*\n  opencl: .*\n$")
        self.assertEqual(self.python("-c", program, GPUBLAS_LOG_LEVEL="error").stderr, "")

    def test_looking_for_a_device_leaves_the_program_no_child_to_wait_for(self):
        program = "import gpublas, os; gpublas.enable(); os.waitpid(-1, os.WNOHANG)"
        result = self.python("-c", program, status=1, **MOCK, MOCK_LIST_SECONDS=1)
        self.assertIn("ChildProcessError", result.stderr)

    def test_a_process_that_inherits_orphans_is_left_no_zombie(self):
        program = (
            "import ctypes, gpublas, os, threading\n"
            "PR_SET_CHILD_SUBREAPER = 36; ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)\n"
            "gpublas.enable(); [thread.join() for thread in threading.enumerate()[1:]]\n"
            "os.waitpid(-1, os.WNOHANG)\n"
        )
        self.assertIn("ChildProcessError", self.python("-c", program, status=1, **MOCK).stderr)

    def test_enabling_before_the_import_gives_the_loops_too(self):
        program = (
            "import gpublas, sys; gpublas.enable(); assert 'numpy' not in sys.modules\n"
            "import numpy; numpy.linalg.inv([numpy.eye(3)] * 5)\n"
        )
        for prefix in (self.new, self.old):
            self.prefix = prefix
            self.trace.unlink(missing_ok=True)
            self.python("-c", program, **MOCK, GPUBLAS_LOG_TRACE=self.trace)
            calls = [
                (x["routine"], x["route"], x["batch"]) for x in self.calls("dgesv_batch_strided")
            ]
            self.assertEqual(calls, [("dgesv_batch_strided", "mock", 5)])

    def test_a_long_stack_of_tiny_matrices_is_not_small(self):
        program = "import gpublas, numpy; gpublas.enable(); numpy.linalg.cholesky([[[4.0]]] * 5000)"
        automatic = MOCK | {"GPUBLAS_DISPATCH_OFFLOAD": "auto", "GPUBLAS_LOG_TRACE": self.trace}
        self.python("-c", program, **automatic)
        (call,) = self.calls("dpotrf_batch_strided")
        self.assertNotIn("too small", call["reason"])

    def test_a_numpy_that_is_not_recognised_keeps_its_loops(self):
        program = (
            "import gpublas, numpy; numpy.version.version = '3.0'; gpublas.enable()\n"
            "numpy.linalg.inv([numpy.eye(3)] * 5)\n"
        )
        self.python("-c", program, **MOCK, GPUBLAS_LOG_TRACE=self.trace)
        self.assertEqual(self.routes("dgesv"), 5 * ["mock"])

    STACKS = (
        "import gpublas, numpy\n"
        "a = numpy.random.default_rng(0).random((40, 100, 100)) + 100 * numpy.eye(100)\n"
        "def work(): return numpy.linalg.inv(a), numpy.linalg.cholesky(a[0]), a @ a\n"
        "expected = work(); gpublas.enable()\n"
        "assert all(abs(x - y).max() < 1e-12 * y.max() for x, y in zip(work(), expected))\n"
    )

    def test_the_host_finishes_a_loop_whose_device_fails(self):
        report = self.home / "report.json"
        for routine, call in (
            ("dgesv_batch_strided", "numpy.linalg.inv(a)"),
            ("dpotrf", "numpy.linalg.cholesky(a[0])"),
            ("dgemm_batch_strided", "a @ a"),
        ):
            program = re.sub("(def work.*return).*", rf"\1 [{call}]", self.STACKS)
            self.python("-c", program, **MOCK, MOCK_REPORT=report)
            last = json.loads(report.read_text())["downloads"]
            for download in {1, (last + 1) // 2, last}:
                self.trace.unlink(missing_ok=True)
                failing = {"MOCK_FAIL_DOWN": download, "GPUBLAS_LOG_TRACE": self.trace}
                self.python("-c", program, **MOCK, **failing)
                self.assertIn("failed", self.calls(routine)[0]["reason"])

    def test_matrices_past_the_memory_limit_or_a_fault_keep_their_inputs(self):
        program = (
            "import gpublas, numpy; from numpy.linalg import *\n"
            "a = numpy.random.default_rng(0).random((760, 760)) + 760 * numpy.eye(760)\n"
            "tall = a.reshape(-1, 40); kept = a.copy()\n"
            "def work(): return (inv(a), solve(a, a[:, :2].copy()), cholesky(a), slogdet(a)[1],\n"
            "    lstsq(tall, tall[:, 0], rcond=None)[0], svd(tall, compute_uv=False))\n"
            "expected = work(); gpublas.enable()\n"
            "assert all(abs(x - y).max() < 1e-12 * y.max() for x, y in zip(work(), expected))\n"
            "assert (a == kept).all()\n"
        )
        limit = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M", "GPUBLAS_LOG_TRACE": self.trace}
        self.python("-c", program, **MOCK, **limit)
        for routine in ("dgesv", "dpotrf", "dgetrf", "dgelsd", "dgesdd"):
            self.assertEqual(set(self.routes(routine)), {"mock"}, routine)
        for download in (3, 4):
            self.python("-c", program, **MOCK, MOCK_FAIL_DOWN=download)

    def test_a_stack_past_the_memory_limit_stays_on_the_host_without_a_warning(self):
        program = "import gpublas, numpy; gpublas.enable(); numpy.linalg.inv([numpy.eye(400)] * 8)"
        limit = {"GPUBLAS_DISPATCH_MEMORY_LIMIT": "4M", "GPUBLAS_LOG_TRACE": self.trace}
        self.assertEqual(self.python("-c", program, **MOCK, **limit).stderr, "")
        self.assertIn("memory_limit", self.calls("dgesv_batch_strided")[0]["reason"])

    def test_only_the_results_come_down(self):
        report = self.home / "report.json"
        program = (
            "import gpublas, numpy; gpublas.enable(); a = numpy.eye(100) + 1\n"
            "numpy.linalg.inv(a); numpy.linalg.inv([a] * 3); numpy.linalg.solve(a, a[0])\n"
            "numpy.linalg.solve(numpy.repeat(a, 2, axis=1)[:, ::2], a[0])\n"
        )
        self.python("-c", program, **MOCK, MOCK_REPORT=report)
        counters = json.loads(report.read_text())
        self.assertEqual(counters["downloaded_bytes"] // 80000, 4)

    def test_a_stack_is_routed_whole_by_its_estimate(self):
        self.prefix = self.old
        for megaflops, route in ((1, "mock"), (10**9, "host")):
            self.trace.unlink(missing_ok=True)
            variables = self.by_fixed_estimates(megaflops)
            self.python("-c", self.STACKS, **variables, GPUBLAS_LOG_TRACE=self.trace)
            self.assertEqual(self.routes("dgesv_batch_strided"), [route])
            self.assertEqual(self.routes("dgemm_batch_strided"), [route])
            self.assertEqual(self.routes("dgesv") + self.routes("dgemm"), [])

    def test_a_recent_openblas_gets_none_of_our_batches_or_triangles(self):
        host = {"GPUBLAS_HOST_BLAS": TOOLS.parents[1] / "lib/libopenblas.so.0"}
        for only in ("*.gemm_batch*", "*.gemmtr", "cblas.other_spellings"):
            self.gpublas("check", "host", "--only", only, "--cases", "12", **host)

    def test_a_library_that_is_already_there_is_the_only_one(self):
        program = (
            f"import gpublas; gpublas.enable()\n{self.JOB}"
            "print([x['calls'] for x in gpublas.summary() if x['routine'] == 'dgemm'])\n"
            "print(*{x.split()[-1] for x in open('/proc/self/maps') if 'libgpublas.so' in x})\n"
        )
        result = self.python("-c", program, **MOCK, LD_PRELOAD=LIBRARY)
        self.assertEqual(result.stdout, f"[1]\n{LIBRARY.resolve()}\n")
        command = (self.new / "bin/gpublas", "run", "--summary", self.new / "bin/python")
        result = self.execute(*command, "-c", program, **PLAIN, **MOCK)
        self.assertRegex(result.stdout, rf"^\[1\]\n{re.escape(str(self.new))}\S+\n$")
        self.assertEqual(result.stderr.count("gpublas summary"), 1)

    def test_the_command_leaves_a_programs_signals_alone(self):
        status = self.execute(self.old / "bin/gpublas", "run", "cat", "/proc/self/status").stdout
        ignored = int(re.search(r"SigIgn:\s*(\w+)", status)[1], 16)
        self.assertEqual(ignored >> (signal.SIGPIPE - 1) & 1, 0)

    def test_a_notebook(self):
        path = os.pathsep.join([str(self.new / "bin"), os.environ["PATH"]])
        folders = dict.fromkeys(["IPYTHONDIR", "JUPYTER_RUNTIME_DIR"], self.home)
        result = self.python(PROGRAMS / "notebook.py", **MOCK, **folders, PATH=path)
        summary, info = json.loads(result.stdout)
        self.assertIn("<td>dgesv</td><td>mock</td><td>1</td>", summary["text/html"])
        self.assertRegex(summary["text/plain"], r"dgesv +mock +1 ")
        self.assertIn("plugin mock:", info["text/plain"])


class WithNumpy2(PackageCase):
    def pytest(self, *arguments):
        """Returns how many tests passed, and the routines that the mock ran."""
        options = ("-q", "-p", "no:cacheprovider", "-m", "not slow", "--rootdir", self.home)
        output = self.python(PROGRAMS / "run_pytest.py", *options, *arguments, **MOCK)
        rows = json.loads((self.home / "summary.json").read_text())
        offloaded = {row["routine"] for row in rows if row["route"] == "mock"}
        return int(re.search(r"(\d+) passed", output.stdout)[1]), offloaded

    def numpy_folder(self):
        return Path(self.python("-c", "import numpy; print(numpy.__path__[0])").stdout.strip())

    def test_the_functions_and_the_loops(self):
        passed, _ = self.pytest(PROGRAMS / "check_functions.py", PROGRAMS / "check_loops.py")
        self.assertGreater(passed, 100)

    def test_numpys_own_tests_of_linalg(self):
        # Those on rcond count on rounding errors to raise a matrix's rank from 3 to 4.
        chosen = "not test_rcond and not test_future_rcond"
        passed, offloaded = self.pytest(self.numpy_folder() / "linalg/tests", "-k", chosen)
        self.assertGreater(passed, 350)
        stems = ["gesv", "getrf", "potrf", "potrf_batch_strided", "geqrf", "gesdd", "gelsd"]
        routines = {letter + stem for letter in "dz" for stem in stems}
        routines |= {"dgesv_batch_strided", "dorgqr", "zungqr", "dsyevd", "zheevd"}
        self.assertLessEqual(routines, offloaded)

    def test_numpys_own_tests_of_matmul(self):
        tests = max(self.numpy_folder().glob("*core/tests/test_multiarray.py"))
        passed, offloaded = self.pytest(tests, "-k", "TestMatmul")
        self.assertGreater(passed, 50)
        self.assertLessEqual({"dgemm", "dgemm_batch_strided", "cgemm_batch_strided"}, offloaded)


class WithTheSystemsNumpy(WithNumpy2):
    def setUp(self):
        super().setUp()
        self.prefix = self.old


if __name__ == "__main__":
    main()
