"""Makes each LAPACK routine's workspace query with a wild pointer for all that LAPACK then leaves
unread, and prints the answers.

Usage: wild_queries.py LIBRARY"""

import ctypes
import sys

from routines import FLAGS, INTEGERS, JOBS, LENGTHS, ROUTINES, WORKSPACES

WILD = ctypes.c_void_p(0x1D08)
ORDER = 400
LETTERS = dict.fromkeys(FLAGS | JOBS, b"N") | {"side": b"L", "uplo": b"L", "range": b"A"}
NUMBERS = dict.fromkeys(LENGTHS, -1) | {"itype": 1}

lapack = ctypes.CDLL(sys.argv[1])


def argument(name):
    if name in LETTERS:
        return LETTERS[name]
    if name in WORKSPACES:
        return (ctypes.c_int * 4)()
    if name in INTEGERS | {"found", "rank"}:
        return ctypes.pointer(ctypes.c_int(NUMBERS.get(name, ORDER)))
    return WILD


for routine in ROUTINES:
    if "lwork" in routine.arguments and "batch" not in routine.arguments:
        given = {name: argument(name) for name in routine.arguments}
        lengths = [ctypes.c_size_t(1) for name in given if name in LETTERS]
        getattr(lapack, f"{routine.name}_")(*given.values(), *lengths)
        print(routine.name, "info", given["info"][0], "work", *given["work"])
