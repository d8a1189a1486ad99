"""The LAPACK entries over the host's: ways in, the choice of host, and bad arguments."""

import json
import re
import sys

from harness import (
    LIBDIR,
    LIBRARY,
    MOCK,
    NO_SYSTEM_BLAS,
    PROGRAMS,
    REFERENCE_BLAS,
    SYSTEM_LIBDIR,
    Case,
    main,
    preloading,
)

ALONE = PROGRAMS / "solver_client_alone"
REFERENCE = SYSTEM_LIBDIR / "lapack" / "liblapack.so.3"
OPENBLAS = SYSTEM_LIBDIR / "openblas-pthread" / "liblapack.so.3"

# Random arguments, most of them bad, must get the same `info` from both libraries. In a signature,
# i is an integer, w is lwork, p the pivots, * another array, and a capital a flag.
SAME_VERDICTS = """
import ctypes, random, sys
ours, reference = map(ctypes.CDLL, sys.argv[1:])
signatures = dict(getrf="ii*ip", getrs="Tii*ip*i", gesv="ii*ip*i", getri="i*ip*w", potrf="Ui*i",
                  potrs="Uii*i*i", posv="Uii*i*i", potri="Ui*i", geqrf="ii*i**w",
                  orgqr="iii*i**w", ormqr="STiii*i**i*w")
choices = dict(i=[-1, 0, 1, 2, 2, 3, 3, 3], w=range(-2, 4), T=b"NtCR", U=b"UlX", S=b"LrX")

def verdict(routine, signature, values):
    info = ctypes.c_int(99)
    arguments = [(ctypes.c_int * 3)(1, 2, 3) if kind == "p" else
                 (ctypes.c_double * 64)() if kind == "*" else ctypes.byref(ctypes.c_int(value))
                 for kind, value in zip(signature, values)]
    routine(*arguments, ctypes.byref(info), ctypes.c_size_t(1), ctypes.c_size_t(1))
    return info.value

random.seed(5)
for stem, signature in signatures.items():
    for name in (f"d{stem}_", f"c{stem.replace('or', 'un')}_"):
        for _ in range(600):
            values = [random.choice(choices.get(kind, [0])) for kind in signature]
            both = {verdict(library[name], signature, values) for library in (ours, reference)}
            assert len(both) == 1, (name, values, both)
"""


class HostLapack(Case):
    def host_of(self, program, **variables):
        """Also checks that the trace has the program's one call, and no inner call or query."""
        self.trace.unlink(missing_ok=True)
        logging = {"GPUBLAS_LOG_LEVEL": "info", "GPUBLAS_LOG_TRACE": self.trace}
        log = self.execute(self.need(program), **logging, **variables).stderr
        shapes = [(c["routine"], c["route"], c["n"], c["k"]) for c in self.calls()]
        self.assertEqual(shapes, [("dgesv", "host", 3, 1)])
        self.execute(program, **variables)
        return re.search("the host LAPACK for dgesv is (.*)", log)[1], log

    def test_it_is_the_one_that_the_program_would_have_used(self):
        for lapack in map(self.need, (REFERENCE, OPENBLAS)):
            for path in (lapack.parent, f"{LIBDIR / 'gpublas'}:{lapack.parent}"):
                linked = self.host_of(PROGRAMS / "solver_client_ahead", LD_LIBRARY_PATH=path)
                preloaded = self.host_of(
                    PROGRAMS / "solver_client", LD_LIBRARY_PATH=path, **preloading(LIBRARY)
                )
                self.assertEqual({linked[0], preloaded[0]}, {str(lapack)})

    def test_our_libblas_beneath_a_lapack_serves_its_blas_calls(self):
        path = f"{LIBDIR / 'gpublas'}:{self.need(REFERENCE).parent}"
        self.execute(PROGRAMS / "solver_client", LD_LIBRARY_PATH=path, GPUBLAS_LOG_TRACE=self.trace)
        self.assertTrue(self.calls("dtrsm"))
        self.assertFalse(self.calls("dgesv"))

    def test_otherwise_it_is_that_of_the_host_blas_or_an_installed_one(self):
        self.assertRegex(self.host_of(ALONE)[0], "openblas|mkl")
        blas = self.need(REFERENCE_BLAS)
        self.assertRegex(self.host_of(ALONE, GPUBLAS_HOST_BLAS=blas)[0], "openblas|mkl")

    def test_callers_of_both_widths_keep_their_pivots(self):
        modules = [self.need(PROGRAMS / f"lib{kind}_module.so") for kind in ("wide", "solver")]
        script = (
            "import ctypes, sys; assert not any(ctypes.CDLL(p).main() for p in sys.argv[1:] * 2)"
        )
        for order in (modules, modules[::-1]):
            self.gpublas("run", sys.executable, "-c", script, *order)
            self.run_traced(sys.executable, "-c", script, *order, **MOCK)
            self.assertEqual(
                (self.routes("dgetrf"), self.routes("dgesv")), (["mock"] * 2, ["mock"] * 2)
            )

    def test_a_named_one_comes_first(self):
        named = {"GPUBLAS_HOST_LAPACK": self.need(REFERENCE)}
        self.assertEqual(self.host_of(ALONE, **named)[0], str(REFERENCE))
        info = json.loads(
            self.gpublas("info", "--json", GPUBLAS_PLUGINS_PRIORITY="mock", **named).stdout
        )
        self.assertEqual(info["host"]["lapack"], str(REFERENCE))

    def test_an_unfit_one_is_refused_once_with_its_reason(self):
        for path, reason in {
            self.need(SYSTEM_LIBDIR / "libopenblas64.so.0"): "64-bit integers",
            LIBRARY: "gpublas itself",
            self.need(REFERENCE_BLAS): "not a LAPACK",
            self.home / "missing.so": "No such file",
        }.items():
            host, log = self.host_of(ALONE, GPUBLAS_HOST_LAPACK=path)
            self.assertEqual(len(re.findall(f"warning: host.lapack: refusing .*{reason}", log)), 1)
            self.assertNotEqual(host, str(path))

    def test_with_none_one_message_names_the_package(self):
        message = self.execute(ALONE, status=127, **NO_SYSTEM_BLAS).stderr
        self.assertRegex(message, r"\A.*no host LAPACK.*libopenblas0.*\n\Z")

    def test_with_none_a_device_still_serves_and_a_query_is_answered(self):
        self.run_traced(ALONE, **MOCK, **NO_SYSTEM_BLAS)
        self.assertEqual([(c["routine"], c["route"]) for c in self.calls()], [("dgesv", "mock")])

    def test_bad_arguments_get_the_references_info(self):
        libraries = LIBRARY, self.need(REFERENCE)
        variables = {"GPUBLAS_LOG_LEVEL": "off", "GPUBLAS_HOST_LAPACK": REFERENCE}
        self.run_traced(sys.executable, "-c", SAME_VERDICTS, *libraries, **variables)


if __name__ == "__main__":
    main()
