"""Puts the loops of ../loops in the place of NumPy's, now or as NumPy is imported."""

from __future__ import annotations

import ctypes
import functools
import itertools
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_void_p, py_object
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from . import _core

_LINALG = "numpy.linalg._umath_linalg"
# The module that has matmul and the C API for ufuncs, by NumPy's major version.
_CORES = {"1": "numpy.core._multiarray_umath", "2": "numpy._core._multiarray_umath"}
# The place of PyUFunc_ReplaceLoopBySignature in that API, which is part of NumPy's ABI.
_REPLACE_LOOP = 30


class _Row(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("signature", c_char_p), ("types", c_char_p))


@functools.cache
def _library() -> ctypes.PyDLL:
    return ctypes.PyDLL(str(_core.PREFIX / "lib" / "gpublas" / "numpy_loops.so"))


def _is_as_expected(ufunc: Any, row: _Row) -> bool:
    """numpy.linalg's ufuncs are private, and so may change."""
    signature = (getattr(ufunc, "signature", None) or "").replace(" ", "")
    types = [each.replace("->", "") for each in getattr(ufunc, "types", [])]
    return signature == row.signature.decode() and row.types.decode() in types


def _for_each_loop(action: str, linalg: ModuleType) -> None:
    core = sys.modules.get(_CORES.get(_major_version(), ""))
    # The loops share structures with the library, so both must be of one build.
    if core is None or not hasattr(core, "_UFUNC_API") or not _core.is_own():
        return
    open_capsule = ctypes.PYFUNCTYPE(POINTER(c_void_p), py_object, c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    replace = c_void_p(open_capsule(core._UFUNC_API, None)[_REPLACE_LOOP])
    table = ctypes.pointer(POINTER(_Row).in_dll(_library(), "gpublas_loops"))
    for row in itertools.takewhile(bool, (table[i] for i in itertools.count())):
        name, letters = row.contents.name.decode(), row.contents.types.decode()
        ufunc = getattr(core if name == "matmul" else linalg, name, None)
        if isinstance(ufunc, type(core.matmul)) and _is_as_expected(ufunc, row.contents):
            types = (c_int * len(letters))(*(core.dtype(letter).num for letter in letters))
            getattr(_library(), action)(row, replace, py_object(ufunc), types)


def _major_version() -> str:
    """numpy.__version__ may not be set until the end of the import."""
    return str(getattr(sys.modules.get("numpy.version"), "version", "")).partition(".")[0]


class _ImportWatcher:
    """Importing NumPy ourselves would fix its threads before the program has chosen how many."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == _LINALG else None
        if spec is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_install(module: ModuleType) -> None:
            execute(module)
            _for_each_loop("gpublas_install_loop", module)

        loader.exec_module = execute_and_install
        return spec


_watcher = _ImportWatcher()


def enable() -> None:
    if _LINALG in sys.modules:
        _for_each_loop("gpublas_install_loop", sys.modules[_LINALG])
    elif _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)


def disable() -> None:
    if _watcher in sys.meta_path:
        sys.meta_path.remove(_watcher)
    if _LINALG in sys.modules and _library.cache_info().currsize:
        _for_each_loop("gpublas_remove_loop", sys.modules[_LINALG])
