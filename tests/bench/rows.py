"""A row of the benchmark's results: one case, beside one peer."""

from __future__ import annotations

from typing import TypedDict


class Details(TypedDict, total=False):
    device: str
    # Of a device-resident gemm: see sample.h.
    error: float
    peer_error: float
    route: str  # of a case of any size


class Row(Details):
    case: str
    peer: str
    ratio: float
    seconds: float
    peer_seconds: float
    peer_settings: str
    flops: float
    bytes: float  # in place of flops, where memory sets the pace


TIME_UNITS = [(1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns")]


def rate_of(row: Row, seconds: float) -> tuple[float, str]:
    """The figure and unit for one of the row's times."""
    if row["flops"]:
        return row["flops"] / seconds / 1e12, "TFLOP/s"
    if row["bytes"]:
        return row["bytes"] / seconds / 1e9, "GB/s"
    scale, unit = next((u for u in TIME_UNITS if row["seconds"] * u[0] >= 1), TIME_UNITS[-1])
    return seconds * scale, unit
