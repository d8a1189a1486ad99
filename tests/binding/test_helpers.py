"""The symbols of libblas.so.3 that are not routines stay with the program's own library."""

from building import generated, library, module, program
from comparing import EVERY_WAY, LINK, SONAME, WITHOUT, Comparison, calling, loading
from harness import REFERENCE_BLAS, SYSTEM_LIBDIR, main


class Helpers(Comparison):
    def test_a_program_that_calls_no_routine(self):
        outcome = self.compare([program("helpers.c", "-DPLACES", REFERENCE_BLAS)], EVERY_WAY)
        self.assertIn(f"lsame_ is in {REFERENCE_BLAS}", outcome.stdout)

    def test_a_module(self):
        own = module("helpers.c", "-DPLACES", REFERENCE_BLAS)
        for mode in ("now", "lazy"):
            self.compare(loading(*calling(own, mode=mode)), EVERY_WAY)

    def assert_as_the_reference(self, way, command, **variables):
        expected = self.succeed(WITHOUT, [program("helpers.c", REFERENCE_BLAS)])
        self.assert_same(self.start(way, [command], **variables), expected)

    def test_ours_serve_where_there_is_no_other_blas(self):
        self.assert_as_the_reference(LINK, program("helpers.c"))

    def test_those_of_a_library_that_is_no_blas_are_not_meant(self):
        private = library(generated("void xerbla_array_(void) {}"))
        self.assert_as_the_reference(LINK, program("helpers.c", private))

    def test_those_of_a_named_host_are_not_meant(self):
        # Its xerbla_array_ takes the length by value.
        blis = SYSTEM_LIBDIR / "blis-openmp" / "libblas.so.3"
        command = program("helpers.c", REFERENCE_BLAS)
        self.assert_as_the_reference(SONAME, command, GPUBLAS_HOST_BLAS=blis)


if __name__ == "__main__":
    main()
