"""Runs gpublas beside its peers, and writes a table, JSON rows and plots."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from languages import NUMPY, OCTAVE, SCIPY, Language, R, few_calls, short_turns, time_cases
from machine import (
    ZGEMM_STARTS_DEVICE,
    Machine,
    Time,
    compare,
    examine,
    medians,
    routine_of,
    size_of,
)
from rows import Row, rate_of
from sweep import SWEEP, summarize_sweep, swept


def cases(routines: str, *sizes: object) -> list[str]:
    return [f"{routine}:{size}" for routine in routines.split() for size in sizes]


def in_all_types(stems: str) -> str:
    return " ".join(letter + stem for stem in stems.split() for letter in "sdcz")


# cases.c has the routines, and cases.h says how cases are named.
WHOLE = cases("dgemm sgemm", 1024, 2048, 4096, 8192, 16384) + cases("dsyrk dtrsm", 8192)
WHOLE_WITHOUT_GPU = cases("dgemm sgemm", 256, 512, 1024) + cases("dsyrk dtrsm", 1024)
RESIDENT = [
    *cases("dgemm sgemm zgemm cgemm", 8192),
    *cases("dsyrk dsymm dtrmm dtrsm", 8192),
    *cases("dgemm_batch", "32@10000", "128@1000"),
    *cases("sgemm_emulated", 4096, 8192),
    *cases("dgemm_emulated", 8192, 16384),
    *cases("cgemm_emulated zgemm_emulated", 4096),
    *cases("dgemm_reproducible sgemm_reproducible", 8192),
    *cases("hgemm bgemm sgemm_tf32", 4096, 8192, "4097x4095x4099"),
    *cases("igemm", 4096, 8192),
    *cases("daxpy ddot dnrm2", "128M"),
    *cases("saxpy sdot snrm2", "256M"),
    *cases("dgemv_n dgemv_t dger sgemv_n sgemv_t sger", 16384),
]
SOLVERS = "dgetrf dgesv dpotrf dgeqrf"
OTHER_DRIVERS = "dtrtrs dtrtri dgecon"
RESIDENT_SOLVERS = cases("dgetrf dpotrf dpotrf_u dgeqrf", 16384, 8192)
ANY_SIZES = (8, 32, 64, 128, 256, 384, 512, 768, 1024, 2048, 4096)
# Those of any size that NumPy calls, by their names in the trace. Only in its qr do the calls of
# the host's LAPACK to BLAS come back through gpublas, as in any program under `gpublas run`.
FROM_NUMPY = {"matmul": "dgemm", "qr": "dgeqrf"}
# workers/ has these routines.
LANGUAGES = [
    (
        NUMPY,
        cases("matmul matvec", 8192)
        + cases("matmul solve inv cholesky qr", 4096)
        + ["eigh:2048", "svd:1536", "stacked_matmul:8", *cases("first_matmul", 4096, 8192)],
    ),
    (SCIPY, cases("lu_factor cho_solve cho_solve_vector", 4096)),
    (R, [*cases("matmul crossprod solve inv chol", 4096), "qr:1024", "qr_lapack:2048"]),
    (OCTAVE, cases("matmul solve inv chol lu qr", 4096)),
]
# From this size on, writing the trace adds nothing that shows to a call's time.
TRACED_SIZE = 2048
# Beyond this, CLBlast takes minutes on a CPU.
LARGEST_ON_CPU_DEVICE = 2048
# Tile size, and whether NVBLAS pins the caller's memory. Its best one counts for each case.
NVBLAS_SETTINGS = [(tile, pins) for tile in (2048, 4096, 8192) for pins in (False, True)] + [
    (16384, True)
]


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


def resident(part: str, rounds: int, machine: Machine, chosen: list[str]) -> Iterator[Row]:
    if machine.has_cuda and (machine.build / "tests/bench/bench_on_device").exists():
        yield from compare(part, machine.run("bench_on_device", rounds, *chosen))
    else:
        print("The resident cases need an NVIDIA GPU, cuBLAS and cuSOLVER, and are left out.")


def over_clblast(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """CLBlast's operands are on the device. Ours are too, and then are in malloc memory."""
    opencl = {"GPUBLAS_PLUGINS_PRIORITY": "opencl", "GPUBLAS_OPENCL_ALLOW_CPU": "true"}
    device = examine(machine.build, **opencl).device
    if not device or not (machine.build / "tests/bench/bench_clblast").exists():
        print("The comparison with CLBlast needs it and an OpenCL device, and is left out.")
        return
    print(f"On {device}. CLBlast is as packaged: it has not been tuned here.")
    has_gpu = examine(machine.build, **opencl | {"GPUBLAS_OPENCL_ALLOW_CPU": "false"}).device
    if not has_gpu and any(size_of(case) > LARGEST_ON_CPU_DEVICE for case in chosen):
        print(f"On a CPU, sizes above {LARGEST_ON_CPU_DEVICE} are left out.")
        chosen = [case for case in chosen if size_of(case) <= LARGEST_ON_CPU_DEVICE]
    if not chosen:
        return
    times = list(machine.run("bench_clblast", 5, *chosen, **opencl))
    rows = list(compare("opencl-resident", times))

    times = [entry for entry in times if entry["contender"] != "gpublas"]
    with tempfile.NamedTemporaryFile() as trace:
        forced = opencl | {"GPUBLAS_DISPATCH_OFFLOAD": "always", "GPUBLAS_LOG_TRACE": trace.name}
        times += machine.run("bench_whole_call", 5, f"gpublas={machine.library}", *chosen, **forced)
        if set(routes_in(Path(trace.name)).values()) != {"opencl"}:
            sys.exit("A call did not run on OpenCL, so the comparison with CLBlast is void.")
    rows += compare("opencl-whole", sorted(times, key=itemgetter("case")))
    for row in rows:
        row["device"] = device
        yield row


def time_any_size(
    machine: Machine, chosen: list[str], rounds: int, pairs: int, **variables: str
) -> list[Time]:
    """Two processes may differ by a tenth in a tiny call, so NumPy runs in several pairs."""
    from_numpy = [case for case in chosen if routine_of(case) in FROM_NUMPY]
    solvers = [case for case in chosen if case not in from_numpy]
    times: list[Time] = []
    if solvers:
        arguments = (rounds, machine.library, machine.host_lapack, *solvers)
        times += machine.run("bench_any_size", *arguments, **ZGEMM_STARTS_DEVICE, **variables)
    if from_numpy:
        contest = short_turns(max(rounds // pairs, 1))
        times += medians(
            entry
            for _ in range(pairs)
            for entry in time_cases(machine, NUMPY, from_numpy, contest, **variables)
        )
    return times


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


def any_size(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """A case that makes small calls gets its route from a brief extra run, as tracing slows it."""
    small = [case for case in chosen if size_of(case) < TRACED_SIZE or routine_of(case) == "qr"]
    large = [case for case in chosen if case not in small]
    with tempfile.NamedTemporaryFile() as trace:
        times = time_any_size(machine, small, 64, 5 if machine.device else 1)
        times += time_any_size(machine, large, 64, 1, GPUBLAS_LOG_TRACE=trace.name)
        time_any_size(machine, small, 4, 1, GPUBLAS_LOG_TRACE=trace.name)
        routes = routes_in(Path(trace.name))
    rows = {row["case"]: row for row in compare("auto", times)}
    for routine, _, sizes in (case.partition(":") for case in chosen):
        if row := rows.get(f"auto {routine} {sizes}"):
            traced_as = FROM_NUMPY.get(routine, routine.partition("_")[0])
            row["route"] = routes.get((traced_as, max(map(int, sizes.split("x")))), "none")
            yield row


def in_language(language: Language, machine: Machine, chosen: list[str]) -> Iterator[Row]:
    return compare(language.name, time_cases(machine, language, chosen, few_calls))


def overhead(machine: Machine, _: list[str]) -> Iterator[Row]:
    sizes = (4, 16, 64, 128, 192, 256, 384, 512, 1024) + ((2048,) if machine.device else ())
    lines = list(machine.run("bench_overhead", machine.library, machine.host, *sizes))
    yield from compare("overhead", (line for line in lines if "case" in line))
    for line in lines:
        if machine.has_cuda and "pinned_bytes" in line:
            print(f"Pinned host memory: {line['pinned_bytes'] / 2**20:.0f} MiB")


class Part(NamedTuple):
    run: Callable[[Machine, list[str]], Iterator[Row]]
    standard: list[str]
    without_gpu: list[str]
    on_request: list[str]

    def select(self, machine: Machine, wanted: list[str]) -> list[str]:
        """A routine stands for its usual cases, and a case of such a routine may have any size."""
        usual = self.standard if machine.device else self.without_gpu
        chosen = []
        for name in wanted:
            known = [c for c in usual + self.on_request if routine_of(c) == routine_of(name)]
            known = [case for case in known if case in usual] or known
            chosen += [name] if known and ":" in name else known
        return chosen if wanted else usual


def shrunk(standard: list[str]) -> list[str]:
    return [f"{routine_of(case)}:{max(size_of(case) // 8, 8)}" for case in standard]


ALL_SOLVERS = in_all_types("getrf gesv potrf potrf_u geqrf")
PARTS = {
    "whole": Part(whole, WHOLE, WHOLE_WITHOUT_GPU, []),
    "whole-solvers": Part(
        whole_solvers,
        [*cases(SOLVERS, 16384), *cases(OTHER_DRIVERS, 8192), "dgels:65536x4096"],
        cases(f"{SOLVERS} {OTHER_DRIVERS} dgels", 1024),
        cases(f"{ALL_SOLVERS} {in_all_types('trtrs trtri')} sgels sgecon", 8192),
    ),
    "limited": Part(limited, cases("dgemm", 32768), [], []),
    "resident": Part(partial(resident, "resident", 12), RESIDENT, RESIDENT, []),
    "sweep": Part(partial(resident, "sweep", 6), SWEEP, SWEEP, []),
    "resident-solvers": Part(
        partial(resident, "resident", 5),
        RESIDENT_SOLVERS,
        RESIDENT_SOLVERS,
        cases(in_all_types("getrf potrf potrf_u geqrf"), 8192),
    ),
    "clblast": Part(over_clblast, cases("sgemm dgemm", 1024, 8192), cases("sgemm dgemm", 1024), []),
    "overhead": Part(overhead, [], [], []),
    "any-size": Part(
        any_size,
        cases(f"{SOLVERS} matmul", *ANY_SIZES) + cases("qr", 32, 128, 512),
        cases(f"{SOLVERS} matmul qr", 8, 64, 512),
        cases(ALL_SOLVERS, *ANY_SIZES),
    ),
} | {
    language.name.lower(): Part(partial(in_language, language), standard, shrunk(standard), [])
    for language, standard in LANGUAGES
}


def describe(row: Row) -> str:
    def figure(seconds: float) -> str:
        rate, unit = rate_of(row, seconds)
        return f"{rate:11.{2 if rate >= 1 else 4}f} {unit:<7}"

    errors = f" (errors {row['error']:.1e} and {row['peer_error']:.1e})" if "error" in row else ""
    return (
        f"{row['case']:<40}{figure(row['seconds'])}{figure(row['peer_seconds'])}"
        f"{row['ratio']:8.2f}x  {row['peer']} {row['peer_settings']}".rstrip()
        + errors
        + (f" (route: {row['route']})" if "route" in row else "")
    )


def parse_options() -> argparse.Namespace:
    routines = dict.fromkeys(
        routine_of(case) for part in PARTS.values() for case in part.standard + part.on_request
    )
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, epilog=f"Routines: {' '.join(routines)}"
    )
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--output", type=Path, help="a folder; the default is BUILD/bench")
    parser.add_argument("--only", choices=PARTS, action="append", help="run only this part")
    parser.add_argument(
        "--redraw",
        type=Path,
        metavar="ROWS",
        nargs="+",
        help="run nothing, and join these files of JSON rows; a case's last row counts",
    )
    parser.add_argument(
        "wanted",
        metavar="CASE",
        nargs="*",
        help="run only these routines, such as dtrsm, or cases, such as dgemm:4096x4096x64",
    )
    options = parser.parse_args()
    for name in options.wanted:
        if routine_of(name) not in routines:
            parser.error(f"no routine is called {routine_of(name)}; see --help")
    return options


def measure(machine: Machine, options: argparse.Namespace) -> Iterator[Row]:
    device = machine.device or "No GPU: every call runs on the host"
    print(f"{device}\nHost BLAS: {machine.host}")
    if core := os.environ.get("OPENBLAS_CORETYPE"):
        print(f"OPENBLAS_CORETYPE holds OpenBLAS to its {core} kernels, which may not be its best.")
    print(f"{'case':<40}{'gpublas':>11}{'peer':>19}{'ratio':>17}", flush=True)
    for name, part in PARTS.items():
        chosen = part.select(machine, options.wanted)
        if name not in (options.only or PARTS) or (options.wanted and not chosen):
            continue
        start = time.monotonic()
        for row in part.run(machine, chosen):
            row.setdefault("device", device)
            print(describe(row), flush=True)
            yield row
        print(f"({name}: {time.monotonic() - start:.0f} s)", flush=True)


def load(files: list[Path]) -> list[Row]:
    try:
        rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
        return list({(row["case"], row["peer"]): row for row in rows}.values())
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"The rows cannot be read: {error}")


def write(rows: list[Row], folder: Path) -> None:
    path = folder / "bench.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(f"Wrote {path}")
    if swept(rows):
        print(summarize_sweep(swept(rows)))
    try:
        from plot import save_plots
    except ImportError as error:
        print(f"The plots need matplotlib: {error}. Draw them later with --redraw {path}")
        return
    for plot in save_plots(rows, folder):
        print(f"Wrote {plot}")


def main() -> None:
    options = parse_options()
    output = options.output or options.build / "bench"
    output.mkdir(parents=True, exist_ok=True)
    if options.redraw:
        write(load(options.redraw), output)
        return
    machine = examine(options.build.resolve())
    rows = []
    # A run that is cut short keeps its rows.
    with (output / "bench.jsonl").open("w") as file:
        for row in measure(machine, options):
            print(json.dumps(row), file=file, flush=True)
            rows.append(row)
    write(rows, output)
    if machine.failed:
        sys.exit("A benchmark failed, so rows are missing.")


if __name__ == "__main__":
    main()
