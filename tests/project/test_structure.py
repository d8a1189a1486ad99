"""What the binaries export, and which way the source's dependencies point."""

import graphlib
import re
import subprocess

from harness import LIBDIR, LIBRARY, SOURCE, Case, main

# The library's folders, each of which may use those before it.
LAYERS = ["include", "base", "op", "loader", "host", "device", "blas", "cpu", "staging", "lapack"]
LAYERS += ["verify", "dispatch", "native", "binding", "abi", "tune"]
MAY_USE = {folder: set(LAYERS[:place]) for place, folder in enumerate(LAYERS)}
MAY_USE |= {"check": {"base", "op"}, "cli": {*LAYERS, "check"}}
BLAS = set((SOURCE / "tests/project/libblas3-symbols.txt").read_text().split())
BLAS_BATCHES = ["gemm_batch", "gemm_batch_strided", "trsm_batch_strided"]
EXTENSIONS = {
    spelling.format(letter + stem)
    for letter in "sdcz"
    for stem in ["axpby", "omatcopy", "gemmtr", "gemmt", *BLAS_BATCHES]
    for spelling in ("{}_", "cblas_{}")
}
EXTENSIONS |= {f"MKL_{letter}omatcopy" for letter in "SDCZ"}
EXTENSIONS |= {f"mkl_{letter}omatcopy_" for letter in "sdcz"}
DRIVERS = ["getrf", "getrs", "gesv", "getri", "potrf", "potrs", "posv", "potri", "trtrs", "trtri"]
DRIVERS += ["lauum", "geqrf", "gelqf", "geqrt", "gemqrt", "gels", "gecon", "pocon", "trcon"]
DRIVERS += ["gesdd", "gesvd", "gelsd", "gelss"]
EIGENSOLVERS = ["ev", "evd", "evr", "evx", "gst", "gv", "gvd", "gvx"]
Q_DRIVERS = ["gqr", "mqr", "glq", "mlq"]
LAPACK = {
    f"{letter}{stem}_"
    for letter, kind in zip("sdcz", ["or", "or", "un", "un"], strict=True)
    for stem in DRIVERS + [kind + rest for rest in Q_DRIVERS]
}
LAPACK |= {f"{kind}{rest}_" for kind in ("ssy", "dsy", "che", "zhe") for rest in EIGENSOLVERS}
LAPACKE = {
    f"LAPACKE_{name[:-1]}{level}{width}"
    for name in LAPACK
    for level in ("", "_work")
    for width in ("", "64_", "_64")
}
LAPACK |= {f"{letter}{stem}_batch_strided_" for letter in "sdcz" for stem in DRIVERS[:7]}
HELPERS = r"xerbla|cabs1|lsame|sub_$|(?i:^mkl_)|^RowMajorStrg|^CBLAS_"
ROUTINES = {name for name in BLAS | EXTENSIONS | LAPACK if not re.search(HELPERS, name)}
AFFIXED = {form.format(name) for name in ROUTINES for form in ("{}64_", "scipy_{}", "scipy_{}64_")}
AFFIXED |= {f"{name}_64" for name in ROUTINES if name.startswith("cblas_")}
BARE = {name[:-1] for name in ROUTINES if name.endswith("_")}
BARE |= {name.upper() for name in BARE}
HOOKS = {"__gmon_start__", "__asan_default_options"}
PLUGINS = sorted((LIBDIR / "gpublas" / "plugins").glob("*.so"))


def output_of(*command):
    return subprocess.check_output(command, text=True)


def exports(path):
    rows = [line.split() for line in output_of("nm", "-D", "--defined-only", path).splitlines()]
    return {name for _, kind, name in rows if kind != "A" and not name.startswith("__odr_asan")}


def foreign_exports(path):
    return {name for name in exports(path) if not name.startswith("gpublas_")}


def included_folders(path):
    return set(re.findall(r'#include "(\w+)/', path.read_text()))


def includes_in_the_core():
    """Maps each file to those that it includes, where a .c and its .h are one."""
    core, graph = SOURCE / "core", {}
    for path in sorted(core.rglob("*.[chS]")):
        names = re.findall(r'#\s*include [<"](.*?)[>"]', path.read_text())
        places = [folder / x for x in names for folder in (path.parent, core, core / "include")]
        own, *others = (
            str(x.resolve().relative_to(core).with_suffix(""))
            for x in (path, *places)
            if x.is_file()
        )
        graph.setdefault(own, set()).update(set(others) - {own})
    return graph


class Structure(Case):
    def test_both_libraries_export_all_of_blas_unversioned_and_little_else(self):
        self.assertEqual(len(BLAS), 324)
        self.assertEqual(foreign_exports(LIBDIR / "gpublas" / "libblas.so.3"), BLAS | EXTENSIONS)
        self.assertEqual(
            foreign_exports(LIBRARY), BLAS | EXTENSIONS | LAPACK | LAPACKE | AFFIXED | BARE | HOOKS
        )

    def test_the_native_api_is_exported_with_a_version(self):
        header = (SOURCE / "core/include/gpublas/gpublas.h").read_text()
        declared = re.findall(r"^(?!static)\w.*?\b(gpublas_\w+)[(,]", header, re.MULTILINE)
        versioned = {name for name in exports(LIBRARY) if re.search(r"@@GPUBLAS_1(\.\d+)?$", name)}
        self.assertEqual({name.partition("@")[0] for name in versioned}, set(declared))

    def test_the_header_declares_all_of_cblas(self):
        header = (SOURCE / "core/include/gpublas/cblas.h").read_text()
        declared = set(re.findall(r"\b(cblas_\w+)\(", header))
        self.assertEqual(
            declared, {name for name in BLAS | EXTENSIONS if name.startswith("cblas_")}
        )

    def test_a_plugin_exports_one_symbol_and_links_neither_the_core_nor_a_peer(self):
        for plugin in PLUGINS:
            self.assertEqual(exports(plugin), {"gpublas_plugin_v1"})
            self.assertNotRegex(
                output_of("readelf", "-d", plugin), r"NEEDED.*(blas|libcuda|amdhip)"
            )

    def test_the_core_links_no_vendor_library(self):
        self.assertNotRegex(
            output_of("readelf", "-d", LIBRARY), r"NEEDED.*(cuda|OpenCL|hip|blas|libelf)"
        )

    def test_includes_point_one_way(self):
        for folder, allowed in MAY_USE.items():
            for path in (SOURCE / "core" / folder).rglob("*.[ch]"):
                self.assertLessEqual(included_folders(path), allowed | {folder}, path)
        for path in (SOURCE / "plugins").rglob("*.[ch]"):
            own = path.parent.name
            shared = {"cuda_hip"} if own in ("cuda", "hip") else set()
            self.assertLessEqual(included_folders(path), {"common", "portable", own} | shared, path)

    def test_every_portable_kernel_starts_by_waiting_for_earlier_ones(self):
        for path in (SOURCE / "kernels/portable").glob("*.cl"):
            starts = re.findall(r"\(KERNEL_PARAMETERS\)\W*(\w+)", path.read_text())
            self.assertEqual(set(starts), {"AWAIT_EARLIER_KERNELS"}, path)

    def test_no_files_of_the_core_include_each_other_in_a_circle(self):
        graph = includes_in_the_core()
        self.assertIn("op/routines", graph["op/call"])
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            self.fail(" includes ".join(reversed(error.args[1])))


if __name__ == "__main__":
    main()
