"""A row of the benchmark's results: one case, beside one peer."""

from __future__ import annotations

from statistics import median
from typing import TypedDict


class Details(TypedDict, total=False):
    device: str
    # Of a device-resident gemm: see sample.h.
    error: float
    peer_error: float
    route: str  # of a case of any size
    # Of a case that is timed once in each of several processes.
    times: list[float]
    peer_times: list[float]
    share: float  # of a whole program's time on the host, that is in BLAS and LAPACK


class Row(Details):
    case: str
    peer: str
    ratio: float
    seconds: float
    peer_seconds: float
    peer_settings: str
    flops: float
    bytes: float  # in place of flops, where memory sets the pace


def over_host(case: str, times: list[float], host_times: list[float]) -> Row:
    """From the seconds of each process, under gpublas and without it."""
    return Row(
        case=case,
        peer="host",
        ratio=median(host_times) / median(times),
        seconds=median(times),
        peer_seconds=median(host_times),
        peer_settings="",
        flops=0,
        bytes=0,
        times=list(times),
        peer_times=list(host_times),
    )


TIME_UNITS = [(1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns")]


def rate_of(row: Row, seconds: float) -> tuple[float, str]:
    """The figure and unit for one of the row's times."""
    if row["flops"]:
        return row["flops"] / seconds / 1e12, "TFLOP/s"
    if row["bytes"]:
        return row["bytes"] / seconds / 1e9, "GB/s"
    scale, unit = next((u for u in TIME_UNITS if row["seconds"] * u[0] >= 1), TIME_UNITS[-1])
    return seconds * scale, unit
