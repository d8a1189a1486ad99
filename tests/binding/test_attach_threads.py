"""Attaching under other threads. The preset `threads` runs this under ThreadSanitizer."""

from harness import LIBRARY, MOCK, PROGRAMS, REFERENCE_BLAS, Case, main

ROUNDS = 30


class UnderThreads(Case):
    def run_rounds(self, **variables):
        program, module = PROGRAMS / "attach_under_threads", PROGRAMS / "libclient_module.so"
        # OpenBLAS's destructor would free the memory that the threads are using.
        reference = {"LD_LIBRARY_PATH": self.need(REFERENCE_BLAS).parent}
        result = self.execute(program, LIBRARY, module, ROUNDS, **MOCK | reference | variables)
        self.assertEqual(result.stderr, "")

    def test_calls_are_routed_exactly_while_it_is_attached(self):
        self.run_rounds(GPUBLAS_LOG_TRACE=self.trace)
        self.assertEqual([call["n"] for call in self.calls("sgemm")], [2] * ROUNDS + [1] * 2)
        # A call that finds the loader busy for long stays on the host, as a forked child's does.
        self.assertIn("mock", self.routes("sgemm"))
        self.assertEqual(self.routes("sgemm")[ROUNDS:], ["host"] * 2)

    def test_small_calls_keep_their_answers_through_the_shortcuts(self):
        self.run_rounds(GPUBLAS_DISPATCH_OFFLOAD="auto")


if __name__ == "__main__":
    main()
