"""The benchmark's parts, and the cases of each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from any_size import any_size
from first_calls import first_calls
from guises import guises
from languages import CUPY, NUMPY, OCTAVE, SCIPY, R, in_language, only_call, package_at_any_size
from machine import Machine, routine_of, size_of
from on_device import over_clblast, pointers, resident
from on_host_memory import limited, overhead, transfers, verified, whole, whole_solvers
from rows import Row
from sweep import sweep
from sweep_cases import SEED, sweep_cases
from whole_programs import JOBS, programs


def cases(routines: str, *sizes: object) -> list[str]:
    return [f"{routine}:{size}" for routine in routines.split() for size in sizes]


def in_all_types(stems: str) -> str:
    return " ".join(letter + stem for stem in stems.split() for letter in "sdcz")


# cases.c has the routines, and cases.h says how cases are named.
WHOLE = cases("dgemm sgemm", 1024, 2048, 4096, 8192, 16384) + cases("dsyrk dtrsm", 8192)
WHOLE_WITHOUT_GPU = cases("dgemm sgemm", 256, 512, 1024) + cases("dsyrk dtrsm", 1024)
RESIDENT = [
    *cases("dgemm sgemm zgemm cgemm", 8192),
    *cases("dsyrk dsymm dtrmm dtrsm", 8192),
    *cases("dgemm_batch", "32@10000", "128@1000"),
    *cases("sgemm_emulated", 4096, 8192),
    *cases("dgemm_emulated", 8192, 16384),
    *cases("cgemm_emulated zgemm_emulated", 4096),
    *cases("dgemm_reproducible sgemm_reproducible", 8192),
    *cases("hgemm bgemm sgemm_tf32", 4096, 8192, "4097x4095x4099"),
    *cases("igemm", 4096, 8192),
    *cases("daxpy ddot dnrm2", "128M"),
    *cases("saxpy sdot snrm2", "256M"),
    *cases("dgemv_n dgemv_t dger sgemv_n sgemv_t sger", 16384),
]
GUISES = cases("bgemm igemm dgemm sgemm_emulated dgemm_emulated", 8192, 16384)
SOLVERS = "dgetrf dgesv dpotrf dgeqrf"
OTHER_DRIVERS = "dtrtrs dtrtri dgecon"
RESIDENT_SOLVERS = cases("dgetrf dpotrf dpotrf_u dgeqrf", 16384, 8192)
RESIDENT_SPECTRAL = [
    *cases("dsyevd", 2048, 4096, 8192, 16384),
    *cases("ssyevd zheevd", 8192),
    *cases("dgesdd", 4096, 8192, 16384, "65536x4096"),
    *cases("dsyevd_values dgesdd_values", 16384),
]
ANY_SIZES = (8, 32, 64, 128, 256, 384, 512, 768, 1024, 2048, 4096)
# workers/ has these routines.
LANGUAGES = [
    (
        NUMPY,
        cases("matmul matvec", 8192)
        + cases("matmul solve inv cholesky qr", 4096)
        + ["eigh:2048", "svd:1536", "stacked_matmul:8"],
    ),
    (SCIPY, cases("lu_factor cho_solve cho_solve_vector", 4096)),
    (R, [*cases("matmul crossprod solve inv chol", 4096), "qr:1024", "qr_lapack:2048"]),
    (OCTAVE, cases("matmul solve inv chol lu qr", 4096)),
]
ONLY_CALLS = [*cases("solve inv cholesky qr", 10000), "early_matmul:8000"]
ONLY_CALLS += ["eigh:6000", "svd:4000", "lstsq:40000"]
NUMPY_CALLS = "solve inv cholesky qr eigh svd"
STACKS = "stack_solve stack_inv stack_cholesky stack_matmul"
OVER_CUPY = [
    *cases("solve inv cholesky qr eigh", 4100, 9700),
    *["svd:4100", "lstsq:82000"],
    *cases(STACKS, 16, 50, 120, 256),
]
PACKAGE_SIZES = cases(f"{NUMPY_CALLS} matmul", 3, 20, 90, 300, 700, 1500)
PACKAGE_SIZES += cases("lstsq", 60, 2000, 12000) + cases(STACKS, 3, 9, 40)


class Part(NamedTuple):
    run: Callable[[Machine, list[str]], Iterator[Row]]
    standard: list[str]
    without_gpu: list[str]
    on_request: list[str]

    def select(self, machine: Machine, wanted: list[str]) -> list[str]:
        """A routine stands for its usual cases, and a case of such a routine may have any size."""
        usual = self.standard if machine.device else self.without_gpu
        chosen = []
        for name in wanted:
            known = [c for c in usual + self.on_request if routine_of(c) == routine_of(name)]
            known = [case for case in known if case in usual] or known
            chosen += [name] if known and ":" in name else known
        return list(dict.fromkeys(chosen)) if wanted else usual


def shrunk(standard: list[str]) -> list[str]:
    return [f"{routine_of(case)}:{max(size_of(case) // 8, 8)}" for case in standard]


def sweep_part(seed: int) -> Part:
    return Part(sweep, sweep_cases(seed), sweep_cases(seed), [])


ALL_SOLVERS = in_all_types("getrf gesv potrf potrf_u geqrf")
PARTS = {
    "programs": Part(programs, list(JOBS), [], list(JOBS)),
    "only-call": Part(only_call, ONLY_CALLS, shrunk(ONLY_CALLS), []),
    "first-calls": Part(first_calls, ["first_calls:500x8000x2"], [], ["first_calls:500x8000x2"]),
    "whole": Part(whole, WHOLE, WHOLE_WITHOUT_GPU, []),
    "whole-solvers": Part(
        whole_solvers,
        [*cases(SOLVERS, 16384), *cases(f"{OTHER_DRIVERS} dsyevd", 8192), "dgels:65536x4096"],
        cases(f"{SOLVERS} {OTHER_DRIVERS} dsyevd dgels", 1024),
        cases(f"{ALL_SOLVERS} {in_all_types('trtrs trtri')} sgels sgecon ssyevd", 8192)
        + cases("sgesdd dgesdd", 4096),
    ),
    "transfers": Part(transfers, cases("dgemm dgetrf", 4096, 8192, 16384), [], []),
    "limited": Part(limited, cases("dgemm", 32768), [], []),
    "verify": Part(verified, cases("dgemm", 8192), [], []),
    "resident": Part(partial(resident, "resident", 12), RESIDENT, RESIDENT, []),
    "pointers": Part(pointers, cases("dgemm", 8192, 16384), [], []),
    "guises": Part(guises, GUISES, [], []),
    "sweep": sweep_part(SEED),
    "resident-solvers": Part(
        partial(resident, "resident", 5),
        RESIDENT_SOLVERS,
        RESIDENT_SOLVERS,
        cases(in_all_types("getrf potrf potrf_u geqrf"), 8192),
    ),
    "resident-spectral": Part(
        partial(resident, "resident", 3),
        RESIDENT_SPECTRAL,
        RESIDENT_SPECTRAL,
        cases("cheevd sgesdd", 8192),
    ),
    "clblast": Part(over_clblast, cases("sgemm dgemm", 1024, 8192), cases("sgemm dgemm", 1024), []),
    "cupy": Part(partial(in_language, CUPY), OVER_CUPY, [], []),
    "package": Part(package_at_any_size, PACKAGE_SIZES, cases(NUMPY_CALLS, 3, 90), PACKAGE_SIZES),
    "overhead": Part(overhead, [], [], []),
    "any-size": Part(
        any_size,
        cases(f"{SOLVERS} matmul", *ANY_SIZES) + cases("qr", 32, 128, 512),
        cases(f"{SOLVERS} matmul qr", 8, 64, 512),
        cases(ALL_SOLVERS, *ANY_SIZES),
    ),
} | {
    language.name.lower(): Part(partial(in_language, language), standard, shrunk(standard), [])
    for language, standard in LANGUAGES
}
