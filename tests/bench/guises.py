"""The part that times sm_80's kernels on a Hopper GPU, which stands for that chip."""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Iterator
from operator import itemgetter

from machine import Machine, Time, compare, examine
from rows import Row

AS_SM_80 = {"TEST_CUDA_GUISE": "sm_80", "GPUBLAS_PLUGINS_PRIORITY": "cuda"}
ROUNDS = 5


def emulate(machine: Machine, chosen: list[str], **variables: str) -> list[Time]:
    """The trace must show that every product was emulated."""
    with tempfile.NamedTemporaryFile() as trace:
        variables["GPUBLAS_LOG_TRACE"] = trace.name
        times = list(machine.run("bench_alone", ROUNDS, *chosen, **variables))
        if {json.loads(line)["precision"] for line in trace} != {"emulated"}:
            sys.exit("A product was not emulated, so the comparison of emulations is void.")
    return times


def guises(machine: Machine, chosen: list[str]) -> Iterator[Row]:
    """Device-resident gemm. Its peer is the peak of its instruction, or Hopper's own emulation."""
    device = examine(machine.build, **AS_SM_80).device
    if not device or not (machine.build / "tests/bench/bench_at_peak").exists():
        print("The guises need a Hopper GPU and the toolkit's runtime, and are left out.")
        return
    emulated = [case for case in chosen if "_emulated:" in case]
    plain = [case for case in chosen if case not in emulated]
    times: list[Time] = []
    if plain:
        times += machine.run("bench_alone", ROUNDS, *plain, **AS_SM_80)
        times += machine.run("bench_at_peak", ROUNDS, *plain)
    if emulated:
        times += emulate(machine, emulated, **AS_SM_80)
        times += [entry | {"contender": "wgmma"} for entry in emulate(machine, emulated)]
    for row in compare("guises", sorted(times, key=itemgetter("case"))):
        row["device"] = device
        yield row
