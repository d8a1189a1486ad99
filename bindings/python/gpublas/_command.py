"""The gpublas command, which lies inside the package so that it finds the rest."""

import os
import signal
import sys

from ._core import COMMAND


def main() -> None:
    # Python ignores these, and a program under `gpublas run` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["gpublas", *sys.argv[1:]])
