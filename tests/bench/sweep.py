"""The sweep of gemm's types, shapes and transposes: its cases and its summary."""

from __future__ import annotations

import random
from statistics import geometric_mean

from rows import Row

TYPES = {
    "dgemm": "f64",
    "zgemm": "c64",
    "sgemm": "f32",
    "cgemm": "c32",
    "sgemm_tf32": "tf32",
    "bgemm": "bf16",
}
TRANSPOSES = ("NN", "NT", "TN")
FIXED_SHAPES = [
    *("256", "512", "1024", "2048", "4096", "8192"),
    *("4097x4095x4099", "8192x8192x64", "128x128x262144", "16x8192x8192"),
]
# These shapes stand for those that nobody has tuned for. Tune with another seed.
SEED = 1979


def random_shapes(seed: int) -> list[str]:
    """Ten, log-uniform from 128 to 8192. The first five are multiples of 64."""
    uniform = random.Random(seed).random
    return [
        "x".join(str(round(128 * 64 ** uniform() / unit) * unit) for _ in "mnk")
        for unit in [64] * 5 + [1] * 5
    ]


SWEEP = [
    f"{routine}:{shape}:{transposes}"
    for routine in TYPES
    for shape in FIXED_SHAPES + random_shapes(SEED)
    for transposes in TRANSPOSES
]


def swept(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["case"].startswith("sweep ")]


def place_of(row: Row) -> tuple[str, str, str]:
    """The type, shape and transposes."""
    _, routine, sizes = row["case"].split()
    shape, _, transposes = sizes.partition(":")
    return TYPES[routine], shape, transposes or "NN"


def by_type(rows: list[Row]) -> dict[str, list[Row]]:
    groups = {name: [row for row in rows if place_of(row)[0] == name] for name in TYPES.values()}
    return {name: group for name, group in groups.items() if group}


def mean_of(rows: list[Row]) -> float:
    return geometric_mean(row["ratio"] for row in rows)


def summarize_sweep(rows: list[Row]) -> str:
    lines = [f"{'sweep':<8}{'cases':>6}{'geometric mean':>16}{'worst':>8}"]
    for name, group in (by_type(rows) | {"all": rows}).items():
        worst = min(group, key=lambda row: row["ratio"])
        lines.append(
            f"{name:<8}{len(group):>6}{mean_of(group):>16.3f}{worst['ratio']:>8.2f}"
            f"  {' '.join(place_of(worst))}"
        )
    return "\n".join(lines)
