"""Runs gpublas beside its peers, and writes a table, JSON rows and a plot."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plot import Row, draw

PARTS = ("whole", "resident", "overhead")
# Tile size, and whether NVBLAS pins the caller's memory. Its best one counts for each case.
NVBLAS_SETTINGS = [(tile, pins) for tile in (2048, 4096, 8192) for pins in (False, True)] + [
    (16384, True)
]


@dataclass
class Machine:
    build: Path
    host: str
    device: str | None
    has_cuda: bool

    @property
    def library(self) -> Path:
        return next(self.build.glob("lib*/**/libgpublas.so.1"))

    def run(self, program: str, *arguments: object, **variables: str) -> list[dict[str, Any]]:
        command = [str(word) for word in (self.build / "tests/bench" / program, *arguments)]
        output = subprocess.check_output(command, env=os.environ | variables, text=True)
        return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def examine(build: Path) -> Machine:
    info = json.loads(subprocess.check_output([build / "bin/gpublas", "info", "--json"]))
    if not info["host"]["blas"]:
        sys.exit(info["host"]["problem"])
    usable = [d for plugin in info["plugins"] for d in plugin["devices"] if d["usable"]]
    has_cuda = bool(usable) and usable[0]["id"].startswith("cuda:")
    return Machine(build, info["host"]["blas"], usable[0]["name"] if usable else None, has_cuda)


def compare(part: str, times: list[dict[str, Any]]) -> Iterator[Row]:
    """A row for each case and peer, with the peer at its best settings."""
    cases: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for time in times:
        cases[time["case"]].append(time)
    for case, entries in cases.items():
        best: dict[str, dict[str, Any]] = {}
        for entry in sorted(entries, key=lambda entry: float(entry["seconds"])):
            best.setdefault(entry["contender"].split()[0], entry)
        ours = best.pop("gpublas")
        for peer, theirs in best.items():
            yield Row(
                case=f"{part} {case}",
                peer=peer,
                ratio=theirs["seconds"] / ours["seconds"],
                seconds=ours["seconds"],
                peer_seconds=theirs["seconds"],
                peer_settings=theirs["contender"].partition(" ")[2],
                flops=ours["flops"],
            )


def nvblas_contenders(machine: Machine, scratch: Path) -> Iterator[str]:
    """NVBLAS reads its settings once, so each set of them gets its own copy of the library."""
    nvcc = shutil.which("nvcc")
    homes = [os.environ.get("CUDA_HOME"), nvcc and Path(nvcc).parent.parent, "/usr/local/cuda"]
    found = [path for home in homes if home for path in Path(home).glob("lib*/libnvblas.so*")]
    if not found:
        print("NVBLAS was not found, and is left out.")
        return
    for tile, pins in NVBLAS_SETTINGS:
        copy = scratch / f"nvblas_{tile}_{pins}.so"
        shutil.copy(found[0], copy)
        Path(f"{copy}.conf").write_text(
            f"NVBLAS_LOGFILE {copy}.log\nNVBLAS_CPU_BLAS_LIB {machine.host}\nNVBLAS_GPU_LIST 0\n"
            f"NVBLAS_TILE_DIM {tile}\n{'NVBLAS_AUTOPIN_MEM_ENABLED' if pins else ''}\n"
        )
        yield f"NVBLAS tile {tile}{' pinning' if pins else ''}={copy}"


def whole(machine: Machine) -> Iterator[Row]:
    sizes = (1024, 2048, 4096, 8192, 16384) if machine.device else (256, 512, 1024)
    with tempfile.TemporaryDirectory() as scratch:
        contenders = [f"gpublas={machine.library}", f"host={machine.host}"]
        if machine.has_cuda:
            contenders += nvblas_contenders(machine, Path(scratch))
        for letter in "ds":
            arguments = (letter, 5, *contenders, *sizes)
            times = machine.run("bench_whole_call", *arguments, GPUBLAS_DISPATCH_OFFLOAD="always")
            for settings in Path(scratch).glob("*.conf"):
                if not settings.with_suffix(".log").exists():
                    sys.exit(f"NVBLAS did not read {settings.name}, so the comparison is void.")
            yield from compare("whole", times)


def resident(machine: Machine) -> Iterator[Row]:
    if machine.has_cuda and (machine.build / "tests/bench/bench_on_device").exists():
        times = machine.run("bench_on_device", "dszc", 12, 1024, 2048, 4096, 8192)
        yield from compare("resident", times)
    else:
        print("The comparison with cuBLAS needs that library and an NVIDIA GPU, and is left out.")


def overhead(machine: Machine) -> Iterator[Row]:
    sizes = (4, 16, 64, 128, 192, 256, 384, 512, 1024) + ((2048,) if machine.device else ())
    *times, memory = machine.run("bench_overhead", machine.library, machine.host, *sizes)
    if machine.has_cuda:
        print(f"Pinned host memory: {memory['pinned_bytes'] / 2**20:.0f} MiB")
    yield from compare("overhead", times)


def describe(row: Row) -> str:
    def figure(seconds: float) -> str:
        if row["flops"]:
            return f"{row['flops'] / seconds / 1e12:9.2f} TFLOP/s"
        return f"{seconds * 1e9:14.1f} ns"

    return (
        f"{row['case']:<24}{figure(row['seconds'])}{figure(row['peer_seconds'])}"
        f"{row['ratio']:8.2f}x  {row['peer']} {row['peer_settings']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--output", type=Path, help="a folder; the default is BUILD/bench")
    parser.add_argument("--only", choices=PARTS, action="append", help="run only this part")
    options = parser.parse_args()
    output = options.output or options.build / "bench"
    output.mkdir(parents=True, exist_ok=True)

    machine = examine(options.build.resolve())
    title = machine.device or "No GPU: every call runs on the host"
    print(
        f"{title}\nHost BLAS: {machine.host}\n{'case':<24}{'gpublas':>17}{'peer':>17}{'ratio':>9}"
    )
    rows: list[Row] = []
    for part in (whole, resident, overhead):
        for row in part(machine) if part.__name__ in (options.only or PARTS) else ():
            print(describe(row), flush=True)
            rows.append(row)
    (output / "bench.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (output / "bench.svg").write_text(draw(title, rows))
    print(f"Wrote {output / 'bench.jsonl'} and {output / 'bench.svg'}")


if __name__ == "__main__":
    main()
