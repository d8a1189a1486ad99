"""Libraries that forward to another BLAS: FlexiBLAS and MKL's mkl_rt, by stand-ins."""

import sys

from building import OPENBLAS, OUR_BLAS, forwarding_library, library, module, program
from comparing import (
    ANY_NAME,
    LINK,
    PRODUCT_ON_MOCK,
    UNMODIFIED,
    WITHOUT,
    Comparison,
    calling,
    loading,
    search_path,
    without_library,
)
from harness import LIBRARY, main


class Flexiblas(Comparison):
    def setUp(self):
        super().setUp()
        self.flexiblas = forwarding_library("flexiblas.c", "libflexiblas.so.3")
        self.path = search_path(self.flexiblas)

    def test_a_program_that_uses_it_is_reached(self):
        command = [program("product.c", "-DSOLVE", self.flexiblas)]
        self.compare_products(command, ANY_NAME, FLEXIBLAS=OPENBLAS, **self.path)

    def test_gpublas_as_its_back_end_does_not_call_it_back(self):
        for backend, flags in ((LIBRARY, ["-DSOLVE"]), (OUR_BLAS, [])):
            command = [program("product.c", *flags, self.flexiblas)]
            expected = self.succeed(WITHOUT, command, FLEXIBLAS=OPENBLAS, **self.path)
            for way in (WITHOUT, *UNMODIFIED):
                for settings in ({}, PRODUCT_ON_MOCK):
                    with self.subTest(backend=backend.name, way=way, forced=bool(settings)):
                        options = {"traced": True, "FLEXIBLAS": backend, **self.path, **settings}
                        got = self.start(way, command, **options)
                        self.assert_same(without_library(got), without_library(expected))
                        if settings:
                            self.assert_products_offloaded(got)


class MklRt(Comparison):
    def setUp(self):
        super().setUp()
        self.mkl = forwarding_library("mkl_rt.c", "libmkl_rt.so.2")
        self.path = search_path(self.mkl)
        flags = ("-DSOLVE", "-DWIDE", "-Dwork=work_with_wide_integers")
        product = library("product.c", *flags, self.mkl)
        self.wide_user = ("mkl_user.c", product, self.mkl)

    def compare_layers(self, command, ways):
        self.assertIn("layer 1", self.compare_products(command, ways, **self.path).stdout)

    def test_a_program_chooses_the_width_as_it_starts(self):
        self.compare_layers([program(*self.wide_user)], ANY_NAME)

    def test_a_module_chooses_after_calls_to_another_library(self):
        wide, other = module(*self.wide_user), module("product.c", "-DSOLVE", OPENBLAS)
        self.compare_layers(loading("now", wide, *calling(other), "call", wide), UNMODIFIED)

    def test_a_module_chooses_after_gpublas_has_looked_for_a_host(self):
        wide, alone = module(*self.wide_user).path(), module("product.c", "-DSOLVE")
        other = module("product.c", "-DSOLVE", OPENBLAS)
        for early in ([], ["now", wide]):
            with self.subTest(is_loaded_early=bool(early)):
                usual = loading(*early, *calling(other, wide))
                expected = self.succeed(WITHOUT, usual, **self.path)
                got = self.start(LINK, loading(*early, *calling(alone, wide)), **self.path)
                self.assert_same(without_library(got), without_library(expected))

    def test_a_batch_that_stays_with_it_may_share_its_inputs(self):
        script = """if True:
            import sys
            from ctypes import CDLL, byref, c_double, c_int
            zero, one, two = (byref(c_int(i)) for i in range(3))
            solve = CDLL(sys.argv[1]).dgetrs_batch_strided_
            for of_a, of_pivots in (one, one), (zero, one), (one, zero):
                a, pivots = (c_double * 2)(2, 4), (c_int * 2)(1, 1)
                b, info = (c_double * 2)(8, 8), (c_int * 2)(9, 9)
                solve(b"N", one, one, a, one, of_a, pivots, of_pivots, b, one, one, two, info)
                print(*b, *info)"""
        hosts = {"GPUBLAS_HOST_BLAS": self.mkl, "GPUBLAS_HOST_LAPACK": self.mkl}
        lines = self.execute(sys.executable, "-c", script, LIBRARY, **hosts).stdout.splitlines()
        self.assertEqual(lines, ["4.0 2.0 0 0", "4.0 4.0 0 0", "4.0 2.0 0 0"])


if __name__ == "__main__":
    main()
