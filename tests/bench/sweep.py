"""The part that times every routine beside cuBLAS or cuSOLVER, and its summary."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import geometric_mean, median

from machine import Machine, Time, compare, size_of
from rows import Row
from sweep_cases import FIXED_SHAPES, GEMM_TYPES

# The threads that compare results must not spin beside one that launches kernels.
SETTINGS = {"OMP_WAIT_POLICY": "passive", "BENCH_CASE_SECONDS": "30"}

FACTORIZATIONS = ("getrf", "potrf", "geqrf")
MAIN_BATCHES = ("gemm_batch_strided", "gesv_batch_strided", "potrf_batch_strided")
OTHER_SOLVERS = [
    "getrs",
    "gesv",
    "potrs",
    "posv",
    "potri",
    "trtri",
    "lauum",
    "orgqr",
    "ormqr",
    "gels",
]


def time_cases(machine: Machine, program: str, chosen: list[str]) -> Iterator[Time]:
    """In one process, unless a case ends it. Then another goes on from the next."""
    while chosen:
        begun = 0
        for line in machine.run(program, *chosen, **SETTINGS):
            begun = line.get("begun", begun)
            if "case" in line:
                yield line
        if not begun:
            return
        if begun < len(chosen):
            print(f"The case {chosen[begun - 1]} crashed, hung or gave up.", file=sys.stderr)
        chosen = chosen[begun:]


def sweep(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    if not (machine.has_cuda and (machine.build / "tests/bench/bench_sweep").exists()):
        print("The sweep needs an NVIDIA GPU, cuBLAS and cuSOLVER, and is left out.")
        return
    missing = dict.fromkeys(case.replace(":", " ", 1) for case in chosen)
    for row in compare("sweep", time_cases(machine, "bench_sweep", chosen)):
        missing.pop(name_of(row), None)
        yield row
    if missing:
        print(f"These {len(missing)} cases failed, and have no row: {', '.join(missing)}")


def swept(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["case"].startswith("sweep ")]


def name_of(row: Row) -> str:
    return row["case"].partition(" ")[2]


def stem_of(row: Row) -> str:
    return name_of(row).split()[0][1:]


def gemms(rows: list[Row]) -> list[Row]:
    return [row for row in rows if name_of(row).split()[0] in GEMM_TYPES]


def place_of(row: Row) -> tuple[str, str, str]:
    """A gemm's type, shape and transposes."""
    routine, sizes = name_of(row).split()
    shape, _, transposes = sizes.partition(":")
    return GEMM_TYPES[routine], shape, transposes or "NN"


def grouped(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def by_type(rows: list[Row]) -> dict[str, list[Row]]:
    return grouped(rows, lambda row: place_of(row)[0])


def kind_of(row: Row) -> str:
    stem = stem_of(row)
    if gemms([row]):
        return f"gemm, {'fixed' if place_of(row)[1] in FIXED_SHAPES else 'random'} shapes"
    if "_batch" in stem:
        return "batched gemm, gesv, potrf" if stem in MAIN_BATCHES else "other batches"
    if stem in FACTORIZATIONS:
        is_small = size_of(name_of(row).replace(" ", ":")) < 1000
        return f"getrf, potrf, geqrf {'under' if is_small else 'from'} 1000"
    return "other solvers" if stem in OTHER_SOLVERS else "BLAS other than gemm"


def mean_of(rows: list[Row]) -> float:
    return geometric_mean(row["ratio"] for row in rows)


def worst_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row["ratio"])


def table(heading: str, groups: dict[str, list[Row]]) -> Iterator[str]:
    yield f"\n{heading:<32}{'cases':>6}{'median':>8}{'geometric mean':>16}{'worst':>7}"
    for name, group in sorted(groups.items(), key=lambda item: mean_of(item[1])):
        worst = worst_first(group)[0]
        yield (
            f"{name:<32}{len(group):>6}{median(row['ratio'] for row in group):>8.2f}"
            f"{mean_of(group):>16.2f}{worst['ratio']:>7.2f}  {name_of(worst)}"
        )


def summarize_sweep(rows: list[Row]) -> Iterator[str]:
    """Ratios are speeds over the peer's."""
    if not rows:
        return
    yield from table("By routine", grouped(rows, stem_of))
    if gemms(rows):
        yield from table("gemm by type", by_type(gemms(rows)))
    yield from table("By kind", grouped(rows, kind_of))
    yield f"\n{'The worst ten':<42}{'gpublas':>12}{'peer':>12}{'ratio':>7}"
    for row in worst_first(rows)[:10]:
        yield (
            f"{name_of(row):<42}{row['seconds'] * 1e6:>9.1f} µs"
            f"{row['peer_seconds'] * 1e6:>9.1f} µs{row['ratio']:>7.2f}"
        )
