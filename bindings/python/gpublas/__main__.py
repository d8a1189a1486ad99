"""Runs a Python script or module with gpublas enabled."""

import argparse
import atexit
import contextlib
import os
import runpy
import sys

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


def main() -> None:
    arguments = parse_arguments()
    script = arguments.words[0]
    sys.argv = arguments.words
    gpublas.enable()
    if arguments.summary:
        summarise_at_exit()
    if arguments.is_module:
        runpy.run_module(script, run_name="__main__", alter_sys=True)
        return
    # Python puts a script's folder where it has put the current one for us.
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
