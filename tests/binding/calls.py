"""Seeded calls of any symbol, written as the lines that programs/driver.c reads."""

import random
from dataclasses import dataclass
from itertools import product

from routines import (
    FLAGS,
    INCREMENTS,
    JOBS,
    LEADING_DIMENSIONS,
    LENGTHS,
    MATRICES,
    SCALARS,
    SIZES,
    WORKSPACES,
    Symbol,
)

# Over 128 cubed multiply-adds even in a Cholesky factorization, so that gpublas considers a device.
LARGE = 240
# The same for the reduction of an eigenproblem.
LARGE_SPECTRAL = 152

CBLAS_FLAGS = {
    "order": {"R": 101, "C": 102},
    "trans": {"N": 111, "T": 112, "C": 113, "R": 114},
    "uplo": {"U": 121, "L": 122},
    "diag": {"N": 131, "U": 132},
    "side": {"L": 141, "R": 142},
}
CBLAS_FLAGS["transb"] = CBLAS_FLAGS["trans"]
FACTORS = (-2, -1, 2, 3)
BATCH = 3
# The matrices whose diagonals dominate, and their leading dimensions.
DOMINANT = {"a": "lda", "pd": "ldb"}
SELECTING = {"I": ("il", "iu"), "V": ("vu",)}


def valid_flags(routine, flag):
    if flag == "norm":
        return "1OI"
    if not flag.startswith("trans"):
        return list(CBLAS_FLAGS[flag])
    if routine.name[1:] in ("herk", "her2k"):
        return "NC"
    if "work" in routine.arguments:
        return "NC" if routine.type in "cz" else "NT"
    return "NT" if routine.name[1:] in ("syrk", "syr2k") else "NTC"


def spectral_room(routine, workspace, room):
    """Elements enough for any job."""
    if routine.name[1:] == "gelsd":
        return 20 * room if workspace == "iwork" else room * (room + 160) + 704
    is_square = workspace != "iwork" and routine.name.endswith("d")
    return room * (30 + 5 * room * is_square)


def spectral_values(routine, n, room, seeded):
    """The eigenvalues lie around 2 and 4, or around the products or quotients of those."""
    jobu = seeded.choice("ASON")
    first = seeded.randint(1, n)
    return {
        "jobz": seeded.choice("ASON" if "u" in routine.arguments else "VVN"),
        "jobu": jobu,
        "jobvt": seeded.choice("ASN" if jobu == "O" else "ASON"),
        "range": seeded.choice("AVI"),
        "itype": seeded.randint(1, 3),
        "vl": 0.75,
        "vu": seeded.choice((3, 10)),
        "il": first,
        "iu": seeded.randint(first, n),
        "abstol": seeded.choice((0, -1)),
        "cutoff": seeded.choice((-1, 0.75)),
        "found": 99,
        "rank": 99,
        **dict.fromkeys(("ldz", "ldu", "ldvt"), room - 1),
        **{length: spectral_room(routine, length[1:], room) for length in LENGTHS},
    }


@dataclass
class Call:
    """Its arrays have room for any sizes and leading dimensions up to `room`."""

    symbol: Symbol
    values: dict
    room: int
    is_exact: bool = False
    # With range = I, all the matrix's eigenvalues. Comparison.find_spectra sets it.
    spectrum: object = None

    def but(self, **changes):
        values = self.values | changes
        # With no rows to conjugate, Netlib's row-major gemv and gbmv never return.
        if self.symbol.routine.name[1:] in ("gemv", "gbmv") and values["m"] <= 0:
            values["trans"] = values["trans"].replace("C", "T")
        return Call(self.symbol, values, self.room, self.is_exact)

    def having(self, names):
        return [p.name for p in self.symbol.parameters if p.name in names]

    def literal(self, name):
        value = self.values[name]
        if name in JOBS:
            return [ord(value)]
        if name in FLAGS:
            is_number = self.symbol.enumerates(name)
            return [CBLAS_FLAGS[name].get(value, 99) if is_number else ord(value)]
        return value if isinstance(value, list) else [value]

    def argument(self, parameter):
        name, letter = parameter.name, parameter.type
        if name in self.values:
            values = self.literal(name)
            if name in SCALARS and letter in "sd":
                values = values[:1]
            if self.symbol.is_grouped and name not in ("order", "groups", "members"):
                values = values * 2
            return f"{letter}={','.join(map(str, values))}"
        fill = "#" if self.is_exact else "*"
        if name in WORKSPACES and self.symbol.routine.is_spectral:
            return f"{letter}{fill}{spectral_room(self.symbol.routine, name, self.room)}"
        if name not in MATRICES:
            count = {"work": 64 * self.room, "result": 1, "rcond": 1}.get(name, 3 * self.room)
            return f"{letter}{fill}{1 if 'inout' in name else count}"
        count = self.room**2 * (BATCH if "stride" in self.symbol.routine.arguments else 1)
        diagonal = f"/{self.values[DOMINANT[name]] + 1}" if name in DOMINANT else ""
        return f"{letter}{fill}{count}{diagonal}{f'@{BATCH}' * self.symbol.is_grouped}"

    def __str__(self):
        return " ".join([self.symbol.name, *map(self.argument, self.symbol.parameters)])


def valid_call(symbol, order, largest, seeded):
    routine = symbol.routine
    largest = min(largest, LARGE_SPECTRAL) if routine.is_spectral else largest
    sizes = [seeded.randint(largest - 3, largest) for _ in "mnk"]
    if {"tau", "t"} & set(routine.arguments):
        sizes.sort(reverse=True)
    if routine.name.endswith("lq"):
        sizes[:2] = sizes[1], sizes[0]
    room = largest + 3
    values = dict(zip("mnk", sizes))
    values |= {name: seeded.randint(0, 2) for name in ("kl", "ku")}
    values |= {name: seeded.randint(largest + 1, room) for name in ("lda", "ldb", "ldc")}
    # Libraries disagree on a negative increment in the routines that have only one vector.
    increments = (1, 2) if routine.group == "1" and "y" not in routine.arguments else (1, 2, -1, -3)
    values |= {name: seeded.choice(increments) for name in ("incx", "incy")}
    values |= {name: seeded.choice(valid_flags(routine, name)) for name in sorted(FLAGS)}
    values |= {name: seeded.choices(FACTORS, k=2) for name in sorted(SCALARS)}
    values |= {
        "order": order,
        "param": [seeded.randint(-1, 1), *seeded.choices(FACTORS, k=4)],
        "pivots": [seeded.randint(i + 1, max(sizes[1], i + 1)) for i in range(room)],
        "lwork": seeded.choice((2 * room, 64 * room)),
        "info": 99,
        "ldt": room - 1,
        # A random t is that of its reflectors only if its blocks have one element.
        "nb": 2 if routine.name[1:] == "geqrt" else 1,
        "anorm": 5,
        "stride": room**2,
        "step": room,
        "batch": BATCH,
        "groups": 2,
        "members": [1, BATCH - 1],
        "name": [*b"DGEEV ", 0],
        "position": 5,
        "length": 6,
    }
    if "batch" in routine.arguments:
        values |= {"pivots": values["pivots"] * BATCH, "info": [99] * BATCH}
    if routine.is_spectral:
        values |= spectral_values(routine, sizes[1], room, seeded)
    return Call(symbol, values, room)


def valid(symbols, each=1, largest=5):
    """So many calls of each symbol in each layout. They do not depend on its spelling."""
    calls = []
    for symbol in symbols:
        orders = "CR" if symbol.parameters[0].name == "order" else "C"
        for order, number in product(orders, range(each)):
            seeded = random.Random(f"{symbol.routine.name} {symbol.interface} {order} {number}")
            calls.append(valid_call(symbol, order, largest, seeded))
    return calls


def large(symbols):
    """One call of each symbol that default settings could offload; of spectral ones, in f64."""
    symbols = [s for s in symbols if s.routine.type == "d" or not s.routine.is_spectral]
    calls = valid([s for s in symbols if s.routine.group in ("3", "solvers")], largest=LARGE)
    return [call for call in calls if call.values["order"] == "C"]


def with_work(calls):
    return [call for call in calls if call.symbol.routine.group != "helpers"]


def exact(calls):
    """With small integers, and the identity for A."""
    return [Call(call.symbol, call.values, call.room, True) for call in calls]


def conjugating(calls):
    """With OpenBLAS's flag for the conjugate that is not transposed."""
    return [call.but(**{flag: "R"}) for call in calls for flag in call.having({"trans", "transb"})]


def empty(calls):
    """With a size of 0, and each choice of leading dimensions 0 too."""
    for call in calls:
        lds = call.having(LEADING_DIMENSIONS)
        choices = [[], *([ld] for ld in lds), *([lds[:2], lds] if lds[1:] else [])]
        for size, zeros in product(call.having({"m", "n", "k"}), choices):
            yield call.but(**dict.fromkeys([size, *zeros], 0))


def borderline(calls):
    """Libraries differ in which of these they accept."""
    yield from empty(calls)
    yield from conjugating(calls)
    for call in calls:
        if call.symbol.interface != "cblas" and call.having(FLAGS):
            yield call.but(
                **{
                    flag: call.values[flag].lower()
                    for flag in call.having(FLAGS - {"order"} | JOBS)
                }
            )
        yield from (call.but(**{size: 1}) for size in call.having({"m", "n", "k"}))
        for name, value in product(call.having(INCREMENTS), (0, -1)):
            yield call.but(**{name: value})
        for name, value in product(call.having(SCALARS), (0, 1)):
            yield call.but(**{name: [value, 0]})
        for name, size in product(call.having(LEADING_DIMENSIONS), call.having({"m", "n", "k"})):
            yield call.but(**{name: call.values[size]})
        for name, value in product(call.having(LENGTHS), (-1, call.values["n"])):
            yield call.but(**{name: value})


def invalid(calls):
    """With each argument wrong in turn, and then two at once, of which libraries report either."""
    for call in calls:
        sizes = [call.values[size] for size in call.having({"m", "n", "k"})]
        wrong = dict.fromkeys(call.having(FLAGS | JOBS), "X")
        wrong |= dict.fromkeys(call.having(SIZES | {"batch", "anorm"}), -1)
        wrong |= {name: min(sizes) - 1 for name in call.having(LEADING_DIMENSIONS)}
        # These may be small if the job does not use them.
        wrong |= dict.fromkeys(call.having({"ldz", "ldu", "ldvt"}), 0)
        wrong |= dict.fromkeys(call.having(INCREMENTS | LENGTHS | {"ldt", "itype"}), 0)
        wrong |= dict.fromkeys(call.having(SELECTING.get(call.values.get("range"), ())), 0)
        changes = list(wrong.items())
        yield from (call.but(**{name: value}) for name, value in changes)
        if changes[1:]:
            yield call.but(**dict([changes[-1], changes[len(changes) // 2 - 1]]))


def script(calls):
    return "".join(f"{call}\n" for call in calls)
