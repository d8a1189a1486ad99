"""Runs gpublas beside its peers, and writes a table, JSON rows and plots."""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from collections.abc import Container, Iterator
from pathlib import Path

from first_calls import summarize_first_calls
from machine import Machine, examine, routine_of
from parts import PARTS, sweep_part
from rows import Row, rate_of
from sweep import summarize_sweep, swept
from whole_programs import summarize_programs


def describe(row: Row) -> str:
    def figure(seconds: float) -> str:
        rate, unit = rate_of(row, seconds)
        return f"{rate:11.{2 if rate >= 1 else 4}f} {unit:<7}"

    errors = f" (errors {row['error']:.1e} and {row['peer_error']:.1e})" if "error" in row else ""
    return (
        f"{row['case']:<42}{figure(row['seconds'])}{figure(row['peer_seconds'])}"
        f"{row['ratio']:8.2f}x  {row['peer']} {row['peer_settings']}".rstrip()
        + errors
        + (f" (route: {row['route']})" if "route" in row else "")
        + (f" ({row['share']:.0%} in calls)" if "share" in row else "")
        + (f" (median of {len(row['times'])})" if "times" in row else "")
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def with_types(word: str, routines: Container[str]) -> list[str]:
    """A routine's name without its letter stands for each type that it has."""
    typed = [letter + word for letter in "sdcz" if routine_of(letter + word) in routines]
    return typed if typed and routine_of(word) not in routines else [word]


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
        "--processes",
        type=positive,
        default=3,
        metavar="N",
        help="in programs and only-call, take the median of N processes each way; the default is 3",
    )
    parser.add_argument(
        "--threads", type=positive, metavar="N", help="in programs, allow N threads, not all cores"
    )
    parser.add_argument(
        "--shares",
        action="store_true",
        help="in programs, run each job once more, to find its share of time in BLAS and LAPACK",
    )
    parser.add_argument("--seed", type=int, help="in sweep, draw other sizes")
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
        help="run only these routines or jobs, such as dtrsm, or trsm for all types; "
        "or cases, such as dgemm:4096x4096x64",
    )
    options = parser.parse_args()
    options.wanted = [name for word in options.wanted for name in with_types(word, routines)]
    for name in options.wanted:
        if routine_of(name) not in routines:
            parser.error(f"no routine is called {routine_of(name)}; see --help")
    return options


def measure(machine: Machine, options: argparse.Namespace) -> Iterator[Row]:
    device = machine.device or "No GPU: every call runs on the host"
    print(f"{device}\nHost BLAS: {machine.host}")
    if core := os.environ.get("OPENBLAS_CORETYPE"):
        print(f"OPENBLAS_CORETYPE holds OpenBLAS to its {core} kernels, which may not be its best.")
    print(f"{'case':<42}{'gpublas':>11}{'peer':>19}{'ratio':>17}", flush=True)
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
    for line in (*summarize_programs(rows), *summarize_first_calls(rows)):
        print(line)
    for line in summarize_sweep(swept(rows)):
        print(line)
    try:
        from plot import save_plots
    except ImportError as error:
        print(f"The plots need matplotlib: {error}. Draw them later with --redraw {path}")
        return
    for plot in save_plots(rows, folder):
        print(f"Wrote {plot}")


def main() -> None:
    options = parse_options()
    if options.seed is not None:
        PARTS["sweep"] = sweep_part(options.seed)
    output = options.output or options.build / "bench"
    output.mkdir(parents=True, exist_ok=True)
    if options.redraw:
        rows = load(options.redraw)
        print(*map(describe, rows), sep="\n")
        write(rows, output)
        return
    machine = examine(options.build.resolve())
    machine.processes, machine.threads = options.processes, options.threads
    machine.measures_shares = options.shares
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
