"""Sends NumPy's and SciPy's large BLAS and LAPACK calls to the best device in the machine.

Importing this package changes nothing: call `enable`.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from . import _core, _numpy
from ._reports import Info, Summary

__all__ = ["Info", "Summary", "disable", "enable", "info", "settings", "summary"]

_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)
# Of the `settings` blocks that are open in any thread, the oldest first.
_blocks: dict[object, dict[str, str]] = {}
_has_looked_for_devices = False


def enable() -> None:
    """Starts routing the calls of all libraries, loaded now or later, in all threads."""
    with _lock:
        _core.attach()
        _numpy.enable()
        _look_for_devices_once()


def disable() -> None:
    """Gives every call back to the library that had it."""
    with _lock:
        _numpy.disable()
        _core.detach()


@contextlib.contextmanager
def settings(**changes: str | bool) -> Iterator[None]:
    """Changes settings within a `with` block, for all threads.

    The names are offload, f32, f64, reproducible, verify, log_level and summary, and a routine's
    own, as dgemm_offload and sgemm_precision. A bad name or value raises ValueError.
    """
    block = object()
    try:
        with _lock:
            _blocks[block] = {name: str(value) for name, value in changes.items()}
            try:
                _apply_blocks()
            except ValueError:
                del _blocks[block]
                raise
        yield
    finally:
        with _lock:
            _blocks.pop(block, None)
            _apply_blocks()


def summary() -> Summary:
    """The calls since the first `enable`: a list of dicts, which prints as a table."""
    return Summary(*_core.summary())


def info() -> Info:
    """The plugins and devices: the dict of `gpublas info --json`, which prints as text."""
    return Info()


def load_ipython_extension(shell: object) -> None:
    enable()


def unload_ipython_extension(shell: object) -> None:
    disable()


def _apply_blocks() -> None:
    _core.change_settings([change for block in _blocks.values() for change in block.items()])


def _warn_if_no_device(question: int) -> None:
    causes = _core.why_no_device(question)
    if causes and sys.stderr:
        message = "gpublas: warning: no device is usable, so every call stays on the host"
        sys.stderr.write(f"{message}\n{causes}")


def _look_for_devices_once() -> None:
    """Finding none is quick. The program does not wait for a GPU's driver, which is slow."""
    global _has_looked_for_devices
    if _has_looked_for_devices:
        return
    _has_looked_for_devices = True
    question = _core.ask_for_device()
    thread = threading.Thread(
        target=_warn_if_no_device, args=[question], name="gpublas", daemon=False
    )
    thread.start()
    thread.join(0.05)
