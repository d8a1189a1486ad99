"""The part that times sm_80's kernels on a Hopper GPU, which stands for that chip."""

from __future__ import annotations

from collections.abc import Iterator
from operator import itemgetter

from machine import Machine, compare, examine
from rows import Row

AS_SM_80 = {"TEST_CUDA_GUISE": "sm_80", "GPUBLAS_PLUGINS_PRIORITY": "cuda"}
ROUNDS = 5


def guises(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """Device-resident gemm, with the peak of its instruction on the same GPU as its peer."""
    device = examine(machine.build, **AS_SM_80).device
    if not device or not (machine.build / "tests/bench/bench_at_peak").exists():
        print("The guises need a Hopper GPU and the toolkit's runtime, and are left out.")
        return
    times = [
        *machine.run("bench_alone", ROUNDS, *chosen, **AS_SM_80),
        *machine.run("bench_at_peak", ROUNDS, *chosen),
    ]
    for row in compare("guises", sorted(times, key=itemgetter("case"))):
        row["device"] = device
        yield row
