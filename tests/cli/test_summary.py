"""gpublas run --summary: one account of a job, which it leaves as it is."""

import contextlib
import ctypes
import fcntl
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import termios
import time
import unittest

from harness import (
    BUILD,
    CLIENT,
    COMMAND,
    LIBRARY,
    MOCK,
    PROGRAMS,
    REFERENCE_BLAS,
    SANITIZER,
    Case,
    main,
)

NO_CALL = "gpublas summary: no call reached gpublas\n"
LOAD = sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
ON_MOCK = MOCK | {"GPUBLAS_DISPATCH_OFFLOAD": "auto"}
NO_DEVICE = ON_MOCK | {"GPUBLAS_DISPATCH_DEVICES": "mock:7", "GPUBLAS_LOG_LEVEL": "off"}


def calling(script):
    """The command for a Python script in which call() calls BLAS."""
    start = f"""import ctypes, os, signal, sys, time
blas = ctypes.CDLL("{LIBRARY}")
def call(*unused): blas.cblas_dcopy(0, 0, 1, 0, 1)
"""
    return sys.executable, "-uc", start + script


class Causes(Case):
    def summary(self, *command, **options):
        scratch = self.home / "scratch"
        scratch.mkdir(exist_ok=True)
        result = self.gpublas(
            "run", "--summary", "--", *command, TMPDIR=scratch, **ON_MOCK | options
        )
        self.assertEqual(list(scratch.iterdir()), [])
        return result.stderr

    def check_cause(self, cause, *command, **options):
        """It is the only one, and has one line of remedy."""
        self.assertRegex(self.summary(*command, **options), rf"\A{NO_CALL}  {cause}.*\n    .*\n\Z")

    def test_a_program_without_blas(self):
        self.assertRegex(self.summary("true"), rf"\A{NO_CALL}  No BLAS was seen")
        self.assertIn(NO_CALL, self.gpublas("run", "true", GPUBLAS_LOG_SUMMARY="on").stderr)

    def test_a_statically_linked_blas(self):
        cause = "/.*/own_blas seems to have a statically linked BLAS"
        self.check_cause(cause, "own_blas", PATH=PROGRAMS)
        self.check_cause(cause, "sh", "-c", '"$0"; "$0"; true', PROGRAMS / "own_blas")

    @unittest.skipIf(SANITIZER, "a sanitized program cannot be static")
    def test_a_static_program(self):
        self.check_cause(
            "/.*/static_program is a static program", self.need(PROGRAMS / "static_program")
        )

    @unittest.skipIf(os.getuid() != 0, "only root can give a file away")
    def test_a_setuid_program(self):
        program = self.home / "privileged"
        shutil.copy(shutil.which("true"), program)
        os.chown(program, 65534, -1)
        program.chmod(0o4755)
        self.check_cause("/.*/privileged is setuid", program)

    def test_names_that_we_lack(self):
        cause = "/.*/librenamed_blas.so has a BLAS under names .* such as acme_dgemm_"
        self.check_cause(cause, *LOAD, PROGRAMS / "librenamed_blas.so")

    def test_a_blas_that_is_loaded_and_not_called(self):
        self.check_cause("/.*/libblas.so.* either not called", *LOAD, self.need(REFERENCE_BLAS))

    def test_a_launcher_adds_no_noise(self):
        summary = self.summary("bash", "-c", 'cat /dev/null; "$0" small; /bin/true; true', CLIENT)
        self.assertEqual(summary.count("gpublas"), 1)
        self.assertRegex(summary, r"dgemm +host +1 ")

    def test_it_sets_the_calls_against_the_whole_run(self):
        summary = self.summary(*calling("call()"))
        self.assertRegex(summary, r"calls took [0-9.]+ s, and the process ran for [0-9.]+ s")

    def test_a_signal_handler_may_exit_during_a_call(self):
        for _ in range(20):
            self.assertRegex(self.summary("timeout", "60", CLIENT, "until-alarm"), "dgemm +host")

    def test_one_command_within_another_gives_one_account(self):
        summary = self.summary(COMMAND, "run", CLIENT, "small")
        self.assertEqual(summary.count("gpublas"), 1)
        self.assertRegex(summary, r"dgemm +host +1 ")

    def test_a_path_is_only_text(self):
        library = self.write("x\ncopy.so", (PROGRAMS / "librenamed_blas.so").read_bytes())
        self.assertIn(f"{NO_CALL}  {library} has a BLAS", self.summary(*LOAD, library))

    def test_a_missing_program_gets_only_its_error(self):
        self.assertRegex(self.summary("./nothing", status=127), r"\Agpublas: cannot run .*\n\Z")

    def test_with_no_room_for_temporary_files_the_summary_still_comes(self):
        result = self.gpublas("run", "--summary", CLIENT, "small", TMPDIR=self.home / "missing")
        self.assertRegex(result.stderr, r"dgemm +host +1 ")


class Job(Case):
    def summary(self, *command, **options):
        summary = self.gpublas("run", "--summary", "--", *command, **ON_MOCK | options).stderr
        self.assertEqual(summary.count("gpublas summary"), 1, summary)
        return summary

    def test_workers_are_merged(self):
        for method in ("fork", "spawn", "forkserver"):
            script = self.write(
                "pool.py",
                calling(f"""
import multiprocessing
if __name__ == "__main__":
    call()
    with multiprocessing.get_context("{method}").Pool(3) as pool:
        pool.map(call, range(100))""")[-1],
            )
            self.assertRegex(self.summary(sys.executable, script), r"dcopy +host +101 ")

    def test_no_call_is_lost_between_processes(self):
        summary = self.summary(
            "sh", "-c", 'for i in 1 2 3 4; do "$0" many=5000 & done; wait', CLIENT
        )
        self.assertRegex(summary, r"dgemm +host +20000 (.|\n)* in 4 processes, and the job ran")

    def test_a_process_may_end_in_any_way(self):
        for end, status in {
            "os._exit(3)": 3,
            "os.kill(os.getpid(), signal.SIGKILL)": -signal.SIGKILL,
            "os.killpg(os.getpid(), signal.SIGTERM)": -signal.SIGTERM,
            "os.execve('/bin/true', ['true'], {})": 0,
        }.items():
            summary = self.summary(*calling(f"os.setpgrp(); call(); call(); {end}"), status=status)
            self.assertRegex(summary, r"dcopy +host +2 ")

    def test_calls_during_exit_count(self):
        self.assertRegex(self.summary(CLIENT, "2x2x2", "at-exit"), r"dgemm +host +2 ")

    def test_the_main_thread_may_end_first(self):
        script = """import threading
threading.Thread(target=lambda: (time.sleep(0.3), call(), os._exit(0))).start()
ctypes.CDLL(None).syscall({"x86_64": 60, "aarch64": 93}.get(os.uname().machine, 1), 0)"""
        self.assertRegex(self.summary(*calling(script)), r"dcopy +host +1 ")

    def test_it_is_printed_before_the_caller_goes_on(self):
        for program in (
            (CLIENT, "small"),
            ("sh", "-c", '"$0" small; true', CLIENT),
            calling("call(); os._exit(0)"),
            calling("call(); ctypes.CDLL(None).quick_exit(0)"),
            ("true",),
        ):
            caller = "sh", "-c", '"$@"; echo prompt >&2', "sh", COMMAND, "run", "--summary"
            printed = self.execute(*caller, *program, **NO_DEVICE).stderr
            self.assertRegex(printed, r"\Agpublas summary(.|\n)*\nprompt\n\Z")

    def test_an_installation_may_have_a_blank_in_its_path(self):
        prefix = self.home / "my programs"
        for folder in (COMMAND.parent, LIBRARY.parent):
            shutil.copytree(folder, prefix / folder.relative_to(BUILD), symlinks=True)
        caller = "sh", "-c", '"$@"; echo prompt >&2', "sh", prefix / "bin" / "gpublas"
        printed = self.execute(*caller, "run", "--summary", CLIENT, "small", **NO_DEVICE).stderr
        self.assertRegex(printed, r"\Agpublas summary: no usable device(.|\n)*\nprompt\n\Z")

    def test_a_process_that_outlives_the_program_prints_its_later_calls(self):
        script = """call()
reader, writer = os.pipe()
if os.fork() == 0:
    os.close(writer); os.read(reader, 1); call(); call()"""
        printed = self.gpublas("run", "--summary", *calling(script), **ON_MOCK).stderr
        self.assertEqual(re.findall(r"dcopy +host +(\d+) ", printed), ["1", "2"])

    def test_a_log_of_another_machine_is_not_joined(self):
        stale = 'GPUBLAS_PRIVATE_LOG=${GPUBLAS_PRIVATE_LOG}0 "$0" small'
        printed = self.gpublas("run", "--summary", "sh", "-c", stale, CLIENT, **ON_MOCK).stderr
        self.assertRegex(printed, rf"dgemm +host +1 (.|\n)*{NO_CALL}")

    def test_it_escapes_a_capture_of_standard_error(self):
        """As under Jupyter, whose kernel keeps a copy and puts a pipe in its place."""
        capturing = calling("copy = os.dup(2); pipe = os.pipe(); os.dup2(pipe[1], 2); call()")
        self.assertRegex(self.summary(*capturing), r"dcopy +host +1 ")
        alone = self.execute(*capturing, GPUBLAS_LOG_SUMMARY="on", **ON_MOCK)
        self.assertRegex(alone.stderr, r"dcopy +host +1 ")

    def test_without_the_command_each_process_prints_its_own(self):
        script = "call()\nif os.fork() == 0: call(); call()\nelse: os.wait()"
        printed = self.execute(*calling(script), GPUBLAS_LOG_SUMMARY="on", **ON_MOCK).stderr
        self.assertEqual(re.findall(r"dcopy +host +(\d+) ", printed), ["2", "1"])


class NoDevice(Case):
    FIRST = r"\Agpublas summary: no usable device\n  mock:0 .*: it is not in dispatch.devices\n"

    def test_it_comes_first_and_replaces_the_guesses(self):
        for mode in ({}, {"GPUBLAS_PRECISION_REPRODUCIBLE": "on"}):
            variables = NO_DEVICE | mode | {"GPUBLAS_LOG_SUMMARY": "on"}
            for way in ((COMMAND, "run", CLIENT), (PROGRAMS / "linked_client",)):
                result = self.execute(*way, "130x130x130", "2x2x2", "state", **variables)
                self.assertRegex(result.stderr, self.FIRST)
                self.assertRegex(result.stderr, r" 1 +[0-9.]+ +no usable device")
                self.assertRegex(result.stderr, r" 1 +[0-9.]+ +too small")
                self.assertIn("plugins 0", result.stdout)

    def test_finding_out_loads_no_plugin_into_the_program(self):
        variables = NO_DEVICE | {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": self.home / "loaded"}
        for way in ((COMMAND, "run", CLIENT), (PROGRAMS / "linked_client",)):
            shell = "sh", "-c", 'echo $$; exec "$@"', "sh"
            result = self.execute(*shell, *way, "small", GPUBLAS_LOG_SUMMARY="on", **variables)
            self.assertRegex(result.stderr, self.FIRST)
            self.assertNotIn("mock.so", (self.home / f"loaded.{int(result.stdout)}").read_text())

    def test_a_process_that_looked_gives_its_own_cause(self):
        changes = "env", "GPUBLAS_DISPATCH_DEVICES=mock:7", "GPUBLAS_LOG_LEVEL=off"
        result = self.gpublas("run", "--summary", *changes, CLIENT, "2x2x2", **MOCK)
        self.assertRegex(result.stderr, self.FIRST)

    def test_each_plugin_has_its_cause(self):
        for priority, causes in {
            "absent mock": "  absent: not installed.*\n  mock:0 .*\n",
            ",": "  plugins.priority names no plugin\n",
        }.items():
            variables = NO_DEVICE | {"GPUBLAS_PLUGINS_PRIORITY": priority}
            printed = self.gpublas("run", "--summary", CLIENT, "small", **variables).stderr
            self.assertRegex(printed, rf"\Agpublas summary: no usable device\n{causes}where")

    def test_it_is_not_said_if_one_is_usable_or_none_is_wanted(self):
        for variables in (ON_MOCK, MOCK, NO_DEVICE | {"GPUBLAS_DISPATCH_OFFLOAD": "never"}):
            printed = self.gpublas("run", "--summary", CLIENT, "130x130x130", **variables).stderr
            self.assertRegex(printed, r"\Agpublas summary\n")
            self.assertNotIn("no usable", printed)


class Signals(Case):
    def start(self, script, **options):
        """Returns once the script has printed a line."""
        process = subprocess.Popen(
            [
                COMMAND,
                "run",
                "--summary",
                sys.executable,
                "-uc",
                "import os, signal, sys, time\n" + script,
            ],
            env=self.environment({"TMPDIR": self.home}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **({"preexec_fn": os.setpgrp} | options),
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def test_the_status_is_the_programs(self):
        self.gpublas("run", "--summary", "sh", "-c", "exit 7", status=7)
        for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE):
            self.gpublas("run", "--summary", "sh", "-c", f"kill -{int(number)} $$", status=-number)

    def test_the_program_inherits_what_it_would_have(self):
        show = "grep", "^Sig[BI]", "/proc/self/status"
        ignoring = "env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"
        supervised = self.execute(*ignoring, COMMAND, "run", "--summary", *show)
        self.assertEqual(supervised.stdout, self.execute(*ignoring, *show).stdout)

    def test_a_signal_reaches_the_programs_handler(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            process = self.start(f"""
signal.pthread_sigmask(signal.SIG_BLOCK, [{int(number)}])
print()
sys.exit(signal.sigwait([{int(number)}]))""")
            process.send_signal(number)
            self.assertEqual(process.wait(60), number)

    def test_a_signal_to_the_group_or_to_every_process_arrives_once(self):
        """Real-time signals queue, so none can hide behind another."""
        for to_all in (False, True):
            process = self.start("""
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGRTMIN])
print()
input()
sys.exit(sum(bool(signal.sigtimedwait([signal.SIGRTMIN], 0.2)) for _ in range(3)))""")
            for target in self.processes_of(process) if to_all else [-process.pid]:
                os.kill(target, signal.SIGRTMIN)
            self.assertIn(NO_CALL.encode(), process.communicate(b"\n")[1])
            self.assertEqual(process.returncode, 1)

    def processes_of(self, process):
        """The program and its reporter, which alone write to this test's pipe."""
        pipe = os.readlink(f"/proc/self/fd/{process.stderr.fileno()}")
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError):
                found += [int(pid)] * (os.readlink(f"/proc/{pid}/fd/2") == pipe)
        self.assertEqual(len(found), 2)
        return found

    def test_the_program_does_not_wait_for_a_reporter_that_was_killed(self):
        process = self.start("print(); input()")
        (reporter,) = set(self.processes_of(process)) - {process.pid}
        os.kill(reporter, signal.SIGKILL)
        start = time.monotonic()
        process.communicate(b"\n")
        self.assertEqual(process.returncode, 0)
        self.assertLess(time.monotonic() - start, 10)

    def test_the_program_keeps_the_id_and_has_no_child(self):
        script = """print()
try: os.wait()
except ChildProcessError: print(os.getpid())"""
        set_child_subreaper = 36
        for prepare in (None, lambda: ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)):
            process = self.start(script, preexec_fn=prepare)
            self.assertEqual(process.wait(60), 0)
            self.assertEqual(int(process.stdout.readline()), process.pid)
            self.assertIn(NO_CALL.encode(), process.stderr.read())

    def test_the_program_has_no_further_file_or_pending_signal(self):
        show = "sh", "-c", "ls /proc/self/fd; exec grep Pnd /proc/self/status"
        for closing in ("", "<&-", "2>&-"):
            caller = "sh", "-c", f'exec env --block-signal "$@" {closing}', "sh"
            printed = self.execute(*caller, COMMAND, "run", "--summary", *show).stdout
            self.assertEqual(printed, self.execute(*caller, *show).stdout)

    def test_timeout_can_read_the_terminal(self):
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, b"typed\n")
        result = subprocess.run(
            [COMMAND, "run", "--summary", "--", "timeout", "30", "sed", "q"],
            env=self.environment({}),
            stdin=terminal,
            capture_output=True,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),
            check=True,
        )
        self.assertEqual(result.stdout, b"typed\n")

    def test_the_job_stops_and_continues(self):
        process = self.start("print(); sys.exit(int(input()))")
        process.send_signal(signal.SIGTSTP)
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        process.send_signal(signal.SIGCONT)
        os.write(process.stdin.fileno(), b"5\n")
        self.assertEqual(process.wait(60), 5)

    def test_the_job_stops_when_the_program_suspends_itself(self):
        process = self.start("print(); signal.raise_signal(signal.SIGTSTP); sys.exit(5)")
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(60), 5)

    def test_the_keyboard_reaches_the_program_and_not_the_reporter(self):
        keyboard, terminal = os.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        process = self.start(
            """
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print()
sys.exit(signal.sigwait([signal.SIGINT]))""",
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(terminal, termios.TIOCSCTTY, 0),
        )
        os.write(keyboard, b"\x03")
        self.assertEqual(process.wait(60), signal.SIGINT)
        self.assertIn(NO_CALL.encode(), process.stderr.read())

    def test_a_pipe_closes_when_the_program_closes_it(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.start(f"os.close({writer}); print(); input()", pass_fds=[writer])
        os.close(writer)
        self.assertTrue(select.select([reader], [], [], 60)[0])

    def test_the_program_dies_with_the_command(self):
        process = self.start("print(); input(); print('alive')")
        process.kill()
        process.wait()
        self.assertEqual(process.communicate(b"\n")[0], b"")


if __name__ == "__main__":
    main()
