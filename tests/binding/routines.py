"""Every routine's arguments, as Netlib, OpenBLAS and MKL document them, and its symbols."""

from dataclasses import dataclass, replace
from functools import cached_property

GEMM = "trans transb m n k alpha a lda b ldb beta c ldc"

# Types, names, arguments, and the result of a function. Real scalars start with r.
LEVEL_1 = """
sdcz | ?axpy                          | n alpha x incx y incy
sdcz | ?axpby                         | n alpha x incx beta y incy
sdcz | ?scal                          | n alpha x incx
cz   | csscal zdscal                  | n ralpha x incx
sdcz | ?copy                          | n x incx y incy
sdcz | ?swap                          | n x incx y incy
sdcz | srot drot csrot zdrot          | n x incx y incy ralpha rbeta
sd   | ?rotm                          | n x incx y incy param
sd   | ?dot                           | n x incx y incy             | real
cz   | ?dotu                          | n x incx y incy             | complex
cz   | ?dotc                          | n x incx y incy             | complex
s    | sdsdot                         | n alpha x incx y incy       | real
s    | dsdot                          | n x incx y incy             | double
sdcz | snrm2 dnrm2 scnrm2 dznrm2      | n x incx                    | real
sdcz | sasum dasum scasum dzasum      | n x incx                    | real
sdcz | i?amax                         | n x incx                    | integer
"""
LEVEL_2 = """
sdcz | ?gemv                          | trans m n alpha a lda x incx beta y incy
sdcz | ?gbmv                          | trans m n kl ku alpha ab lda x incx beta y incy
sdcz | ssymv dsymv chemv zhemv        | uplo n alpha a lda x incx beta y incy
sdcz | ssbmv dsbmv chbmv zhbmv        | uplo n k alpha ab lda x incx beta y incy
sdcz | sspmv dspmv chpmv zhpmv        | uplo n alpha ap x incx beta y incy
sdcz | ?trmv                          | uplo trans diag n a lda x incx
sdcz | ?trsv                          | uplo trans diag n a lda x incx
sdcz | ?tbmv                          | uplo trans diag n k ab lda x incx
sdcz | ?tbsv                          | uplo trans diag n k ab lda x incx
sdcz | ?tpmv                          | uplo trans diag n ap x incx
sdcz | ?tpsv                          | uplo trans diag n ap x incx
sdcz | sger dger cgeru zgeru          | m n alpha x incx y incy a lda
cz   | ?gerc                          | m n alpha x incx y incy a lda
sdcz | ssyr dsyr cher zher            | uplo n ralpha x incx a lda
sdcz | sspr dspr chpr zhpr            | uplo n ralpha x incx ap
sdcz | ssyr2 dsyr2 cher2 zher2        | uplo n alpha x incx y incy a lda
sdcz | sspr2 dspr2 chpr2 zhpr2        | uplo n alpha x incx y incy ap
sdcz | ?omatcopy                      | order trans m n alpha a lda b ldb
"""
LEVEL_3 = f"""
sdcz | ?gemm                          | {GEMM}
sdcz | ?gemm_batch                    | {GEMM} groups members
sdcz | ?gemm_batch_strided            | trans transb m n k alpha a lda stride b ldb stride \
                                        beta c ldc stride batch
sdcz | ?gemmt                         | uplo trans transb n k alpha a lda b ldb beta c ldc
sdcz | ?gemmtr                        | uplo trans transb n k alpha a lda b ldb beta c ldc
sdcz | ?symm                          | side uplo m n alpha a lda b ldb beta c ldc
cz   | ?hemm                          | side uplo m n alpha a lda b ldb beta c ldc
sdcz | ?trmm                          | side uplo trans diag m n alpha a lda b ldb
sdcz | ?trsm                          | side uplo trans diag m n alpha a lda b ldb
sdcz | ?trsm_batch_strided            | side uplo trans diag m n alpha a lda stride \
                                        b ldb stride batch
sdcz | ?syrk                          | uplo trans n k alpha a lda beta c ldc
cz   | ?herk                          | uplo trans n k ralpha a lda rbeta c ldc
sdcz | ?syr2k                         | uplo trans n k alpha a lda b ldb beta c ldc
cz   | ?her2k                         | uplo trans n k alpha a lda b ldb rbeta c ldc
"""
SOLVERS = """
sdcz | ?getrf                         | m n lu lda pivots info
sdcz | ?getrs                         | trans n k a lda pivots b ldb info
sdcz | ?gesv                          | n k lu lda pivots b ldb info
sdcz | ?getri                         | n a lda pivots work lwork info
sdcz | ?potrf                         | uplo n a lda info
sdcz | ?potrs                         | uplo n k a lda b ldb info
sdcz | ?posv                          | uplo n k a lda b ldb info
sdcz | ?potri                         | uplo n a lda info
sdcz | ?trtrs                         | uplo trans diag n k a lda b ldb info
sdcz | ?trtri                         | uplo diag n a lda info
sdcz | ?lauum                         | uplo n a lda info
sdcz | ?geqrf                         | m n a lda tau work lwork info
sdcz | sorgqr dorgqr cungqr zungqr    | m n k a lda tau work lwork info
sdcz | sormqr dormqr cunmqr zunmqr    | side trans m n k a lda tau c ldc work lwork info
sdcz | ?gelqf                         | m n a lda tau work lwork info
sdcz | sorglq dorglq cunglq zunglq    | m n k a lda tau work lwork info
sdcz | sormlq dormlq cunmlq zunmlq    | side trans m n k a lda tau c ldc work lwork info
sdcz | ?geqrt                         | m n nb a lda t ldt work info
sdcz | ?gemqrt                        | side trans m n k nb a lda t ldt c ldc work info
sdcz | ?gels                          | trans m n k a lda b ldb work lwork info
sdcz | ?gecon                         | norm n a lda anorm rcond work more_work info
sdcz | ?pocon                         | uplo n a lda anorm rcond work more_work info
sdcz | ?trcon                         | norm uplo diag n a lda rcond work more_work info
sdcz | ?getrf_batch_strided           | m n lu lda stride pivots step batch info
sdcz | ?getrs_batch_strided           | trans n k a lda stride pivots step b ldb stride batch info
sdcz | ?gesv_batch_strided            | n k lu lda stride pivots step b ldb stride batch info
sdcz | ?getri_batch_strided           | n a lda stride pivots step work lwork batch info
sdcz | ?potrf_batch_strided           | uplo n a lda stride batch info
sdcz | ?potrs_batch_strided           | uplo n k a lda stride b ldb stride batch info
sdcz | ?posv_batch_strided            | uplo n k a lda stride b ldb stride batch info
"""
# Only complex types have rwork and lrwork. `found` is LAPACK's m, `cutoff` its rcond, and `pd` its
# positive definite b.
SUBSET = "vl vu il iu abstol found w z ldz"
ALL_WORK = "work lwork rwork lrwork iwork liwork"
FACTORS = "m n a lda s u ldu vt ldvt"
FITTED = "m n k a lda b ldb s cutoff rank"
SPECTRAL = f"""
sdcz | ssyev dsyev cheev zheev        | jobz uplo n a lda w work lwork rwork info
sdcz | ssyevd dsyevd cheevd zheevd    | jobz uplo n a lda w {ALL_WORK} info
sdcz | ssyevr dsyevr cheevr zheevr    | jobz range uplo n a lda {SUBSET} isuppz {ALL_WORK} info
sdcz | ssyevx dsyevx cheevx zheevx    | jobz range uplo n a lda {SUBSET} \
                                        work lwork rwork iwork ifail info
sdcz | ssygst dsygst chegst zhegst    | itype uplo n a lda pd ldb info
sdcz | ssygv dsygv chegv zhegv        | itype jobz uplo n a lda pd ldb w work lwork rwork info
sdcz | ssygvd dsygvd chegvd zhegvd    | itype jobz uplo n a lda pd ldb w {ALL_WORK} info
sdcz | ssygvx dsygvx chegvx zhegvx    | itype jobz range uplo n a lda pd ldb {SUBSET} \
                                        work lwork rwork iwork ifail info
sdcz | ?gesdd                         | jobz {FACTORS} work lwork rwork iwork info
sdcz | ?gesvd                         | jobu jobvt {FACTORS} work lwork rwork info
sdcz | ?gelsd                         | {FITTED} work lwork rwork iwork info
sdcz | ?gelss                         | {FITTED} work lwork rwork info
"""
# These have no work on arrays, and so are never offloaded.
HELPERS = """
sdcz | ?rotg                          | inout inout rinout inout
sd   | ?rotmg                         | inout inout inout alpha param
cz   | scabs1 dcabs1                  | inout                       | real
s    | lsame                          | uplo diag                   | integer
s    | xerbla                         | name position length
s    | xerbla_array                   | name position position
"""

FLAGS = {"order", "side", "uplo", "trans", "transb", "diag", "norm"}
JOBS = {"jobz", "jobu", "jobvt", "range"}
SIZES = {"m", "n", "k", "kl", "ku", "nb"}
LEADING_DIMENSIONS = {"lda", "ldb", "ldc", "ldt", "ldz", "ldu", "ldvt"}
INCREMENTS = {"incx", "incy"}
LENGTHS = {"lwork", "lrwork", "liwork"}
INTEGERS = SIZES | LEADING_DIMENSIONS | INCREMENTS | LENGTHS | {"itype", "il", "iu"}
INTEGERS |= {"stride", "step", "batch", "groups", "members", "info", "position"}
SCALARS = {"alpha", "beta", "ralpha", "rbeta"}
MATRICES = {"a", "ab", "ap", "lu", "b", "c", "t", "pd", "z", "u", "vt"}
WORKSPACES = {"work", "more_work", "rwork", "iwork"}
BOUNDS = {"anorm", "vl", "vu", "abstol", "cutoff"}
INTEGER_ARRAYS = {"pivots", "found", "rank", "isuppz", "ifail", "iwork"}
REAL_ARRAYS = {"rcond", "more_work", "w", "s", "rwork", "superb"}
REAL = dict(zip("sdcz", "sdsd"))


@dataclass(frozen=True)
class Routine:
    name: str
    type: str
    arguments: tuple
    result: str
    group: str
    row: str

    @property
    def is_spectral(self):
        return bool({"itype", "w", "s"} & set(self.arguments))

    def in_type(self, letter):
        """The same operation in another type, or itself if there is none."""
        return next((r for r in ROUTINES if (r.row, r.type) == (self.row, letter)), self)


def read_table(group, table):
    for row in table.strip().splitlines():
        types, names, arguments, result = [cell.strip() for cell in f"{row}|".split("|")[:4]]
        names = [names.replace("?", letter) for letter in types] if "?" in names else names.split()
        for letter, name in zip(types, names):
            own = [word for word in arguments.split() if letter in "cz" or "rwork" not in word]
            yield Routine(name, letter, tuple(own), result, group, row)


TABLES = {
    "1": LEVEL_1,
    "2": LEVEL_2,
    "3": LEVEL_3,
    "solvers": SOLVERS + SPECTRAL.lstrip(),
    "helpers": HELPERS,
}
ROUTINES = [routine for group, table in TABLES.items() for routine in read_table(group, table)]


@dataclass(frozen=True)
class Parameter:
    """Its type is one of BLAS's four letters, i or l for an integer, or b for a character."""

    name: str
    type: str
    by_value: bool


@dataclass(frozen=True)
class Symbol:
    name: str
    routine: Routine
    interface: str  # fortran, sub, cblas, mkl, lapacke or lapacke_work
    integer: str = "i"

    @property
    def is_grouped(self):
        return "groups" in self.routine.arguments

    @property
    def is_lapacke(self):
        return self.interface.startswith("lapacke")

    def enumerates(self, flag):
        return self.interface == "cblas" or (self.is_lapacke and flag == "order")

    @cached_property
    def result(self):
        """The type of the routine's result, wherever that is put."""
        if self.is_lapacke:
            return self.integer
        own = self.routine.type
        types = {"real": REAL[own], "complex": own, "double": "d", "integer": self.integer}
        return types.get(self.routine.result)

    @cached_property
    def returns(self):
        return None if self.name.endswith("sub_") or "_sub" in self.name else self.result

    @cached_property
    def parameters(self):
        names = list(self.routine.arguments)
        if self.interface == "cblas" and MATRICES & set(names) and "order" not in names:
            names.insert(0, "order")
        if self.is_lapacke:
            left_out = {"info", *LENGTHS, *WORKSPACES} if self.interface == "lapacke" else {"info"}
            names = ["order", *(name for name in names if name not in left_out)]
            names += ["superb"] * (self.interface == "lapacke" and "jobu" in names)
        if self.result and not self.returns:
            names.append("result")
        return [Parameter(name, self.type_of(name), self.is_by_value(name)) for name in names]

    def type_of(self, name):
        if name in FLAGS or name in JOBS:
            return "i" if self.enumerates(name) else "b"
        if name in INTEGERS or name in INTEGER_ARRAYS:
            return self.integer
        if name == "more_work" and self.routine.type in "sd":
            return self.integer
        if name in ("ralpha", "rbeta", "rinout", *BOUNDS, *REAL_ARRAYS):
            return REAL[self.routine.type]
        return {"result": self.result, "name": "b", "length": "l"}.get(name, self.routine.type)

    def is_by_value(self, name):
        if self.interface in ("fortran", "sub"):
            return name == "length"
        if self.is_grouped:
            return name in ("order", "groups")
        if name in SCALARS:
            return self.interface == "mkl" or self.type_of(name) in "sd"
        return any(name in names for names in (FLAGS, JOBS, INTEGERS, BOUNDS))


def plain_symbols(routine):
    name = routine.name
    yield Symbol(f"{name}_", routine, "fortran")
    if name == "xerbla":
        routine = replace(routine, arguments=("position", "name", "name"))
    if routine.group == "solvers" or name in ("lsame", "xerbla_array"):
        return
    yield Symbol(f"cblas_{name}{'_sub' * (routine.result == 'complex')}", routine, "cblas")
    if routine.result:
        yield Symbol(f"{name}sub_", routine, "sub")
    if name.endswith("omatcopy"):
        yield Symbol(f"mkl_{name}_", routine, "fortran", "l")
        yield Symbol(f"MKL_{name.capitalize()}", routine, "mkl", "l")


PLAIN = [symbol for routine in ROUTINES for symbol in plain_symbols(routine)]

# For each naming: its integer, and the names that it makes of dgemm_ and of cblas_dgemm.
NAMINGS = {
    "plain": ("i", "{}".format, "{}".format),
    "plain, 64-bit": ("l", "{}".format, "{}".format),
    "bare": ("i", lambda name: name[:-1], None),
    "capitals": ("i", lambda name: name[:-1].upper(), None),
    "suffixed": ("l", "{}64_".format, "{}64_".format),
    "reference's suffix": ("l", None, "{}_64".format),
    "SciPy": ("i", "scipy_{}".format, "scipy_{}".format),
    "NumPy": ("l", "scipy_{}64_".format, "scipy_{}64_".format),
}


def renamed(naming, symbol):
    """A plain symbol in that naming, or None if it has no such name."""
    integer, fortran, cblas = NAMINGS[naming]
    if symbol.name.lower().startswith("mkl_"):
        return symbol if naming == "plain" else None
    rename = cblas if symbol.interface == "cblas" else fortran
    return rename and replace(symbol, name=rename(symbol.name), integer=integer)


def symbols(*namings):
    return [new for naming in namings for old in PLAIN if (new := renamed(naming, old))]


def lapacke_symbols(suffix="", integer="i"):
    return [
        Symbol(f"LAPACKE_{routine.name}{level}{suffix}", routine, f"lapacke{level}", integer)
        for routine in ROUTINES
        if routine.group == "solvers" and "batch" not in routine.arguments
        for level in ("", "_work")
    ]


EVERY_SYMBOL = symbols(*(naming for naming in NAMINGS if naming != "plain, 64-bit"))
EVERY_SYMBOL += lapacke_symbols() + lapacke_symbols("64_", "l") + lapacke_symbols("_64", "l")
