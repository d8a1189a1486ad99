"""However a program refers to a routine, it reaches what it would have."""

import sys

from building import (
    BLIS,
    OPENBLAS,
    OPENBLAS_64,
    generated,
    library,
    module,
    openblas_under,
    program,
    written,
)
from comparing import (
    ANY_NAME,
    EVERY_WAY,
    LINK,
    RUN,
    UNMODIFIED,
    Comparison,
    calling,
    loading,
)
from harness import REFERENCE_BLAS, main
from routines import EVERY_SYMBOL

OTHER = module("product.c", OPENBLAS)
NOT_PIE = ("-fno-pic", "-no-pie")

THROUGH_CTYPES = """
from ctypes import CDLL, byref, c_double, c_int
a, c, one, n = c_double(3), c_double(0), byref(c_double(1)), byref(c_int(1))
CDLL("libblas.so.3").dgemm_(b"N", b"N", n, n, n, one, byref(a), n, byref(a), n, one, byref(c), n)
print("product", c.value)
"""


class References(Comparison):
    def compare_program(self, *flags, **options):
        self.compare_products([program("product.c", *flags, REFERENCE_BLAS)], EVERY_WAY, **options)

    def compare_module(self, *flags, **options):
        own = module("product.c", "-DSOLVE", "-DWIDE", *flags, OPENBLAS_64)
        self.compare_products(loading(*calling(OTHER, own, OTHER)), ANY_NAME, **options)

    def test_calls_and_pointers(self):
        for flags in (
            ["-Wl,-z,lazy"],
            ["-Wl,-z,now,-z,relro"],
            ["-fno-plt"],
            ["-DBY_POINTER_IN_DATA"],
            ["-DBY_ADDRESS_IN_CODE"],
        ):
            with self.subTest(flags=flags):
                self.compare_program(*flags)
                self.compare_program(*flags, *NOT_PIE)
                self.compare_module(*flags)

    def test_a_module_without_start_files(self):
        self.compare_module("-nostartfiles")

    def test_a_profiled_program(self):
        self.compare_program("-pg")

    def test_dlsym_in_the_default_scope(self):
        self.compare_program("-DBY_DLSYM=RTLD_DEFAULT")
        self.compare_module("-DBY_DLSYM=RTLD_DEFAULT")

    def test_modules_beside_a_global_one_that_links_gpublas(self):
        wide = ("product.c", "-DSOLVE", "-DWIDE")
        linked = module(*wide, OPENBLAS_64)
        for flag in ("-DBY_DLSYM=RTLD_DEFAULT", "-Wl,-z,lazy"):
            other = module(*wide, flag, OPENBLAS_64).path()
            for first in (["lazy", other], []):
                with self.subTest(flag=flag, is_first=bool(first)):
                    steps = [*first, "global", linked, *calling(other, linked, mode="lazy")]
                    self.compare_products(loading(*steps), [LINK], offloading=[])

    def test_dlsym_of_the_next_definition(self):
        self.compare_program("-DBY_DLSYM=RTLD_NEXT")
        self.compare_module("-DBY_DLSYM=RTLD_NEXT", offloading=[])

    def test_a_wrapper_that_passes_calls_on_sees_them_all(self):
        inside = program("product.c", "interposer.c", BLIS)
        ahead = program("product.c", library("interposer.c"), BLIS)
        for wrapped in (inside, ahead):
            outcome = self.compare_products([wrapped], UNMODIFIED, offloading=[])
            self.assertIn("profiled", outcome.stdout)

    def test_versioned_symbols_in_two_global_libraries(self):
        steps, modules = [], []
        for version, integer, flags in (("LP64", "i", []), ("ILP64", "l", ["-DWIDE"])):
            script = written("versions.map", [f"{version} {{ global: *; }};"])
            blas, _ = openblas_under(["plain"], f"-Wl,--version-script={script}", integer=integer)
            steps += ["now", blas]
            modules.append(module("product.c", *flags, blas))
        steps += [word for blas in steps[1::2] for word in ("global", blas)]
        self.compare_products(loading(*steps, *calling(*modules)), UNMODIFIED)

    def compare_presence(self, declaration, test):
        names = [symbol.name for symbol in EVERY_SYMBOL]
        lister = generated(
            "#include <dlfcn.h>",
            "#include <stdio.h>",
            *map(declaration.format, names),
            "int work(void) {",
            *(f'printf("{name} %d\\n", !!{test.format(name)});' for name in names),
            "return 0; }",
        )
        for libraries in ([], [REFERENCE_BLAS], [OPENBLAS]):
            with self.subTest(libraries=libraries):
                self.compare([program(lister, *libraries)], UNMODIFIED, traces=[False])
                own = module(lister, *libraries)
                self.compare(loading("now", OTHER, *calling(own)), UNMODIFIED, traces=[False])

    def test_weak_references_to_routines_that_the_library_lacks_stay_null(self):
        self.compare_presence("__attribute__((weak)) void {}(void);", "{}")

    def test_dlsym_finds_no_routine_that_the_library_lacks(self):
        self.compare_presence("", 'dlsym(RTLD_DEFAULT, "{}")')

    def test_run_reaches_a_library_that_the_program_opens(self):
        for name in ("libblas.so.3", OPENBLAS):
            opener = program("product.c", f'-DBY_DLSYM=dlopen("{name}", RTLD_NOW)')
            self.compare_products([opener], UNMODIFIED, offloading=[RUN])
        self.compare_products([sys.executable, "-c", THROUGH_CTYPES], UNMODIFIED, offloading=[RUN])

    def test_a_linked_program_that_opens_openblas_gets_openblas(self):
        opener = program("product.c", "-DSOLVE", f'-DBY_DLSYM=dlopen("{OPENBLAS}", RTLD_NOW)')
        self.compare_products([opener], [LINK], offloading=[])
        self.assertEqual(self.routes(), [])


if __name__ == "__main__":
    main()
