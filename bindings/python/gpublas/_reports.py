"""What `summary` and `info` return: plain data that prints as the gpublas command prints it."""

from __future__ import annotations

import functools
import html
import json
import subprocess
from collections.abc import Iterable
from typing import Any

from ._core import COMMAND

_HEADINGS = ("routine", "route", "calls", "seconds", "GFLOP", "share", "saved", "largest", "reason")


def _cells(row: dict[str, Any]) -> list[str]:
    return [
        row["routine"],
        row["route"],
        str(row["calls"]),
        f"{row['seconds']:.4f}",
        f"{row['flops'] / 1e9:.3f}" if row["flops"] else "-",
        f"{row['share']:.1%}",
        f"{row['saved']:.3f}" if row["saved"] else "-",
        "x".join(str(row[size]) for size in "mnk" if row[size]),
        row["reason"],
    ]


def _html_row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"


class Summary(list[dict[str, Any]]):
    """A dict for each routine, route and reason, with the longest first.

    The keys are routine, route, reason, calls, seconds, flops, share (of the run), saved (seconds,
    by estimate), and m, n and k of the largest call.
    """

    def __init__(self, rows: Iterable[dict[str, Any]], text: str) -> None:
        super().__init__(rows)
        self._text = text

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        rows = "".join(_html_row("td", _cells(row)) for row in self)
        return (
            f"<table><thead>{_html_row('th', _HEADINGS)}</thead><tbody>{rows}</tbody></table>"
            f"<details{'' if self else ' open'}><summary>Totals and advice</summary>"
            f"<pre>{html.escape(self._text)}</pre></details>"
        )


def _run_info(*options: str) -> str:
    """In another process, since it starts every device."""
    result = subprocess.run(
        [COMMAND, "info", *options], capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode != 0:
        raise RuntimeError(f"gpublas info ended with status {result.returncode}: {result.stderr}")
    return result.stdout


class Info(dict[str, Any]):
    """The output of `gpublas info --json`."""

    def __init__(self) -> None:
        super().__init__(json.loads(_run_info("--json")))

    @functools.cached_property
    def _text(self) -> str:
        return _run_info().rstrip()

    def __repr__(self) -> str:
        return self._text
