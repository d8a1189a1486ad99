"""Every level-3 routine and driver as Fortran takes it, and random calls of them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

# The nb of geqrt and gemqrt, as Julia chooses it.
BLOCK = 36


class Routine(NamedTuple):
    # Only a complex routine has those that begin with +.
    arguments: str
    # The two sizes of each matrix. `o` is the order of the side's matrix, `p` and `q` are the
    # smaller and the larger of m and n, and a leading ^ swaps the two if that matrix is transposed.
    matrices: dict[str, str]
    output: str
    types: str = "sdcz"


SIDED = "side uplo m n alpha a lda b ldb beta c ldc"
TRIANGULAR = Routine("side uplo trans diag m n alpha a lda b ldb", {"a": "oo", "b": "mn"}, "b")
RANK_K = Routine("uplo trans n k alpha a lda beta c ldc", {"a": "^nk", "c": "nn"}, "c")
RANK_2K = Routine(
    "uplo trans n k alpha a lda b ldb beta c ldc", {"a": "^nk", "b": "^nk", "c": "nn"}, "c"
)
SQUARE, SYSTEM = {"a": "nn"}, {"a": "nn", "b": "nk"}
ON_TRIANGLE = Routine("uplo n a lda info", SQUARE, "a")
POSITIVE_SYSTEM = Routine("uplo n k a lda b ldb info", SYSTEM, "b")
FACTOR = Routine("m n a lda tau work lwork info", {"a": "mn"}, "a")
GENERATE = Routine("m n k a lda tau work lwork info", {"a": "mn"}, "a")
APPLY = "side trans m n k a lda tau c ldc work lwork info"

ROUTINES = {
    "gemm": Routine(
        "trans transb m n k alpha a lda b ldb beta c ldc", {"a": "^mk", "b": "^kn", "c": "mn"}, "c"
    ),
    "symm": Routine(SIDED, {"a": "oo", "b": "mn", "c": "mn"}, "c"),
    "hemm": Routine(SIDED, {"a": "oo", "b": "mn", "c": "mn"}, "c", "cz"),
    "trmm": TRIANGULAR,
    "trsm": TRIANGULAR,
    "syrk": RANK_K,
    "herk": RANK_K._replace(types="cz"),
    "syr2k": RANK_2K,
    "her2k": RANK_2K._replace(types="cz"),
    "getrf": Routine("m n a lda ipiv info", {"a": "mn"}, "a"),
    "getrs": Routine("trans n k a lda ipiv b ldb info", SYSTEM, "b"),
    "gesv": Routine("n k a lda ipiv b ldb info", SYSTEM, "b"),
    "getri": Routine("n a lda ipiv work lwork info", SQUARE, "a"),
    "potrf": ON_TRIANGLE,
    "potrs": POSITIVE_SYSTEM,
    "posv": POSITIVE_SYSTEM,
    "potri": ON_TRIANGLE,
    "trtrs": Routine("uplo trans diag n k a lda b ldb info", SYSTEM, "b"),
    "trtri": Routine("uplo diag n a lda info", SQUARE, "a"),
    "lauum": ON_TRIANGLE,
    "geqrf": FACTOR,
    "orgqr": GENERATE,
    "ormqr": Routine(APPLY, {"a": "ok", "c": "mn"}, "c"),
    "gelqf": FACTOR,
    "orglq": GENERATE,
    "ormlq": Routine(APPLY, {"a": "ko", "c": "mn"}, "c"),
    "geqrt": Routine("m n nb a lda t ldt work info", {"a": "mn", "t": "bp"}, "a"),
    "gemqrt": Routine(
        "side trans m n k nb a lda t ldt c ldc work info", {"a": "ok", "t": "bk", "c": "mn"}, "c"
    ),
    "gels": Routine("trans m n k a lda b ldb work lwork info", {"a": "mn", "b": "qk"}, "b"),
    "gecon": Routine("norm n a lda anorm rcond work iwork info", SQUARE, "rcond"),
    "pocon": Routine("uplo n a lda anorm rcond work iwork info", SQUARE, "rcond"),
    "trcon": Routine("norm uplo diag n a lda rcond work iwork info", SQUARE, "rcond"),
    "syevd": Routine(
        "jobz uplo n a lda s work lwork +rwork +lrwork iwork liwork info", SQUARE, "s"
    ),
    "gesdd": Routine(
        "job m n a lda s u ldu vt ldvt work lwork +rwork iwork info",
        {"a": "mn", "u": "mp", "vt": "pn"},
        "s",
    ),
    "gelsd": Routine(
        "m n k a lda b ldb s rcond rank work lwork +rwork iwork info", {"a": "mn", "b": "qk"}, "s"
    ),
}
# These gain on a device at far smaller sizes than the others, and take a host far longer.
SPECTRAL, SPECTRAL_SCALE = ("syevd", "gesdd", "gelsd"), 1 / 4
COMPLEX_STEMS = {"orgqr": "ungqr", "ormqr": "unmqr", "orglq": "unglq", "ormlq": "unmlq"}
COMPLEX_STEMS |= {"syevd": "heevd"}
FLAGS = {"side": "LR", "uplo": "LU", "trans": "NT", "transb": "NT", "diag": "N", "norm": "O"}
FLAGS |= {"jobz": "V", "job": "S"}
ONLY_ADJOINT = ("herk", "her2k", "ormqr", "ormlq", "gemqrt", "gels")
# Whether each of m, n and k is long.
SHAPES = {"square": (1, 1, 1), "tall": (1, 0, 0), "wide": (0, 1, 0), "thin": (1, 1, 0)}
SHAPES_WITHOUT_M = {"square": (1, 1, 1), "wide": (0, 0, 1), "thin": (1, 1, 0)}


class Call(NamedTuple):
    name: str
    flags: dict[str, str]
    sizes: dict[str, int]

    @property
    def stem(self) -> str:
        real_stems = {unitary: real for real, unitary in COMPLEX_STEMS.items()}
        return real_stems.get(self.name[1:], self.name[1:])

    @property
    def routine(self) -> Routine:
        return ROUTINES[self.stem]

    @property
    def arguments(self) -> list[str]:
        names = self.routine.arguments.split()
        return [name.lstrip("+") for name in names if name[0] != "+" or self.name[0] in "cz"]

    def shapes(self) -> dict[str, tuple[int, int]]:
        m, n = self.sizes.get("m", 0), self.sizes["n"]
        order = m if self.flags.get("side") == "L" else n
        size = self.sizes | {"o": order, "p": min(m, n), "q": max(m, n), "b": BLOCK}
        shapes = {}
        for name, letters in self.routine.matrices.items():
            flag = "transb" if name == "b" and "transb" in self.flags else "trans"
            is_swapped = letters[0] == "^" and self.flags[flag] != "N"
            rows, columns = size[letters[-2]], size[letters[-1]]
            shapes[name] = (columns, rows) if is_swapped else (rows, columns)
        return shapes

    def __str__(self) -> str:
        words = [f"{name}={value}" for name, value in (self.flags | self.sizes).items()]
        return " ".join([self.name, *words])


def parse(text: str) -> Call:
    name, *words = text.split()
    values = dict(word.split("=") for word in words)
    flags = {key: value for key, value in values.items() if key in FLAGS}
    return Call(name, flags, {key: int(values[key]) for key in "mnk" if key in values})


def call_of(stem: str, letter: str, m: int, n: int, k: int, random: Random) -> Call:
    """Draws its flags, and makes its sizes legal."""
    arguments = ROUTINES[stem].arguments.split()
    flags = {name: random.choice(FLAGS[name]) for name in arguments if name in FLAGS}
    if letter in "cz" and stem in ONLY_ADJOINT and flags["trans"] == "T":
        flags["trans"] = "C"
    if stem in ("orgqr", "orglq"):
        m, n = sorted((m, n), reverse=stem == "orgqr")
        k = min(m, n)
    elif "side" in flags:
        k = min(k, m if flags["side"] == "L" else n)
    sizes = {name: size for name, size in zip("mnk", (m, n, k), strict=True) if name in arguments}
    return Call(letter + (COMPLEX_STEMS.get(stem, stem) if letter in "cz" else stem), flags, sizes)


def random_calls(seed: int, least: int, most: int) -> Iterator[Call]:
    """Of each routine, type and shape. A long side is at least thrice a short one."""
    random = Random(seed)

    def side(low: float, high: float) -> int:
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    for stem, routine in ROUTINES.items():
        arguments = routine.arguments.split()
        shapes = SHAPES if "m" in arguments else SHAPES_WITHOUT_M
        scale = SPECTRAL_SCALE if stem in SPECTRAL else 1
        for letter in routine.types:
            for shape, is_long in shapes.items():
                if shape == "thin" and "k" not in arguments:
                    continue
                is_square = shape == "square" or not {"m", "k"} & set(arguments)
                long = side(least if is_square else 3 * least, most)
                short = long if is_square else side(least, long / 3)
                m, n, k = (math.ceil(scale * (long if flag else short)) for flag in is_long)
                yield call_of(stem, letter, m, n, k, random)
