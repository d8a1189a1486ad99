"""Draws the benchmark's rates as an SVG bar chart."""

from __future__ import annotations

from collections import defaultdict
from html import escape
from typing import TypedDict


class Row(TypedDict):
    case: str
    peer: str
    ratio: float
    seconds: float
    peer_seconds: float
    peer_settings: str
    flops: float


PANELS = {
    "whole": "On malloc memory, whole call (TFLOP/s)",
    "resident": "On device-resident data (TFLOP/s)",
}
COLOURS = {"gpublas": "#0b6fb8", "NVBLAS": "#e08a1e", "cuBLAS": "#5b9a32", "host": "#8a8a8a"}
PANEL_WIDTH, LABEL_WIDTH, BAR_LENGTH, BAR_HEIGHT, GROUP_GAP, TOP = 450, 100, 250, 11, 8, 62


def text(x: float, y: float, words: str, size: int = 11, weight: str = "normal") -> str:
    font = f'font-size="{size}" font-weight="{weight}"'
    return f'<text x="{x:.1f}" y="{y}" {font}>{escape(words)}</text>'


def rates_in(part: str, rows: list[Row]) -> dict[str, dict[str, float]]:
    rates: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        prefix, _, case = row["case"].partition(" ")
        if prefix == part:
            rates[case]["gpublas"] = row["flops"] / row["seconds"] / 1e12
            rates[case][row["peer"]] = row["flops"] / row["peer_seconds"] / 1e12
    return rates


def panel(left: int, heading: str, rates: dict[str, dict[str, float]]) -> tuple[list[str], int]:
    """Returns the panel's elements, and where it ends."""
    highest = max(rate for group in rates.values() for rate in group.values())
    elements, x, y = [text(left, TOP - 14, heading, 13, "bold")], left + LABEL_WIDTH, TOP
    for case, group in rates.items():
        elements.append(text(left, y + BAR_HEIGHT - 2, case))
        for name, rate in group.items():
            length = BAR_LENGTH * rate / highest
            size = f'width="{length:.1f}" height="{BAR_HEIGHT - 1}"'
            elements += [
                f'<rect x="{x}" y="{y}" {size} fill="{COLOURS[name]}"/>',
                text(x + length + 4, y + BAR_HEIGHT - 2, f"{rate:#.3g} {name}", 10),
            ]
            y += BAR_HEIGHT
        y += GROUP_GAP
    return elements, y


def draw(title: str, rows: list[Row]) -> str:
    elements, left, height = [text(12, 22, title, 15, "bold")], 12, TOP
    for part, heading in PANELS.items():
        if rates := rates_in(part, rows):
            drawn, bottom = panel(left, heading, rates)
            elements += drawn
            left, height = left + PANEL_WIDTH, max(height, bottom)
    size = f'width="{max(left, PANEL_WIDTH)}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *elements, "</svg>\n"])
