"""The parts that time calls on malloc memory, from call to return."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from machine import Machine, Time, compare, routes_in, routine_of, size_of
from rows import Row

# Tile size, and whether NVBLAS pins the caller's memory. Its best one counts for each case.
NVBLAS_SETTINGS = [(tile, pins) for tile in (2048, 4096, 8192) for pins in (False, True)] + [
    (16384, True)
]
# How many n by n matrices of f64 a routine must upload and download.
MATRICES_MOVED = {"dgemm": (2, 1), "dgetrf": (1, 1)}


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


def whole(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        contenders = [f"gpublas={machine.library}", f"host={machine.host}"]
        if machine.has_cuda:
            contenders += nvblas_contenders(machine, Path(scratch))
        arguments = (5, *contenders, *chosen)
        times = machine.run("bench_whole_call", *arguments, GPUBLAS_DISPATCH_OFFLOAD="always")
        for row in compare("whole", times):
            for settings in Path(scratch).glob("*.conf"):
                if not settings.with_suffix(".log").exists():
                    sys.exit(f"NVBLAS did not read {settings.name}, so the comparison is void.")
            yield row


def whole_solvers(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    arguments = (3, f"gpublas={machine.library}", f"host={machine.host_lapack}", *chosen)
    times = machine.run("bench_whole_call", *arguments, GPUBLAS_DISPATCH_OFFLOAD="always")
    yield from compare("whole", times)


def limited(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """The peer is gpublas with all of the device's memory. Each has a process of its own."""
    host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    for case in chosen:
        if 4 * 8 * size_of(case) ** 2 > host_bytes:
            print(f"The host has too little memory for {case}, which is left out.")
            continue
        times: list[Time] = []
        for name, limit in (("gpublas", "4G"), ("unlimited", "auto")):
            with tempfile.NamedTemporaryFile() as trace:
                settings = {
                    "GPUBLAS_DISPATCH_OFFLOAD": "always",
                    "GPUBLAS_DISPATCH_MEMORY_LIMIT": limit,
                    "GPUBLAS_LOG_TRACE": trace.name,
                }
                for line in machine.run(
                    "bench_limited", 2, name, machine.library, case, **settings
                ):
                    if "case" in line:
                        times.append(line)
                    else:
                        added = line["added_bytes"] / 2**20
                        print(f"Host memory added with memory_limit = {limit}: {added:.0f} MiB")
                if any("host" in route for route in routes_in(Path(trace.name)).values()):
                    sys.exit("A call ran on the host, so the comparison of limits is void.")
        yield from compare("limited", times)


def verified(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """The peer is gpublas without precision.verify. Each has a process of its own."""
    for case in chosen:
        times: list[Time] = []
        for name, verifies in (("gpublas", "true"), ("unverified", "false")):
            with tempfile.NamedTemporaryFile() as trace:
                times += machine.run(
                    "bench_whole_call",
                    5,
                    f"{name}={machine.library}",
                    case,
                    GPUBLAS_DISPATCH_OFFLOAD="always",
                    GPUBLAS_PRECISION_VERIFY=verifies,
                    GPUBLAS_LOG_TRACE=trace.name,
                )
                if any("host" in route for route in routes_in(Path(trace.name)).values()):
                    sys.exit("A call ran on the host, so the cost of verification is unknown.")
        yield from compare("verify", times)


def transfers(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """The peer is a bound: the longer of the call's time on device-resident data, and that of
    moving each operand once at the rates of pinned memory."""
    if not machine.has_cuda or not (machine.build / "tests/bench/bench_pinned").exists():
        print("The rates of pinned memory need an NVIDIA GPU, so the transfers are left out.")
        return
    rates = {line["case"]: line["bytes"] / line["seconds"] for line in machine.run("bench_pinned")}
    if not rates:
        return
    print(f"Pinned memory: {rates['up'] / 1e9:.1f} GB/s up, {rates['down'] / 1e9:.1f} down")
    for case in chosen:
        up, down = (count * 8 * size_of(case) ** 2 for count in MATRICES_MOVED[routine_of(case)])
        moving = up / rates["up"] + down / rates["down"]
        times = [
            entry | {"contender": "bound resident"}
            if entry["seconds"] > moving
            else entry | {"contender": "bound transfers", "seconds": moving}
            for entry in machine.run("bench_alone", 3, case)
        ]
        arguments = (3, f"gpublas={machine.library}", case)
        times += machine.run("bench_whole_call", *arguments, GPUBLAS_DISPATCH_OFFLOAD="always")
        yield from compare("transfers", times)


def overhead(machine: Machine, _: list[str]) -> Iterator[Row]:
    sizes = (4, 16, 64, 128, 192, 256, 384, 512, 1024) + ((2048,) if machine.device else ())
    times = machine.run("bench_overhead", machine.library, machine.host, *sizes)
    return compare("overhead", times)
