"""A trace, warning or summary that cannot be written never costs the program."""

import json
import os
import resource
import signal
import subprocess
import sys

from harness import CLIENT, COMMAND, LIBRARY, PROGRAMS, Case, main

# Each way to make gpublas write to standard error.
TALKERS = (
    ((PROGRAMS / "linked_client", "small"), {"GPUBLAS_MISSPELT": "1"}),
    ((PROGRAMS / "linked_client", "bad"), {}),
    ((PROGRAMS / "linked_client", "small"), {"GPUBLAS_LOG_SUMMARY": "on"}),
    ((COMMAND, "run", "--summary", CLIENT, "small"), {}),
)
NO_PLUGINS = {"GPUBLAS_PLUGINS_PRIORITY": ","}


def python(script):
    start = f"""import ctypes, os, signal, sys
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
blas = ctypes.CDLL("{LIBRARY}")
def call(): blas.cblas_dcopy(0, 0, 1, 0, 1)
"""
    return sys.executable, "-uc", start + script


def limiting_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Output(Case):
    def start(self, command, variables, **options):
        return subprocess.run(
            command,
            env=self.environment(NO_PLUGINS | variables),
            text=True,
            timeout=120,
            check=False,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def check_one_warning(self, cause, command=(COMMAND, "run", CLIENT, "many=2000"), **options):
        result = self.start(command, {"GPUBLAS_LOG_TRACE": self.trace}, **options)
        self.assertEqual(result.returncode, 0)
        warning = f"gpublas: warning: cannot write the trace {self.trace}: {cause}\n"
        self.assertEqual(result.stderr, warning)

    def test_a_trace_at_the_size_limit_ends_with_a_whole_line(self):
        for limit in (0, 100, 1000):
            self.check_one_warning("File too large", preexec_fn=limiting_files_to(limit))
            lines = self.trace.read_text().splitlines(keepends=True)
            self.assertEqual(bool(lines), limit == 1000)
            self.assertTrue(all(line.endswith("\n") and json.loads(line) for line in lines))

    def test_a_trace_whose_reader_never_comes(self):
        os.mkfifo(self.trace)
        self.check_one_warning("nothing reads it")

    def test_a_trace_whose_reader_stalls(self):
        os.mkfifo(self.trace)
        self.addCleanup(os.close, os.open(self.trace, os.O_RDONLY | os.O_NONBLOCK))
        self.check_one_warning("nothing reads it")

    def test_a_trace_whose_reader_leaves(self):
        os.mkfifo(self.trace)
        reading = f"reader = os.open('{self.trace}', os.O_RDONLY | os.O_NONBLOCK); call()\n"
        self.check_one_warning("Broken pipe", python(reading + "os.close(reader); call(); call()"))

    def test_a_slow_reader_gets_every_line(self):
        pipeline = '"$0" run --trace /dev/stdout "$1" many=2000 | (sleep 1; wc -l)'
        result = self.execute("sh", "-c", pipeline, COMMAND, CLIENT)
        self.assertEqual((result.stdout, result.stderr), ("2000\n", ""))

    def test_the_trace_does_not_replace_a_closed_standard_stream(self):
        script = "os.close(1); call(); ctypes.CDLL(None).write(1, b'text', 4)"
        self.execute(*python(script), GPUBLAS_LOG_TRACE=self.trace)
        self.assertEqual(self.routes(), ["host"])

    def test_standard_error_is_a_closed_pipe(self):
        for command, variables in TALKERS:
            self.assertEqual(
                self.start(command, variables, stderr=self.closed_pipe()).returncode, 0
            )

    def test_standard_error_is_at_the_size_limit(self):
        for command, variables in TALKERS:
            with (self.home / "errors").open("w") as errors:
                print("earlier", file=errors, flush=True)
                result = self.start(
                    command, variables, stderr=errors, preexec_fn=limiting_files_to(20)
                )
                print("later", file=errors)
            self.assertEqual(result.returncode, 0)
            self.assertEqual((self.home / "errors").read_text(), "earlier\nlater\n")

    def test_the_programs_own_sigpipe_still_comes(self):
        blocked = "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE]);"
        unblocked = "signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPIPE])"
        for script, status in {
            "call(); os.write(2, b'x')": -signal.SIGPIPE,
            f"{blocked} signal.raise_signal(signal.SIGPIPE); call(); {unblocked}": -signal.SIGPIPE,
            f"{blocked} call(); {unblocked}": 0,
        }.items():
            result = self.start(python(script), TALKERS[0][1], stderr=self.closed_pipe())
            self.assertEqual(result.returncode, status)

    def test_a_file_that_took_descriptor_2_stays_clean(self):
        data = self.home / "data"
        reusing = f"assert ctypes.CDLL(None).creat(b'{data}', 0o600) == 2; call()"
        variables = {"GPUBLAS_MISSPELT": "1", "GPUBLAS_LOG_SUMMARY": "on"}
        for way in ((), (COMMAND, "run")):
            for closing, prepare in (("os.close(2);", None), ("", lambda: os.close(2))):
                result = self.start(
                    (*way, *python(closing + reusing)), variables, preexec_fn=prepare
                )
                self.assertEqual((result.returncode, data.read_text()), (0, ""))

    def test_a_program_that_captures_standard_error_gets_the_warnings(self):
        script = "copy = os.dup(2); os.dup2(1, 2); call()"
        self.assertIn("unknown variable", self.start(python(script), TALKERS[0][1]).stdout)


if __name__ == "__main__":
    main()
