"""The machine under test, and rows made from the times that its programs print."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import median
from typing import Any

from rows import Row

# One contender's time in one case, as print_median in bench.h writes it.
Time = dict[str, Any]

# A program under offload = auto has its device started by calling zgemm, which none of them times.
ZGEMM_STARTS_DEVICE = {"GPUBLAS_ZGEMM_OFFLOAD": "always"}


@dataclass
class Machine:
    build: Path
    host: str
    host_lapack: str
    device: str | None
    has_cuda: bool
    failed: bool = False
    # For the parts that time fresh processes: how many each way, and with how many threads.
    processes: int = 1
    threads: int | None = None
    measures_shares: bool = False

    @property
    def library(self) -> Path:
        return next(self.build.glob("lib*/**/libgpublas.so.1"))

    def under_gpublas(self, command: list[str], *options: str) -> list[str]:
        return [str(self.build / "bin/gpublas"), "run", *options, "--", *command]

    def run(self, program: str, *arguments: object, **variables: str) -> Iterator[Time]:
        """Gives the program's rows as they come. It explains a failure on standard error."""
        command = [str(word) for word in (self.build / "tests/bench" / program, *arguments)]
        environment = os.environ | variables
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            yield from (json.loads(line) for line in process.stdout or () if line.startswith(b"{"))
        self.failed |= process.returncode != 0


def examine(build: Path, **variables: str) -> Machine:
    command = [str(build / "bin/gpublas"), "info", "--json"]
    info = json.loads(subprocess.check_output(command, env=os.environ | variables))
    blas = info["host"]["blas"]
    if not blas:
        sys.exit(info["host"]["problem"])
    usable = [d for plugin in info["plugins"] for d in plugin["devices"] if d["usable"]]
    has_cuda = bool(usable) and usable[0]["id"].startswith("cuda:")
    device = usable[0]["name"] if usable else None
    return Machine(build, blas, info["host"]["lapack"] or blas, device, has_cuda)


def routine_of(case: str) -> str:
    return case.partition(":")[0]


def size_of(case: str) -> int:
    """The first, of a case such as dgetrf:512x256."""
    return int(case.split(":")[1].partition("x")[0])


def routes_in(trace: Path) -> dict[tuple[str, int], str]:
    """By routine and largest size: the route, or each one's share of the calls."""
    counts: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for call in map(json.loads, trace.read_text().splitlines()):
        counts[call["routine"], max(call["m"], call["n"])][call["route"]] += 1
    return {
        key: ", ".join(
            route if len(routes) == 1 else f"{route} {count / sum(routes.values()):.0%}"
            for route, count in routes.most_common()
        )
        for key, routes in counts.items()
    }


def medians(times: Iterable[Time]) -> list[Time]:
    """One for each case and contender."""
    groups: dict[tuple[str, str], list[Time]] = defaultdict(list)
    for entry in times:
        groups[entry["case"], entry["contender"]].append(entry)
    return [
        group[0] | {"seconds": median(entry["seconds"] for entry in group)}
        for group in groups.values()
    ]


def compare(part: str, times: Iterable[Time]) -> Iterator[Row]:
    """A row for each case and peer, with the peer at its best settings."""
    for case, entries in groupby(times, itemgetter("case")):
        best: dict[str, Time] = {}
        for entry in sorted(entries, key=lambda entry: float(entry["seconds"])):
            best.setdefault(entry["contender"].split()[0], entry)
        ours = best.pop("gpublas", None)
        if ours is None:
            continue
        for peer, theirs in best.items():
            row = Row(
                case=f"{part} {case}",
                peer=peer,
                ratio=theirs["seconds"] / ours["seconds"],
                seconds=ours["seconds"],
                peer_seconds=theirs["seconds"],
                peer_settings=theirs["contender"].partition(" ")[2],
                flops=ours["flops"],
                bytes=ours["bytes"],
            )
            if "error" in ours and "error" in theirs:
                row["error"], row["peer_error"] = ours["error"], theirs["error"]
            yield row
