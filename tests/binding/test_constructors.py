"""Constructors and destructors may call BLAS, also as the first to do so."""

from itertools import product

from building import BLIS, OPENBLAS, OUR_BLAS, REFERENCE, library, module, program
from comparing import (
    ANY_NAME,
    EVERY_WAY,
    LINK,
    PRODUCT_ON_MOCK,
    SONAME,
    WITHOUT,
    Comparison,
    calling,
    loading,
    search_path,
    without_library,
)
from harness import REFERENCE_BLAS, main

SMALL, LARGE = "-DORDER=4", "-DORDER=200"
EAGER = ("product.c", "constructor.c", "-fopenmp")
EARLIER = calling(module("product.c", OPENBLAS))


class Constructors(Comparison):
    """Either route will do, since a device cannot be opened while the loader's lock is held."""

    def test_a_modules_constructor_waits_for_a_thread_that_calls(self):
        hosts = ((REFERENCE, EVERY_WAY), ((OPENBLAS,), ANY_NAME))
        for order, (libraries, ways) in product((SMALL, LARGE), hosts):
            eager = module(*EAGER, order, "-DSOLVE", *libraries)
            for steps in (["now", eager], ["lazy", eager], [*EARLIER, "now", eager]):
                with self.subTest(order=order, library=libraries[0].name, steps=steps[::2]):
                    self.assertIn("product", self.compare(loading(*steps), ways).stdout)

    def test_its_first_call_is_forced_onto_a_device(self):
        eager = module(*EAGER, LARGE, "-DSOLVE", *REFERENCE)
        self.compare_products(loading("now", eager), EVERY_WAY, offloading=[])

    def test_a_librarys_constructor_calls_before_the_program_starts(self):
        eager = library(*EAGER, LARGE, REFERENCE_BLAS)
        self.compare_products([program(eager)], EVERY_WAY, offloading=[])


class Destructors(Comparison):
    def test_a_modules_destructor_keeps_its_library(self):
        for blas, ways in ((BLIS, ANY_NAME), (REFERENCE_BLAS, EVERY_WAY)):
            late = module("product.c", "destructor.c", LARGE, blas)
            for steps in (
                ["now", late],
                ["lazy", late],
                ["lazy", late, "close", late],
                [*EARLIER, *calling(late)],
                [*calling(late), *EARLIER],
            ):
                with self.subTest(blas=blas, steps=steps[::2]):
                    self.compare_products(loading(*steps), ways, offloading=[])

    def test_a_librarys_destructor_calls_after_the_program_ends(self):
        late = library("product.c", "destructor.c", LARGE, REFERENCE_BLAS)
        self.compare_products([program(late)], EVERY_WAY, offloading=[])

    def test_the_first_call_may_be_a_destructors_where_gpublas_is_the_only_blas(self):
        def command(steps, *libraries):
            late = module("product.c", "destructor.c", LARGE, *libraries)
            return loading(*(word for step in steps for word in (step, late)))

        for steps, settings in product((["now"], ["now", "close"]), ({}, PRODUCT_ON_MOCK)):
            expected = self.succeed(WITHOUT, command(steps, OPENBLAS))
            for way, libraries in ((LINK, []), (SONAME, [OUR_BLAS])):
                with self.subTest(steps=steps, way=way, forced=bool(settings)):
                    got = self.start(way, command(steps, *libraries), **search_path(), **settings)
                    self.assert_same(without_library(got), without_library(expected))


if __name__ == "__main__":
    main()
