"""A device that lacks a kernel, or is slow to build one, loses only the calls that need it."""

import calls
from building import REFERENCE, driver, exported, program
from comparing import RUN, WITHOUT, Comparison
from harness import LIBDIR, MOCK, PROGRAMS, REFERENCE_BLAS, forced_onto, main, preloading
from routines import symbols

# As gpublas/plugin.h numbers them.
PRIMITIVES = {"pack": 1, "tri": 2, "mv": 3, "rank": 4, "map": 5, "reduce": 6, "permute": 7}
PRIMITIVES |= {"panel": 8}
GENERALIZED = {"sygv", "sygvd", "sygvx", "hegv", "hegvd", "hegvx"}
STANDARD = {kind + rest for kind in ("sy", "he") for rest in ("ev", "evd", "evr", "evx")}
PANELS = {
    18: {"getrf", "gesv"},
    19: {"potrf", "posv"} | GENERALIZED,
    20: {"geqrf", "gelqf", "geqrt", "gels"} | {"gesdd", "gesvd", "gelsd", "gelss"},
}
DECLINED = "the device declined the call"

BY_NAME = {symbol.name: symbol for symbol in exported(symbols("plain"), *REFERENCE)}
DRIVERS = [symbol for symbol in BY_NAME.values() if symbol.routine.group == "solvers"]
DGEMM = BY_NAME["dgemm_"]


class Lacking(Comparison):
    def outcomes(self, some_symbols, settings, largest=5):
        """Each call's line of trace, when they and then a dgemm have given the host's results."""
        some_calls = calls.valid([*some_symbols, DGEMM], largest=largest)
        command = [program(*driver([*some_symbols, DGEMM]), *REFERENCE)]
        _, expected = self.values_after(WITHOUT, command, some_calls)
        outcome, got = self.values_after(RUN, command, some_calls, **settings)
        self.assert_close(some_calls, got, expected)
        self.assertNotIn("gpublas:", outcome.stderr)
        *records, product = self.calls()
        self.assertEqual(product["route"], settings["GPUBLAS_PLUGINS_PRIORITY"], product)
        self.assertEqual([r["routine"] for r in records], [s.routine.name for s in some_symbols])
        for record in records:
            self.assertIn(record["reason"], (DECLINED, "offload = always"), record)
        return records

    def declined(self, *arguments, **options):
        records = self.outcomes(*arguments, **options)
        return {record["routine"][1:] for record in records if record["reason"] == DECLINED}


class Mock(Lacking):
    def test_a_kernel_that_fails_to_build_leaves_the_device_in_use(self):
        real_and_complex = [symbol for symbol in DRIVERS if symbol.routine.type in "dz"]
        for name, number in PRIMITIVES.items():
            for largest in (5, 70):
                with self.subTest(name, largest=largest):
                    settings = MOCK | {"MOCK_UNBUILT": number}
                    declined = self.declined(real_and_complex, settings, largest)
                    if name == "panel":
                        # A small matrix is a band already.
                        banding = STANDARD if largest > 32 else set()
                        self.assertEqual(declined, banding.union(*PANELS.values()))

    def test_a_driver_needs_no_panel_but_its_own(self):
        for variant, needing in PANELS.items():
            with self.subTest(variant):
                settings = MOCK | {"MOCK_LACKS_VARIANT": variant}
                always = STANDARD | GENERALIZED if variant == 20 else set()
                self.assertEqual(self.declined(DRIVERS, settings), needing | always)

    def test_a_small_trmm_of_one_column_needs_no_level_2_of_an_earlier_plugin(self):
        symbol = BY_NAME["dtrmm_"]
        (call,) = calls.valid([symbol], largest=100)
        settings = MOCK | {"MOCK_NO_BATCHES": 1, "MOCK_UNBUILT": PRIMITIVES["mv"]}
        command = [program(*driver([symbol]), *REFERENCE)]
        self.succeed(RUN, command, calls.script([call.but(side="L", n=1)]), True, **settings)
        self.assertEqual(self.routes(), ["mock"])

    def test_the_time_to_build_is_not_learned_as_a_drivers_speed(self):
        # The host would take 8 or 16 s. The mock claims a 20th of that, which makes a long call,
        # whose time is believed at once.
        settings = self.by_fixed_estimates(1, GPUBLAS_HOST_BLAS=REFERENCE_BLAS)
        settings |= {"MOCK_IDLE": 1, "MOCK_FLOPS": 2e7, "MOCK_BUILD_SECONDS": 1000}
        settings |= {"GPUBLAS_DGEMM_OFFLOAD": "always"}
        for name in ("dpotrs_", "dtrtrs_"):
            with self.subTest(name):
                symbol = BY_NAME[name]
                starting, large = calls.valid([DGEMM]), calls.valid([symbol], largest=200)
                command = [program(*driver([DGEMM, symbol]), *REFERENCE)]
                self.succeed(RUN, command, calls.script(starting + 2 * large), True, **settings)
                self.assertEqual(self.routes(), ["mock"] * 3)
                self.assertGreater(self.calls()[1]["seconds"], 1000)


class Opencl(Lacking):
    def test_a_panel_that_fails_to_build_leaves_the_device_in_use(self):
        self.need_device("opencl")
        settings = forced_onto("opencl") | preloading(PROGRAMS / "opencl" / "disguise.so")
        settings |= {
            "GPUBLAS_PLUGINS_PATH": LIBDIR / "gpublas" / "plugins",
            "XDG_CACHE_HOME": PROGRAMS / "cache",
            "DISGUISE_BROKEN": "panel_lu",
        }
        self.assertEqual(self.declined([BY_NAME["dgetrf_"]], settings), {"getrf"})


class Frozen(Lacking):
    def test_a_plugin_of_the_first_day_with_only_gemm_leaves_the_drivers_to_the_host(self):
        settings = forced_onto("frozen") | {"GPUBLAS_PLUGINS_PATH": PROGRAMS / "abi"}
        for largest in (5, 70):
            records = self.outcomes(DRIVERS, settings, largest)
            self.assertEqual({record["reason"] for record in records}, {DECLINED})


if __name__ == "__main__":
    main()
