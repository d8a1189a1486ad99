"""A process whose first call comes during exit, when no library may be opened a second time."""

from harness import (
    CLIENT,
    LIBRARY,
    MOCK,
    NO_SYSTEM_BLAS,
    PROGRAMS,
    REFERENCE_BLAS,
    Case,
    main,
    preloading,
)

LATE = PROGRAMS / "liblate_library.so"
AT_EXIT = PROGRAMS / "main_at_exit"


class Constructors(Case):
    def assert_constructed_once(self, *command, calls, **variables):
        """Libraries are destroyed in the order of preloading."""
        for libraries in ((LIBRARY, LATE), (LATE, LIBRARY)):
            self.trace.unlink(missing_ok=True)
            variables |= preloading(*libraries)
            result = self.execute(*command, GPUBLAS_LOG_TRACE=self.trace, **variables)
            self.assertEqual(result.stdout, "constructed\n")
            self.assertEqual(len(self.calls("dgemm")), calls)

    def test_a_call_from_a_destructor_runs_none_again(self):
        self.assert_constructed_once(CLIENT, calls=1)

    def test_nor_does_opening_a_host_that_needs_a_destroyed_library(self):
        self.assert_constructed_once(
            CLIENT, calls=1, GPUBLAS_HOST_BLAS=PROGRAMS / "liblate_host.so"
        )

    def test_a_call_that_is_under_way_on_another_thread_runs_none_again(self):
        for exiting_thread in ("main", "other"):
            race = PROGRAMS / "exit_race", exiting_thread
            self.assert_constructed_once(
                *race, calls=2, GPUBLAS_HOST_BLAS=self.need(REFERENCE_BLAS)
            )


class Hosts(Case):
    def test_a_module_gets_the_blas_and_lapack_that_it_links(self):
        for kind, *actions in (("client", "small"), ("solver",)):
            module = self.need(PROGRAMS / f"lib{kind}_module.so")
            result = self.gpublas("run", AT_EXIT, module, *actions, GPUBLAS_LOG_LEVEL="info")
            self.assertRegex(result.stderr, r"the host (BLAS|LAPACK .*) is \S+lib(blas|lapack).so")

    def test_a_caller_with_64_bit_integers_keeps_its_pivots(self):
        self.run_traced(AT_EXIT, self.need(PROGRAMS / "libwide_module.so"), **MOCK)
        self.assertEqual(self.calls("dgetrf")[0]["reason"], "the process is exiting")

    def test_a_wheel_keeps_its_own_calls(self):
        for wheel in ("numpy1", "numpy2", "scipy"):
            command = AT_EXIT, PROGRAMS / f"lib{wheel}_module.so", "multiply", "factor"
            self.assertEqual(self.run_traced(*command, **NO_SYSTEM_BLAS).stdout, "4\n")
            self.assertEqual(set(self.routes()), {"host"})


if __name__ == "__main__":
    main()
