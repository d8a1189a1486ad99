"""Runs a Python script or module with gpublas enabled."""

import argparse
import atexit
import builtins
import contextlib
import io
import os
import pkgutil
import runpy
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import gpublas


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m gpublas",
        usage="%(prog)s [--summary] [-m] SCRIPT [ARGS...]",
        description=__doc__,
        allow_abbrev=False,
    )
    parser.add_argument("--summary", action="store_true", help="print the calls at exit")
    parser.add_argument("-m", dest="is_module", action="store_true", help="SCRIPT is a module")
    parser.add_argument("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.words[:1] == ["--"]:
        del arguments.words[0]
    if not arguments.words:
        parser.error("expected a script to run")
    if not arguments.is_module and not os.path.exists(arguments.words[0]):
        parser.error(f"cannot find {arguments.words[0]}")
    return arguments


def summarise_at_exit() -> None:
    """The script's threads and exit handlers finish first."""
    until_exit = contextlib.ExitStack()
    until_exit.enter_context(gpublas.settings(summary=True))
    until_exit.callback(lambda: print(gpublas.summary(), file=sys.stderr))
    atexit.register(until_exit.close)


def run_as_main(script: str, is_module: bool) -> None:
    """As Python does. runpy's public functions would take `__main__` away again before the script's
    threads and exit handlers, which may pickle its objects, have finished."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins, __annotations__={})
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]
    if is_module:
        run_module(script)
        return
    path = Path(script).absolute()
    # Python has put the current folder where it would put the script's.
    has_folder = not (sys.flags.isolated or getattr(sys.flags, "safe_path", False))
    if pkgutil.get_importer(str(path)):
        sys.path[: int(has_folder)] = [str(path)]
        run_module("__main__", alter_argv=False)
        return
    if has_folder:
        sys.path[0] = str(path.resolve().parent)
    loader = SourceFileLoader("__main__", str(path))
    vars(module).update(__file__=str(path), __cached__=None, __loader__=loader)
    contents = path.read_bytes()
    code = pkgutil.read_code(io.BytesIO(contents)) or compile(contents, path, "exec")
    exec(code, vars(module))


def main() -> None:
    arguments = parse_arguments()
    sys.argv = arguments.words
    gpublas.enable()
    if arguments.summary:
        summarise_at_exit()
    run_as_main(arguments.words[0], arguments.is_module)


if __name__ == "__main__":
    main()
