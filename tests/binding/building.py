"""Compiles programs and libraries, each once, and writes the C that covers many symbols."""

import functools
import itertools
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from harness import LIBDIR, LIBRARY, REFERENCE_BLAS, SYSTEM_LIBDIR
from routines import PLAIN, renamed

SOURCES = Path(__file__).resolve().parent / "programs"
SCRATCH = tempfile.TemporaryDirectory()
SERIAL_NUMBERS = itertools.count()

OPENBLAS = SYSTEM_LIBDIR / "libopenblas.so.0"
OPENBLAS_64 = SYSTEM_LIBDIR / "libopenblas64.so.0"
BLIS = SYSTEM_LIBDIR / "libblis.so.4"
REFERENCE_LAPACK = SYSTEM_LIBDIR / "lapack" / "liblapack.so.3"
REFERENCE = (REFERENCE_BLAS, REFERENCE_LAPACK)
OUR_BLAS = LIBDIR / "gpublas" / "libblas.so.3"
GPUBLAS = (LIBRARY, f"-Wl,-rpath,{LIBDIR}")

C_TYPES = {"b": "char", "i": "int", "l": "long", "s": "float", "d": "double", None: "void"}
C_TYPES |= {"c": "float _Complex", "z": "double _Complex"}


def new_path(name):
    folder = Path(SCRATCH.name) / str(next(SERIAL_NUMBERS))
    folder.mkdir()
    return folder / name


@functools.cache
def compiled(name, *words):
    """Sources are named relative to the folder of programs. Every library given is recorded."""
    path = new_path(name)
    flags = ["-D_GNU_SOURCE", "-fPIC", f"-I{SOURCES}", "-pthread", "-Wl,--no-as-needed"]
    subprocess.run(["cc", *flags, *words, "-o", path], cwd=SOURCES, check=True)
    return path


def library(*words, name="library.so"):
    return compiled(name, "-shared", *words)


@dataclass(frozen=True)
class Caller:
    """A program or module that calls BLAS, and so is built anew to be linked to gpublas."""

    name: str
    words: tuple

    def path(self, *libraries_ahead):
        return compiled(self.name, *libraries_ahead, *self.words, "-lm")


def program(*words):
    return Caller("program", ("-rdynamic", "main.c", *words))


def module(*words):
    return Caller("module.so", ("-shared", *words))


def written(name, lines):
    path = new_path(name)
    path.write_text("\n".join(lines) + "\n")
    return path


@functools.cache
def generated(*lines):
    return compiled("generated.o", "-c", written("generated.c", ['#include "driver.h"', *lines]))


@functools.cache
def exports(*libraries):
    """The address of each symbol."""
    listing = subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True)
    rows = [row for row in map(str.split, listing.splitlines()) if len(row) == 3]
    return {name: int(address, 16) for address, kind, name in rows if kind != "A"}


def exported(symbols, *libraries):
    return [symbol for symbol in symbols if symbol.name in exports(*libraries)]


def prototype(symbol):
    types = [C_TYPES[p.type] if p.by_value else "void *" for p in symbol.parameters]
    parameters = ", ".join(f"{c_type} p{i}" for i, c_type in enumerate(types))
    return f"{C_TYPES[symbol.returns]} {symbol.name}({parameters})"


def driver(symbols):
    """What to build into a program or module that makes the calls on its standard input."""
    lines, rows = [], []
    for symbol in symbols:
        casts = [f"*({C_TYPES[p.type]} *)" * p.by_value for p in symbol.parameters]
        call = f"{symbol.name}({', '.join(f'{cast}p[{i}]' for i, cast in enumerate(casts))})"
        store = f"*({C_TYPES[symbol.returns]} *)result = " * bool(symbol.returns)
        lines.append(f"{prototype(symbol)};")
        lines.append(f"static void to_{symbol.name}(void **p, void *result) {{ {store}{call}; }}")
        rows.append(f"{{\"{symbol.name}\", '{symbol.returns or 'b'}', to_{symbol.name}}},")
    table = generated(*lines, "const struct callee callees[] = {", *rows, "{0}};")
    return compiled("driver.o", "-c", "-O2", "driver.c"), table


def stubs(symbols):
    """Routines that only tell the driver that they ran."""
    body = "{{ stub_that_ran = __func__; return {}; }}"
    return generated(*(prototype(s) + body.format("0" if s.returns else "") for s in symbols))


def forwarders(targets):
    """Routines that each call the function at an address, which is given as an expression in C.
    Those with the same address are aliases, as dgemm and dgemm_ are in MKL."""
    lines, first_names = ["char *backend(const char *name);"], {}
    for symbol, address in targets.items():
        first = first_names.setdefault(address, symbol.name)
        arguments = ", ".join(f"p{i}" for i in range(len(symbol.parameters)))
        body = f"{{ return ((__typeof__({first}) *)({address}))({arguments}); }}"
        alias = f'__attribute__((alias("{first}")));'
        lines.append(f"{prototype(symbol)} {body if first == symbol.name else alias}")
    return generated(*lines)


def rest_of_lapack(naming):
    """What tells a LAPACK from a few bundled solvers. Nothing calls it."""
    return stubs(filter(None, [renamed(naming, replace(PLAIN[0], name="dgeev_"))]))


# A library's handlers are left to the OpenBLAS beneath it.
FORWARDED = [symbol for symbol in PLAIN if "xerbla" not in symbol.name]


def forwarding_library(source, soname):
    """A complete BLAS and LAPACK that asks the source's `backend` for each routine by name."""
    targets = {symbol: f'backend("{symbol.name}")' for symbol in exported(FORWARDED, OPENBLAS)}
    parts = forwarders(targets), rest_of_lapack("plain"), source
    return library(*parts, f"-Wl,-soname,{soname}", name=soname)


def openblas_under(namings, *options, integer=None, types="sdcz", lacking=None):
    """A complete BLAS and LAPACK with other names, integers or types, and its symbols.

    It finds OpenBLAS's routines by their offsets, so gpublas can see only its own names."""
    targets = {}
    for naming, plain in itertools.product(namings, exported(FORWARDED, OPENBLAS)):
        symbol = renamed(naming, plain)
        if symbol and plain.routine.name[1:] != lacking:
            routine = plain.routine.in_type(types["sdcz".index(plain.routine.type)])
            symbol = replace(symbol, routine=routine, integer=integer or symbol.integer)
            host = OPENBLAS_64 if symbol.integer == "l" else OPENBLAS
            offset = exports(host)[plain.name.replace(plain.routine.name, routine.name)]
            targets[symbol] = f"backend(0) + {offset}"
    parts = forwarders(targets), *map(rest_of_lapack, namings), "hidden_openblas.c"
    return library(*parts, f'-DOPENBLAS="{host}"', *options), list(targets)
