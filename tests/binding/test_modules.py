"""Modules with different libraries share a process, and come and go."""

import unittest
from itertools import permutations

from building import BLIS, OPENBLAS, OPENBLAS_64, library, module
from comparing import ANY_NAME, RUN, SONAME, UNMODIFIED, Comparison, calling, loading
from harness import REFERENCE_BLAS, SANITIZER, main

ON_OPENBLAS = module("product.c", "-DSOLVE", OPENBLAS)
ON_OPENBLAS_64 = module("product.c", "-DSOLVE", "-DWIDE", OPENBLAS_64)
ON_BLIS = module("product.c", BLIS)
ON_REFERENCE = module("product.c", REFERENCE_BLAS)
MODULES = (ON_OPENBLAS, ON_OPENBLAS_64, ON_BLIS, ON_REFERENCE)


def libraries_in(outcome):
    return [line for line in outcome.stdout.splitlines() if line.startswith("library")]


class Modules(Comparison):
    def test_each_keeps_its_own_library(self):
        for mode in ("now", "lazy"):
            for modules in (MODULES, MODULES[::-1]):
                steps = calling(*modules, *modules, mode=mode)
                outcome = self.compare_products(loading(*steps), ANY_NAME)
                self.assertGreater(len(set(libraries_in(outcome))), 1)

    def test_one_that_names_the_systems_blas_keeps_it_beside_others(self):
        for modules in permutations([ON_OPENBLAS, ON_REFERENCE]):
            self.compare_products(loading(*calling(*modules)), [SONAME], offloading=[])

    def test_a_global_library_serves_later_modules(self):
        for first, second in permutations([ON_OPENBLAS, ON_REFERENCE]):
            steps = [*calling(first, mode="global"), *calling(second)]
            outcome = self.compare_products(loading(*steps), UNMODIFIED)
            self.assertEqual(len(set(libraries_in(outcome))), 1)

    def test_a_global_library_serves_an_earlier_module_only_if_that_is_not_yet_bound(self):
        for mode, count in (("now", 2), ("lazy", 1)):
            steps = [mode, ON_REFERENCE, *calling(ON_OPENBLAS, mode="global"), "call", ON_REFERENCE]
            outcome = self.compare_products(loading(*steps), UNMODIFIED)
            self.assertEqual(len(set(libraries_in(outcome))), count)

    def test_a_module_that_links_no_library_takes_the_global_one(self):
        steps = ["now", ON_OPENBLAS, "global", ON_REFERENCE, *calling(module("product.c"))]
        self.compare_products(loading(*steps), UNMODIFIED)

    @unittest.skipIf(SANITIZER, "AddressSanitizer refuses RTLD_DEEPBIND")
    def test_a_deeply_bound_module_keeps_its_library_despite_a_global_one(self):
        for deep in (ON_REFERENCE, ON_OPENBLAS_64):
            steps = [*calling(ON_OPENBLAS, mode="global"), *calling(deep, mode="deep")]
            self.compare_products(loading(*steps), UNMODIFIED, offloading=[RUN])

    def test_one_is_unloaded_and_another_takes_its_place(self):
        # BLIS's OpenMP runtime cannot be unloaded safely.
        modules = [ON_OPENBLAS, ON_OPENBLAS_64, ON_REFERENCE] * 2
        for mode in ("now", "lazy"):
            steps = [word for m in modules for word in (*calling(m, mode=mode), "close", m)]
            outcome = self.compare_products(loading(*steps), ANY_NAME)
            self.assertEqual(outcome.stdout.count("unloaded"), len(modules))

    def test_a_global_library_that_was_unloaded_serves_no_later_module(self):
        first = [*calling(ON_REFERENCE, mode="global"), "close", ON_REFERENCE]
        self.compare_products(loading(*first, *calling(ON_OPENBLAS_64)), UNMODIFIED)

    def test_a_tail_call_goes_to_the_library_of_the_function_that_jumps(self):
        for blas, other in permutations([OPENBLAS, OPENBLAS_64]):
            flags = ["-DWIDE"] if blas == OPENBLAS_64 else []
            wrappers = library("tail_calls.c", "-O2", *flags, blas)
            caller = module("product.c", "-DSOLVE", "-DBY_TAIL_CALL", *flags, wrappers, other)
            for mode in ("now", "lazy"):
                steps = [*calling(ON_REFERENCE), mode, wrappers, *calling(caller)]
                self.compare_products(loading(*steps), UNMODIFIED)


if __name__ == "__main__":
    main()
