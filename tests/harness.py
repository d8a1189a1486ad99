"""Runs programs against the build tree, each test in a home of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["TEST_BUILD_DIRECTORY"])
LIBDIR = BUILD / os.environ.get("TEST_LIBDIR", "lib")
PROGRAMS = BUILD / "tests"
COMMAND = BUILD / "bin" / "gpublas"
LIBRARY = LIBDIR / "libgpublas.so.1"
CLIENT = PROGRAMS / "client"
FAMILIES = PROGRAMS / "families"
MOCK_PLUGIN = PROGRAMS / "plugins" / "mock.so"
SYSTEM_LIBDIR = Path("/usr/lib") / f"{os.uname().machine}-linux-gnu"
REFERENCE_BLAS = SYSTEM_LIBDIR / "blas" / "libblas.so.3"
# A sanitized library needs its runtime loaded first, also in programs that we did not build.
SANITIZER = os.environ.get("TEST_SANITIZER_RUNTIME", "")

EXIT_SKIPPED = 77

MOCK = {
    "GPUBLAS_PLUGINS_PATH": MOCK_PLUGIN.parent,
    "GPUBLAS_PLUGINS_PRIORITY": "mock",
    "GPUBLAS_DISPATCH_OFFLOAD": "always",
}
# Only sleep takes time, so what gpublas measures does not depend on the machine. See slow_clock.c.
SLOW_CLOCK = {"SLOW_CLOCK_DIVISOR": 1000}


def forced_onto(plugin):
    return {
        "GPUBLAS_PLUGINS_PRIORITY": plugin,
        "GPUBLAS_OPENCL_ALLOW_CPU": "true",
        "GPUBLAS_DISPATCH_OFFLOAD": "always",
    }


def preloading(*libraries):
    return {"LD_PRELOAD": ":".join(filter(None, [SANITIZER, *map(str, libraries)]))}


NO_SYSTEM_BLAS = preloading(PROGRAMS / "libhide_blas.so")


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.home = Path(scratch.name).resolve()
        self.trace = self.home / "trace.jsonl"

    def environment(self, variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GPUBLAS_")}
        own = {
            "XDG_CONFIG_HOME": self.home / "config",
            "TMPDIR": self.home,
            "XDG_CACHE_HOME": BUILD / "tests" / "cache",
            **preloading(),
        }
        merged = {k: str(v) for k, v in (inherited | own | variables).items()}
        if "SLOW_CLOCK_DIVISOR" in merged:
            merged["LD_PRELOAD"] += f":{PROGRAMS / 'libslow_clock.so'}"
        return merged

    def execute(self, *command, status=0, stdin=None, **variables):
        result = subprocess.run(
            [str(word) for word in command],
            env=self.environment(variables),
            cwd=self.home,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=900,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout[-2000:] + result.stderr[-4000:])
        return result

    def gpublas(self, *arguments, **options):
        return self.execute(COMMAND, *arguments, **options)

    def run_traced(self, *command, **options):
        self.trace.unlink(missing_ok=True)
        return self.gpublas("run", "--trace", self.trace, "--", *command, **options)

    def on_host(self, *command, **variables):
        """What the program prints when nothing is offloaded."""
        return self.gpublas("run", "--offload", "never", *command, **variables).stdout

    def with_copies_of_the_mock(self, *names):
        """Settings under which each name is a further plugin, with a device of its own."""
        for name in names:
            shutil.copy(MOCK_PLUGIN, self.home / f"{name}.so")
        return {"GPUBLAS_PLUGINS_PATH": f"{MOCK_PLUGIN.parent}:{self.home}"}

    def by_fixed_estimates(self, megaflops, threads=1, folder="config", **variables):
        """Settings that route between the mock and a host of this f64 rate. No estimate then
        depends on the machine's speed, CPUs or load."""
        info = json.loads(self.gpublas("info", "--json", **MOCK | variables).stdout)
        blas = Path(info["host"]["blas"])
        name = re.sub("[^a-z0-9]", "_", str(blas.resolve()).lower())
        costs = f"threads = {threads}\nf32_megaflops = {2 * megaflops}\nf64_megaflops = {megaflops}"
        self.write(f"{folder}/gpublas/tuned/host/{name}.measured.ini", f"[costs]\n{costs}\n")
        return {
            **MOCK,
            **SLOW_CLOCK,
            "GPUBLAS_DISPATCH_OFFLOAD": "auto",
            "GPUBLAS_HOST_BLAS": blas,
            "OMP_NUM_THREADS": threads,
            "OPENBLAS_NUM_THREADS": threads,
        }

    def calls(self, routine=None):
        with self.trace.open() as lines:
            return [json.loads(x) for x in lines if routine is None or f'"{routine}"' in x]

    def routes(self, routine=None):
        return [call["route"] for call in self.calls(routine)]

    def assert_offloaded(self, plugin, routines, trace):
        """Each of the routines ran on the plugin, in every call that had work to do."""
        wanted = re.compile("|".join(f'"{routine}"' for routine in routines))
        with trace.open() as lines:
            calls = [json.loads(line) for line in lines if wanted.search(line)]
        self.assertEqual({call["routine"] for call in calls if call["route"] == plugin}, routines)
        reasons = {call["reason"] for call in calls if call["route"] != plugin}
        self.assertLessEqual(reasons, {"nothing to compute"})

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def need(self, path):
        """Skips the test where a package is missing, except in CI, which installs them all."""
        if not Path(path).exists():
            (self.fail if os.environ.get("CI") else self.skipTest)(f"there is no {path}")
        return Path(path)

    def need_two_cpus(self):
        """A quota may grant fewer than the affinity mask has."""
        info = self.gpublas("info", "--json", **MOCK, MPI_LOCALRANKID=0, OMP_NUM_THREADS=2)
        if json.loads(info.stdout)["mpi"]["cpus"] < 2:
            self.skipTest("this needs two CPUs")

    def need_device(self, plugin):
        info = json.loads(self.gpublas("info", "--json", **forced_onto(plugin)).stdout)
        if not info["plugins"][0]["usable"]:
            must_have = plugin == "opencl" and os.environ.get("CI")
            (self.fail if must_have else self.skipTest)(f"the {plugin} plugin has no device here")

    def need_gpu(self, plugin):
        settings = forced_onto(plugin) | {"GPUBLAS_OPENCL_ALLOW_CPU": "false"}
        if not json.loads(self.gpublas("info", "--json", **settings).stdout)["plugins"][0][
            "usable"
        ]:
            self.skipTest(f"the {plugin} plugin has no GPU here")


def main():
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(EXIT_SKIPPED if len(result.skipped) >= result.testsRun else 0)
