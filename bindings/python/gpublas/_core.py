"""Loads libgpublas on first use, and calls it. The entries are in core/abi/control.c."""

from __future__ import annotations

import ctypes
import functools
import itertools
import os
from ctypes import c_bool, c_char, c_char_p, c_double, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

PREFIX = Path(__file__).resolve().parent
COMMAND = PREFIX / "bin" / "gpublas"
LIBRARY = PREFIX / "lib" / "libgpublas.so.1"

_COLUMNS: dict[str, Any] = {
    "routine": c_char * 32,
    "route": c_char * 64,
    "reason": c_char * 128,
    "calls": c_int64,
    **dict.fromkeys(["seconds", "flops", "share", "saved"], c_double),
    **dict.fromkeys(["m", "n", "k"], c_int64),
}


class _Row(ctypes.Structure):
    _fields_ = tuple(_COLUMNS.items())


def _loaded(name: str | Path) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(str(name), mode=os.RTLD_NOLOAD)
    except OSError:
        return None


@functools.cache
def _library() -> ctypes.CDLL:
    """One that the process already has comes first, since two would each take over the calls."""
    library = _loaded(LIBRARY.name) or ctypes.CDLL(str(LIBRARY))
    if not hasattr(library, "gpublas_private_ask_for_device"):
        raise RuntimeError(
            "this process already has an older libgpublas.so.1; start it without that, or with "
            f"{COMMAND} run"
        )
    library.gpublas_last_error.restype = c_char_p
    library.gpublas_private_change_settings.restype = c_bool
    library.gpublas_private_no_device.restype = c_void_p
    library.gpublas_private_summary.restype = c_void_p
    return library


def is_own() -> bool:
    """Whether the library at work is this package's."""
    own = _loaded(LIBRARY)
    return own is not None and own._handle == _library()._handle


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _take_text(address: int | None) -> str | None:
    if address is None:
        return None
    text = ctypes.string_at(address)
    ctypes.CDLL(None).free(c_void_p(address))
    return _decode(text)


def attach() -> None:
    library = _library()
    library.gpublas_private_keep_totals()
    if library.gpublas_attach() != 0:
        raise RuntimeError(_decode(library.gpublas_last_error()))


def detach() -> None:
    if _loaded(LIBRARY.name):
        _library().gpublas_detach()


def change_settings(changes: list[tuple[str, str]]) -> None:
    """Replaces all earlier changes."""
    words = [word.replace("\0", "\\0").encode() for change in changes for word in change]
    problem = ctypes.create_string_buffer(1024)
    array = (c_char_p * (len(words) + 1))(*words)
    if not _library().gpublas_private_change_settings(array, problem, c_size_t(len(problem))):
        raise ValueError(_decode(problem.value))


def ask_for_device() -> int:
    """Another process loads the GPU drivers. Returns the question for `why_no_device`."""
    return int(_library().gpublas_private_ask_for_device())


def why_no_device(question: int) -> str | None:
    return _take_text(_library().gpublas_private_no_device(question))


def _as_dict(row: _Row) -> dict[str, Any]:
    cells = {name: getattr(row, name) for name in _COLUMNS}
    return {name: _decode(x) if isinstance(x, bytes) else x for name, x in cells.items()}


def summary() -> tuple[list[dict[str, Any]], str]:
    table = ctypes.POINTER(_Row)()
    try:
        text = _take_text(_library().gpublas_private_summary(ctypes.byref(table)))
        if text is None or not table:
            raise MemoryError
        rows = itertools.takewhile(lambda row: row.calls, (table[i] for i in itertools.count()))
        dicts = [_as_dict(row) for row in rows]
    finally:
        ctypes.CDLL(None).free(table)
    return dicts, text.rstrip() or "gpublas summary: no calls, since gpublas has not been enabled"
