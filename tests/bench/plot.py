"""The benchmark's plots. Nothing else needs matplotlib."""

# Debian's matplotlib has no type hints.
# mypy: disable-error-code="import"

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from matplotlib import rc_context
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from rows import Row, rate_of
from sweep import by_type, gemms, mean_of, place_of, swept
from whole_programs import on_all_cores

SOLVER_STEMS = ("getrf", "gesv", "potrf", "geqrf", "trtrs", "trtri", "gels")
LANGUAGES = ("NumPy", "SciPy", "R", "Octave")
SPEED_UPS = "Whole calls under gpublas run (speed-up over the host alone)"
COLOURS = {
    "gpublas": "#0b6fb8",
    "NVBLAS": "#e08a1e",
    "cuBLAS": "#5b9a32",
    "cuSOLVER": "#5b9a32",
    "CLBlast": "#9b59a8",
    "host": "#8a8a8a",
    "ieee": "#7fb5dc",
}
LOSS = "#e08a1e"
PRECISION_SIZE = 8192
# By routine and then by library. Beside the other modes, cuBLAS only repeats its plain gemm.
MODES = {
    "dgemm": {"gpublas": "f64 ieee", "cuBLAS": "cuBLAS f64"},
    "dgemm_emulated": {"gpublas": "f64 emulated"},
    "dgemm_reproducible": {"gpublas": "f64 reproducible"},
    "sgemm": {"gpublas": "f32 ieee", "cuBLAS": "cuBLAS f32"},
    "sgemm_emulated": {"gpublas": "f32 emulated"},
    "sgemm_reproducible": {"gpublas": "f32 reproducible"},
    "sgemm_tf32": {"gpublas": "f32 tf32", "cuBLAS": "cuBLAS tf32"},
    "hgemm": {"gpublas": "f16", "cuBLAS": "cuBLAS f16"},
    "bgemm": {"gpublas": "bf16", "cuBLAS": "cuBLAS bf16"},
}
# Text stays text, and the same rows give the same file.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "gpublas", "font.size": 8}

# By case, and then by contender.
Rates = dict[str, dict[str, float]]


def heading_of(row: Row) -> str | None:
    """Rows share a panel, and so a scale, only if their rates are of a kind."""
    part, routine, _ = row["case"].split()
    if part in LANGUAGES:
        return SPEED_UPS
    if not row["flops"] and not row["bytes"]:
        return None
    if routine[1:].startswith(SOLVER_STEMS) and part in ("whole", "resident"):
        return f"Solvers, {'on malloc memory' if part == 'whole' else 'device-resident'} (TFLOP/s)"
    if part == "whole":
        return "On malloc memory, whole call (TFLOP/s)"
    if part == "opencl-resident":
        return "OpenCL, device-resident (TFLOP/s)"
    if part == "opencl-whole":
        return "OpenCL, with only our transfers counted (TFLOP/s)"
    if part != "resident":
        return None
    if row["bytes"]:
        return "Device-resident, levels 1 and 2 (GB/s)"
    if routine[0] not in "sdcz" or routine.endswith("_tf32"):
        return "Device-resident, narrow types (TFLOP/s; TOP/s for int8)"
    if routine.endswith(("_emulated", "_reproducible")):
        return "Device-resident, emulated and reproducible (TFLOP/s)"
    return "Device-resident, level 3 (TFLOP/s)"


def rates_by_heading(rows: list[Row]) -> dict[str, Rates]:
    panels: dict[str, Rates] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        heading = heading_of(row)
        if heading == SPEED_UPS:
            panels[heading][row["case"]]["gpublas"] = row["ratio"]
        elif heading:
            group = panels[heading][row["case"].partition(" ")[2]]
            group["gpublas"], _ = rate_of(row, row["seconds"])
            group[row["peer"]], _ = rate_of(row, row["peer_seconds"])
    return panels


def draw_rates(rows: list[Row]) -> Figure | None:
    """A panel of bars for each heading, with a gap after each case."""
    panels = rates_by_heading(rows)
    if not panels:
        return None
    heights = [sum(len(group) + 1 for group in rates.values()) for rates in panels.values()]
    figure = Figure((8, 0.4 + 0.13 * sum(heights) + 0.3 * len(panels)), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, gridspec_kw={"height_ratios": heights})
    for axes, (heading, rates) in zip(grid.flat, panels.items()):
        tops = [0]
        for group in rates.values():
            for y, (name, rate) in enumerate(group.items(), tops[-1]):
                label = f"{rate:.0f}" if rate >= 100 else f"{rate:#.3g}"
                label += " times" if heading == SPEED_UPS else f" {name}"
                axes.bar_label(axes.barh(y, rate, color=COLOURS[name]), [label], padding=3)
            tops.append(tops[-1] + len(group) + 1)
        axes.set(yticks=tops[:-1], yticklabels=list(rates), ylim=(tops[-1] - 1, -1))
        axes.set(xticks=[], xmargin=0.2, frame_on=False)
        axes.set_title(heading, loc="left", weight="bold")
    return figure


def draw_programs(rows: list[Row]) -> Figure | None:
    """Each job's speed-up as a bar from 1, so that a loss points the other way."""
    if not rows:
        return None
    rows = sorted(rows, key=lambda row: row["ratio"])
    ratios = [row["ratio"] for row in rows]
    figure = Figure((8, 1 + 0.17 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for y, (row, ratio) in enumerate(zip(rows, ratios)):
        axes.barh(y, ratio - 1, left=1, color=COLOURS["gpublas"] if ratio >= 1 else LOSS)
        label = f"{ratio:.2f} ({row['peer_seconds']:.1f} s to {row['seconds']:.1f} s)"
        axes.text(1.01 * max(ratio, 1), y, label, va="center")
    axes.axvline(1, color=COLOURS["host"], linewidth=0.8)
    axes.set(xscale="log", xlim=(0.95 * min(*ratios, 1), 1.3 * max(*ratios, 1) ** 1.15))
    axes.set(yticks=range(len(rows)), yticklabels=[row["case"].split()[1] for row in rows])
    axes.set(xticks=[], ylim=(-1, len(rows)), frame_on=False)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_title("Whole programs under gpublas run, start-up included", loc="left", weight="bold")
    axes.set_xlabel(
        f"Speed-up over the host alone, on a log scale. The geometric mean is {mean_of(rows):.2f}."
    )
    return figure


def draw_precision(rows: list[Row]) -> Figure | None:
    """Speed against error: a dot for gpublas and a ring for cuBLAS, so that both show."""
    by_case = {row["case"]: row for row in rows if row["peer"] == "cuBLAS" and "error" in row}
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    for index, (routine, modes) in enumerate(MODES.items()):
        if row := by_case.get(f"resident {routine} {PRECISION_SIZE}"):
            results = {
                "gpublas": (row["error"], row["seconds"], {"markersize": 5}),
                "cuBLAS": (row["peer_error"], row["peer_seconds"], {"ms": 10, "mfc": "none"}),
            }
            for library, mode in modes.items():
                error, seconds, look = results[library]
                rate, _ = rate_of(row, seconds)
                axes.loglog(error, rate, f"oC{index}", label=f"{mode}: {rate:.0f}", **look)
    if not axes.lines:
        return None
    axes.set(title=f"gemm at n = {PRECISION_SIZE}", ylabel="TFLOP/s")
    axes.set_xlabel("Largest error, relative to the element's sum of absolute products")
    axes.grid(which="both", color="#e4e4e4")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), labelspacing=1)
    return figure


def draw_sweep(rows: list[Row]) -> Figure | None:
    """Every ratio, in a table that is white at 1, and fully coloured at 2 or 1/2."""
    if not rows:
        return None
    _, shapes, transposes = (list(dict.fromkeys(keys)) for keys in zip(*map(place_of, rows)))
    colours = LinearSegmentedColormap.from_list("ratio", [LOSS, "white", "#4aa3e0"])
    types = by_type(rows)
    figure = Figure((9, 1.3 + 0.2 * len(shapes)), layout="constrained")
    grid = figure.subplots(1, len(types), sharey=True, squeeze=False)
    for axes, (name, group) in zip(grid.flat, types.items()):
        ratios = [[math.nan] * len(transposes) for _ in shapes]
        for row in group:
            _, shape, flags = place_of(row)
            x, y = transposes.index(flags), shapes.index(shape)
            ratios[y][x] = row["ratio"]
            axes.text(x, y, f"{row['ratio']:.2f}", ha="center", va="center")
        axes.imshow(ratios, colours, LogNorm(0.5, 2), aspect="auto", interpolation="none")
        axes.set(xticks=range(len(transposes)), xticklabels=transposes)
        axes.set(yticks=range(len(shapes)), yticklabels=shapes)
        axes.set_title(f"{name}: {mean_of(group):.2f}")
    figure.supxlabel(
        "gemm's speed over cuBLAS's, device-resident, under each type's geometric mean. "
        f"That of all is {mean_of(rows):.2f}."
    )
    return figure


def save_plots(rows: list[Row], folder: Path) -> Iterator[Path]:
    """Writes each plot that some row has a place in, and yields its path."""
    title = ", ".join(dict.fromkeys(row["device"] for row in rows if "device" in row))
    with rc_context(STYLE):
        for name, figure in {
            "bench.svg": draw_rates(rows),
            "headline.svg": draw_programs(on_all_cores(rows)),
            "precision.svg": draw_precision(rows),
            "sweep.svg": draw_sweep(gemms(swept(rows))),
        }.items():
            if figure:
                figure.suptitle(title, weight="bold")
                figure.savefig(folder / name, metadata={"Date": None})
                yield folder / name
