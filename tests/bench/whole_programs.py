"""Times whole programs, from start to exit, with and without `gpublas run`.

A job is an ordinary script, in programs/. It prints a few figures that depend on all of its result.
"""

from __future__ import annotations

import math
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from machine import Machine
from rows import Row, over_host

# By a script's suffix: what runs it, and the option that runs a text in its place.
INTERPRETERS = {
    ".py": ([sys.executable], "-c"),
    ".R": (["Rscript", "--vanilla"], "-e"),
    ".m": (["octave-cli", "--norc", "--no-history"], "--eval"),
    ".jl": (["julia", "--startup-file=no"], "-e"),
}
JOBS = {
    script.stem: script
    for script in sorted(Path(__file__).with_name("programs").iterdir())
    if script.suffix in INTERPRETERS
}
# How far a figure may be from the host's, relatively. The jobs are in f64 and have condition
# numbers of about 1e7 at most, except for these.
TOLERANCE = 1e-9
TOLERANCES = {
    # In f32, with sums of thousands of terms.
    "numpy_nearest_neighbours": 1e-5,
    "torch_training": 1e-4,
    # Also in f32, where rounding moves a point to another cluster, and later iterations follow.
    "sklearn_kmeans": 1e-3,
    # Its iteration stops once the energy has settled to 1e-9, and the orbitals to about 3e-5.
    "pyscf_mp2": 1e-6,
}
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
ALL_CORES = "all"
SOLVERS = ("solve", "inv", "cholesky", "qr")


class JobError(Exception):
    pass


class Run(NamedTuple):
    seconds: float
    figures: list[float]


@cache
def succeeds(*command: str) -> bool:
    found = shutil.which(command[0]) is not None
    return found and subprocess.run(command, capture_output=True).returncode == 0


def can_run(script: Path) -> bool:
    """Tries its imports, which also leaves their files in the page cache for the first timing."""
    interpreter, option = INTERPRETERS[script.suffix]
    lines = script.read_text().splitlines()
    imports = [line for line in lines if line.startswith(("import ", "from ", "using "))]
    return succeeds(*interpreter, option, "\n".join([*imports, "0"]))


def environment_for(script: Path, threads: int | None) -> dict[str, str]:
    if threads:
        return os.environ | dict.fromkeys(THREAD_LIMITS, str(threads))
    environment = {name: value for name, value in os.environ.items() if name not in THREAD_LIMITS}
    if script.suffix == ".jl":  # Julia would give its BLAS half of the cores.
        environment["OPENBLAS_NUM_THREADS"] = str(len(os.sched_getaffinity(0)))
    return environment


def run(name: str, command: list[str], environment: dict[str, str]) -> Run:
    start = time.perf_counter()
    process = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise JobError(f"{name} ends with status {process.returncode}")
    try:
        return Run(seconds, [float(word) for word in process.stdout.split()])
    except ValueError:
        raise JobError(f"{name} prints {process.stdout!r}") from None


def run_both(machine: Machine, script: Path, host_first: bool) -> tuple[float, float]:
    """Returns the seconds under gpublas and without it, if the two agree."""
    command = [*INTERPRETERS[script.suffix][0], str(script)]
    commands = {"gpublas": machine.under_gpublas(command), "host": command}
    environment = environment_for(script, machine.threads)
    runs = {
        name: run(name, commands[name], environment)
        for name in sorted(commands, reverse=host_first)
    }
    ours, host = runs["gpublas"], runs["host"]
    tolerance = TOLERANCES.get(script.stem, TOLERANCE)
    if not 0 < len(ours.figures) == len(host.figures) or not all(
        math.isfinite(found) and math.isclose(found, expected, rel_tol=tolerance)
        for found, expected in zip(ours.figures, host.figures)
    ):
        raise JobError(f"gpublas gives {ours.figures}, and the host {host.figures}")
    return ours.seconds, host.seconds


def share_in_calls(machine: Machine, script: Path) -> float:
    """On the host alone, by the summary's rows."""
    command = [*INTERPRETERS[script.suffix][0], str(script)]
    command = machine.under_gpublas(command, "--offload", "never", "--summary")
    environment = environment_for(script, machine.threads)
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    if process.returncode != 0:
        raise JobError(f"the run with a summary ends with status {process.returncode}")
    shares = re.findall(r"^  \w+ +host .* (\d+\.\d)% ", process.stderr, re.MULTILINE)
    return sum(map(float, shares)) / 100


def time_jobs(machine: Machine, scripts: list[Path]) -> Iterator[Row]:
    """A job that fails in any of its processes gets no row."""
    for script in scripts:
        if not can_run(script):
            print(f"What {script.name} needs was not found, so it is left out.")
            continue
        try:
            pairs = [run_both(machine, script, turn % 2 == 0) for turn in range(machine.processes)]
            case = f"programs {script.stem} {machine.threads or ALL_CORES}"
            row = over_host(case, [ours for ours, _ in pairs], [host for _, host in pairs])
            if machine.measures_shares:
                row["share"] = share_in_calls(machine, script)
        except JobError as error:
            print(f"In {script.name}, {error}", file=sys.stderr)
            machine.failed = True
        else:
            yield row


def programs(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    if not chosen:
        print("With no GPU, the programs run only if they are named.")
    for name in chosen:
        if name not in JOBS:
            sys.exit(f"A job has no sizes, so {name} cannot run.")
    return time_jobs(machine, [JOBS[name] for name in chosen])


def on_all_cores(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["case"].split()[::2] == ["programs", ALL_CORES]]


def summarize_programs(rows: list[Row]) -> Iterator[str]:
    """Lines for the jobs at each number of threads, and one for the solvers as only calls."""
    groups: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        part, name, threads = row["case"].split()
        if part == "programs":
            groups[f"programs, {threads} threads"][name] = row["ratio"]
            if row.get("share", 0) >= 0.5:
                groups[f"programs, {threads} threads, half or more in calls"][name] = row["ratio"]
        elif part == "only-call" and name in SOLVERS:
            groups["only-call, the solvers"][name] = row["ratio"]
    for title, ratios in groups.items():
        worst = min(ratios, key=ratios.__getitem__)
        yield (
            f"{title}: {len(ratios)} cases, geometric mean {geometric_mean(ratios.values()):.2f}, "
            f"worst {ratios[worst]:.2f} ({worst})"
        )
