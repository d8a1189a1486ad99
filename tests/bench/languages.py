"""Times whole calls from NumPy, SciPy, R and Octave, with and without `gpublas run`.

A worker is an ordinary script, in workers/. For each line "NAME SIZE CALLS" that it reads, it makes
that call so many times on random f64 data, and prints the seconds for each and a relative error.
"""

from __future__ import annotations

import math
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

from machine import ZGEMM_STARTS_DEVICE, Machine, Time, compare, routine_of, size_of
from rows import Row, over_host

WORKERS = Path(__file__).parent / "workers"
LARGEST_ERROR = 1e-10
# An only call with this prefix runs under `--start early`.
EARLY = "early_"


class Language(NamedTuple):
    name: str
    command: list[str]
    module: str | None = None
    uses_package: bool = False  # in place of `gpublas run`
    peer: str = "host"

    def is_installed(self) -> bool:
        return bool(find_spec(self.module) if self.module else shutil.which(self.command[0]))


NUMPY = Language("NumPy", [sys.executable, str(WORKERS / "python.py")], "numpy")
SCIPY = Language("SciPy", NUMPY.command, "scipy")
PACKAGE = Language("package", NUMPY.command, "numpy", uses_package=True)
CUPY = Language("CuPy", NUMPY.command, "cupy", uses_package=True, peer="CuPy")
R = Language("R", ["Rscript", "--vanilla", str(WORKERS / "r.R")])
OCTAVE = Language("Octave", ["octave-cli", "--norc", "--no-history", str(WORKERS / "octave.m")])


class WorkerError(Exception):
    pass


class Worker:
    """It is stopped between its turns, so that its spinning threads cannot slow its rival."""

    def __init__(self, name: str, command: list[str], variables: dict[str, str]) -> None:
        self.name = name
        self.process = subprocess.Popen(
            command,
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )

    def time(self, routine: str, size: int, calls: int = 1) -> float:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        try:
            self.process.stdin.write(f"{routine} {size} {calls}\n".encode())
            seconds, error = map(float, self.process.stdout.readline().split())
        except (OSError, ValueError):
            raise WorkerError(f"{self.name} gives no time for {routine} {size}") from None
        self.process.send_signal(signal.SIGSTOP)
        if not error <= LARGEST_ERROR:
            raise WorkerError(f"{self.name} is wrong in {routine} {size}, by {error:.2g}")
        return seconds

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


class Rivals(NamedTuple):
    gpublas: Worker
    host: Worker


@contextmanager
def rivals(machine: Machine, language: Language, variables: dict[str, str]) -> Iterator[Rivals]:
    command = machine.under_gpublas(language.command)
    if language.uses_package:
        command = [sys.executable, "-m", "gpublas", *language.command[1:]]
        variables = variables | {"PYTHONPATH": str(machine.build / "python")}
    ours = Worker("gpublas", command, variables)
    host = Worker(language.peer, language.command + ["cupy"] * (language is CUPY), {})
    with closing(ours), closing(host):
        yield Rivals(ours, host)


# Gives gpublas's and the host's time for a routine and a size.
Contest = Callable[[Rivals, str, int], list[float]]


def few_calls(workers: Rivals, routine: str, size: int) -> list[float]:
    """After a small call, the median of 3, or of as many as begin within a second."""
    medians = []
    for worker in workers:
        worker.time(routine, min(size, 256))
        times: list[float] = []
        while len(times) < 3 and sum(times) < 1:
            times.append(worker.time(routine, size))
        medians.append(median(times))
    return medians


def short_turns(rounds: int) -> Contest:
    """As any_size.c, which gives the reasons."""

    def contest(workers: Rivals, routine: str, size: int) -> list[float]:
        for _ in range(3):
            workers.gpublas.time(routine, size)
        shortest = min(worker.time(routine, size, 2 if size < 1024 else 1) for worker in workers)
        calls = math.ceil(2e-3 / shortest)
        times: list[list[float]] = [[], []]
        start = time.monotonic()
        for done in range(1, rounds + 1):
            for i in (done % 2, 1 - done % 2):
                # The first call after a stop wakes the threads.
                if shortest < 5e-3:
                    workers[i].time(routine, size)
                times[i].append(workers[i].time(routine, size, calls))
            ours, host = median(times[0]), median(times[1])
            seconds = time.monotonic() - start
            if seconds > 0.25 if host > 1.5 * ours else seconds > 1.2 and done >= 5:
                break
        return [ours, host]

    return contest


def time_cases(
    machine: Machine, language: Language, cases: list[str], contest: Contest, **variables: str
) -> Iterator[Time]:
    def times(case: str, seconds: list[float]) -> Iterator[Time]:
        for contender, each in zip(("gpublas", language.peer), seconds):
            name = case.replace(":", " ")
            yield {"case": name, "contender": contender, "seconds": each, "flops": 0, "bytes": 0}

    if not language.is_installed():
        print(f"{language.name} was not found, and is left out.")
        return
    try:
        with rivals(machine, language, ZGEMM_STARTS_DEVICE | variables) as workers:
            for worker in workers:
                worker.time("complex_matmul", 64)
            for case in cases:
                yield from times(case, contest(workers, routine_of(case), size_of(case)))
    except WorkerError as error:
        print(f"In {language.name}, {error}", file=sys.stderr)
        machine.failed = True


def in_language(language: Language, machine: Machine, chosen: list[str]) -> Iterator[Row]:
    return compare(language.name, time_cases(machine, language, chosen, few_calls))


def package_at_any_size(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    return compare(PACKAGE.name, time_cases(machine, PACKAGE, chosen, short_turns(15)))


def only_call(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """Each of NumPy's calls has a new process, which has only made the operands before it."""
    if not NUMPY.is_installed():
        print("NumPy was not found, and is left out.")
        return
    for case in chosen:
        routine, size = routine_of(case), size_of(case)
        options = ("--start", "early") if routine.startswith(EARLY) else ()
        commands = {
            "gpublas": machine.under_gpublas(NUMPY.command, *options),
            "host": NUMPY.command,
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        try:
            for turn in range(machine.processes):
                for name in sorted(commands, reverse=turn % 2 == 0):
                    with closing(Worker(name, commands[name], {})) as worker:
                        times[name].append(worker.time(routine.removeprefix(EARLY), size))
            yield over_host(f"only-call {routine} {size}", times["gpublas"], times["host"])
        except WorkerError as error:
            print(f"In NumPy, {error}", file=sys.stderr)
            machine.failed = True
