"""Makes every kind of level-3 call with outputs wide enough to share, and prints a hash of each.

Usage: level_3_calls.py whole|random|threads [ROUTINE DEPTH]. On whole numbers every route gives the
same exact answer. Each call has a process to itself, so that no timing of an earlier one bears on
its route, unless they all run at once in threads.
"""

import ctypes
import hashlib
import os
import random
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor
from itertools import product

BLAS = ctypes.CDLL("libgpublas.so.1")
ROUTINE, DEPTH = sys.argv[2:] or ("", 3)
WIDE, THIN, LEADING = 390, int(DEPTH), 393
GENERATOR = random.Random(8)
# From so wide a range that no result is 0, whose sign may differ between routes.
NUMBERS = array(
    "d",
    [
        GENERATOR.uniform(-1, 1) if sys.argv[1] == "random" else GENERATOR.randint(1, 9999)
        for _ in range(10007)
    ],
)
ALPHA, BETA = array("d", [2, -1]), array("d", [3, 1])


def calls():
    """In the arguments, A, B and C stand for matrices with their leading dimensions."""
    for trans, (m, n) in product("NC", [(WIDE, 5), (5, WIDE)]):
        yield "zgemm", trans, "T", m, n, THIN, ALPHA, "A*", "B*", BETA, "C*"
    for uplo, trans in product("LU", "NC"):
        yield "dsyrk", uplo, trans, WIDE, THIN, ALPHA, "A*", BETA, "C*"
        yield "zherk", uplo, trans, WIDE, THIN, ALPHA, "A*", BETA, "C*"
        yield "dsyr2k", uplo, trans, WIDE, THIN, ALPHA, "A*", "B*", BETA, "C*"
        yield "zher2k", uplo, trans, WIDE, THIN, ALPHA, "A*", "B*", BETA, "C*"
        yield "zgemmtr", uplo, trans, "N", WIDE, THIN, ALPHA, "A*", "B*", BETA, "C*"
    for side, uplo in product("LR", "LU"):
        m, n = (THIN, WIDE) if side == "L" else (WIDE, THIN)
        yield "dsymm", side, uplo, m, n, ALPHA, "A*", "B*", BETA, "C*"
        yield "zhemm", side, uplo, m, n, ALPHA, "A*", "B*", BETA, "C*"
        for routine, trans in product(("ztrmm", "ztrsm"), "NC"):
            yield routine, side, uplo, trans, "U", m, n, ALPHA, "A*", "C*"
    for count in (2, 7):
        matrices = ("A*", 0, "B*", 30, BETA, "C*", 30 * LEADING)
        yield "dgemm_batch_strided", "N", "N", 30, 30, 30, ALPHA, *matrices, count


def run(call):
    matrices = {name: (NUMBERS * 32)[start:] for start, name in enumerate(["A*", "B*", "C*"])}
    arguments = []
    for argument in call[1:]:
        if isinstance(argument, int):
            arguments.append(ctypes.byref(ctypes.c_int(argument)))
        elif isinstance(argument, array):
            arguments.append(ctypes.c_void_p(argument.buffer_info()[0]))
        elif argument in matrices:
            arguments.append(ctypes.c_void_p(matrices[argument].buffer_info()[0]))
            arguments.append(ctypes.byref(ctypes.c_int(LEADING)))
        else:
            arguments.append(argument.encode())
    getattr(BLAS, call[0] + "_")(*arguments)
    return f"{call[0]} {hashlib.sha1(matrices['C*']).hexdigest()}"


chosen = [call for call in calls() if call[0].startswith(ROUTINE)]
if sys.argv[1] == "threads":
    with ThreadPoolExecutor(8) as pool:
        print(*pool.map(run, chosen), sep="\n")
else:
    for each in chosen:
        if os.fork() == 0:
            print(run(each), flush=True)
            os._exit(0)
        if os.wait()[1] != 0:
            sys.exit(1)
