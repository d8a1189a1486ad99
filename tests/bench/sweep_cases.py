"""The sweep's cases: every routine that has a peer, at seeded sizes. See sweeper/trial.h."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import NamedTuple

# Its sizes stand for those that nobody has tuned for. Tune with another seed.
SEED = 1979

# A size is drawn log-uniformly between two bounds. None repeats the size before it.
Bounds = tuple[int, int] | None
Shape = tuple[Bounds, ...]


class Family(NamedTuple):
    # Each may stand for a real and a complex routine, as symv/hemv does.
    stems: str
    # Each is a string of flags. H is T for a real type, and C for a complex one.
    variants: str
    shapes: list[Shape]


def each(ranges: list[tuple[int, int]], *rest: Bounds) -> list[Shape]:
    return [(bounds, *rest) for bounds in ranges]


LENGTHS = [(1000, 30_000), (100_000, 2_000_000), (10_000_000, 50_000_000)]
ORDERS_2 = [(64, 512), (512, 3000), (3000, 12_000)]
ORDERS_3 = [(32, 256), (256, 1500), (1500, 8192)]
FACTORED = [(100, 1000), (1000, 2500), (2500, 6500), (6500, 16_384)]
SOLVED = [(100, 1000), (1000, 3000), (3000, 8192)]
ONE, FEW, SOME, LONG, BAND = (1, 1), (8, 64), (2000, 9000), (20_000, 200_000), (4, 60)
TALL: list[Shape] = [((20_000, 200_000), (32, 256)), ((8000, 40_000), (256, 1500))]

RECTANGLES_2: list[Shape] = [*((r, r) for r in ORDERS_2), (FEW, LONG), (LONG, FEW)]
RECTANGLES_3: list[Shape] = [(r, r) for r in ORDERS_3]
ON_THE_LEFT: list[Shape] = [*RECTANGLES_3, (SOME, FEW), ((16, 128), LONG)]
ON_THE_RIGHT = [shape[::-1] for shape in ON_THE_LEFT]
RIGHT_HAND_SIDES: list[Shape] = [*each(SOLVED, FEW), (SOME, ONE), (SOLVED[1], SOLVED[1])]

FAMILIES = [
    Family("axpy scal copy swap rot rotm/ dot /dotc nrm2 asum iamax", "", each(LENGTHS)),
    Family("gemv", "N H", RECTANGLES_2),
    Family("gbmv", "N H", each(ORDERS_2, None, BAND)),
    Family("ger /gerc", "", RECTANGLES_2),
    Family("symv/hemv spmv/hpmv syr/her spr/hpr syr2/her2 spr2/hpr2", "L U", each(ORDERS_2)),
    Family("sbmv/hbmv", "L U", each(ORDERS_2, BAND)),
    Family("trmv trsv", "LNN UNN LHN UHN LNU", each(ORDERS_2)),
    Family("tpmv tpsv", "LNN UHN", each(ORDERS_2)),
    Family("tbmv tbsv", "LNN UHN", each(ORDERS_2, BAND)),
    Family("symm /hemm", "LL LU", ON_THE_LEFT),
    Family("symm /hemm", "RL", ON_THE_RIGHT),
    Family("syrk syr2k gemmtr", "LN UT", ON_THE_LEFT),
    Family("/herk /her2k", "LN UC", ON_THE_LEFT),
    Family("trmm trsm", "LLNN LUNN LLHN LLNU", ON_THE_LEFT),
    Family("trmm trsm", "RLHN RUNN", ON_THE_RIGHT),
    Family("omatcopy", "N T", RECTANGLES_2),
    Family("getrf geqrf", "", each(FACTORED) + TALL),
    Family("potrf", "L U", each(FACTORED)),
    Family("getrs", "N H", RIGHT_HAND_SIDES),
    Family("potrs", "L U", RIGHT_HAND_SIDES),
    Family("gesv", "", each(SOLVED, FEW)),
    Family("posv", "L", each(SOLVED, FEW)),
    Family("potri lauum", "L U", each(SOLVED)),
    Family("trtri", "LN UN", each(SOLVED)),
    Family("orgqr", "", each(SOLVED) + TALL),
    Family("ormqr", "LN LH RN", [*each(SOLVED), (SOLVED[2], SOLVED[0])]),
    Family("gels", "N", [(*shape, FEW) for shape in TALL]),
]

BATCHED_ORDERS = [(4, 8), (8, 16), (16, 32), (32, 64), (64, 128), (128, 256)]
BATCHED = [
    Family("gemm_batch_strided", "NN", each(BATCHED_ORDERS)),
    Family("gesv_batch_strided", "", each(BATCHED_ORDERS, ONE)),
    Family("potrf_batch_strided", "L", each(BATCHED_ORDERS)),
    Family("gemm_batch getrf_batch_strided getri_batch_strided", "", each(BATCHED_ORDERS[::2])),
    Family("getrs_batch_strided", "N", each(BATCHED_ORDERS[::2], ONE)),
    Family("potrs_batch_strided posv_batch_strided", "L", each(BATCHED_ORDERS[::2], ONE)),
    Family("trsm_batch_strided", "LLNN", each(BATCHED_ORDERS[::2])),
]
BATCH_ELEMENTS, LARGEST_BATCH = 1 << 25, 100_000

GEMM_TYPES = {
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


def random_shapes(seed: int) -> list[str]:
    """Ten, log-uniform from 128 to 8192. The first five are multiples of 64."""
    uniform = random.Random(seed).random
    return [
        "x".join(str(round(128 * 64 ** uniform() / unit) * unit) for _ in "mnk")
        for unit in [64] * 5 + [1] * 5
    ]


def routines_of(stems: str) -> Iterator[str]:
    for stem in stems.split():
        real, in_complex = stem.split("/") if "/" in stem else (stem, stem)
        for letters, name in (("sd", real), ("cz", in_complex)):
            yield from (letter + name for letter in letters if name)


def draw(shape: Shape, generator: random.Random) -> list[int]:
    sizes: list[int] = []
    for bounds in shape:
        low, high = bounds or (sizes[-1], sizes[-1])
        sizes.append(round(low * (high / low) ** generator.random()))
    return sizes


def cases_of(family: Family, seed: int) -> Iterator[str]:
    """Each routine and variant draws for itself, so that a new one changes no other's sizes."""
    for routine in routines_of(family.stems):
        for variant in family.variants.split() or [""]:
            generator = random.Random(f"{seed} {routine} {variant}")
            flags = variant.replace("H", "T" if routine[0] in "sd" else "C")
            for shape in family.shapes:
                sizes = draw(shape, generator)
                text = "x".join(map(str, sizes))
                if family in BATCHED:
                    text += f"@{min(BATCH_ELEMENTS // sizes[0] ** 2, LARGEST_BATCH)}"
                yield f"{routine}:{text}:{flags}".rstrip(":")


def sweep_cases(seed: int = SEED) -> list[str]:
    gemms = [
        f"{routine}:{shape}:{transposes}"
        for routine in GEMM_TYPES
        for shape in FIXED_SHAPES + random_shapes(seed)
        for transposes in TRANSPOSES
    ]
    others = [case for family in FAMILIES + BATCHED for case in cases_of(family, seed)]
    return list(dict.fromkeys(others + gemms))
