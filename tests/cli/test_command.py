"""The gpublas command, the trace and the summary."""

import json
import re
import signal

from harness import CLIENT, MOCK, PROGRAMS, Case, main

COMMANDS = ("run", "info", "config", "explain", "check", "tune", "report")


class Usage(Case):
    def test_help_and_version(self):
        for command in COMMANDS:
            self.assertIn(command, self.gpublas("--help").stdout)
            self.assertIn(f"Usage: gpublas {command}", self.gpublas(command, "--help").stdout)
            self.assertIn(f"Usage: gpublas {command}", self.gpublas("help", command).stdout)
        self.assertIn("Usage:", self.gpublas("run", "--trace", "t", "--help").stdout)
        self.assertRegex(self.gpublas("--version").stdout, r"^gpublas \d+\.\d+\.\d+\n$")

    def test_usage_errors_exit_2_and_name_the_cause(self):
        for arguments, cause in {
            "": "expected a command",
            "inof": 'did you mean "info"',
            "run --summary": "expected a program",
            "run --sumary true": '"--sumary"',
            "run --trace": "--trace needs a value",
            "run --trace -- true": "--trace needs a value",
            "run --trace= true": "--trace= needs a value",
            "run --trace --summary true": "--trace needs a value",
            "run --config -- true": "--config needs a value",
            "run --offload -- true": "--offload needs a value",
            "run --trace sh -c true": "name before the program sh",
            "run --trace on true": "the path of a file",
            "run --trace . true": "the path of a file",
            "run --offload alway true": 'did you mean "always"',
            "run --summary=maybe true": "true, false",
            "python3 script.py": "go after gpublas run",
            "version": 'did you mean "--version"',
            "tune --only --budget 5": "--only needs a value",
            "tune --budget=soon": '"soon"',
            "tune gemm": '"gemm"',
            "run --offload maybe true": "auto, always, never",
            "info --yaml": '"--yaml"',
            "config all": '"all"',
            "explain dgemm 1 2": "M N K",
            "explain dgesv 1": "sizes N NRHS",
            "explain dorgqr 1 2 1": "N is out of range",
            "explain dormqr 1 2 2": "K is out of range",
            "explain dgem 1 2 3": '"dgem"',
            "explain dgemm 1 -2 3": '"-2"',
            "explain dgemm 1 2 99999999999": "2147483647",
            "report": "expected a trace",
        }.items():
            result = self.gpublas(*arguments.split(), status=2)
            self.assertEqual(result.stdout, "")
            self.assertIn(cause, result.stderr)

    def test_help_may_follow_other_arguments(self):
        for words in ("tune --budget 5", "explain dgemm", "report t", "check mock --seed 2"):
            for option in ("--help", "-h"):
                printed = self.gpublas(*words.split(), option).stdout
                self.assertIn(f"Usage: gpublas {words.split()[0]}", printed)

    def test_an_unknown_option_is_not_blamed_on_the_one_before(self):
        self.assertIn('"-trace"', self.gpublas("run", "--summary", "-trace", "t", status=2).stderr)


class Run(Case):
    def test_status_signals_and_arguments_pass_through(self):
        self.gpublas("run", "--", "sh", "-c", "exit 7", status=7)
        self.gpublas("run", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
        printed = self.gpublas("run", "printf", "%s|", "--help", "a b", "$HOME").stdout
        self.assertEqual(printed, "--help|a b|$HOME|")

    def test_options_as_people_type_them(self):
        for words, (variable, value) in {
            "--trace=~/t": ("LOG_TRACE", "/somewhere/t"),
            "--trace t": ("LOG_TRACE", f"{self.home}/t"),
            "--trace ./off": ("LOG_TRACE", f"{self.home}/./off"),
            "--trace sh --": ("LOG_TRACE", f"{self.home}/sh"),
            "--trace=--t": ("LOG_TRACE", f"{self.home}/--t"),
            "--trace OFF": ("LOG_TRACE", "off"),
            "--config=~/g.ini": ("CONFIG", "/somewhere/g.ini"),
            "--offload=off": ("DISPATCH_OFFLOAD", "never"),
            "--summary=no": ("LOG_SUMMARY", "false"),
        }.items():
            show = "printenv", f"GPUBLAS_{variable}"
            result = self.gpublas("run", *words.split(), *show, HOME="/somewhere")
            self.assertEqual((result.stdout, result.stderr), (value + "\n", ""))

    def test_a_program_built_with_address_sanitizer_keeps_its_options(self):
        program = self.need(PROGRAMS / "sanitized_client")
        for options in ("", "detect_leaks=0:atexit=1"):
            result = self.gpublas(
                "run", "--summary", program, "3x4x5", ASAN_OPTIONS=options, **MOCK
            )
            self.assertRegex(result.stderr, r"dgemm +mock +1 ")
            self.assertEqual("AddressSanitizer exit stats" in result.stderr, bool(options))

    def test_a_missing_program(self):
        self.assertIn("cannot run ./nothing", self.gpublas("run", "./nothing", status=127).stderr)


class Info(Case):
    def test_it_gives_causes_and_remedies(self):
        variables = MOCK | {"GPUBLAS_PLUGINS_PRIORITY": "absent mock"}
        info = json.loads(self.gpublas("info", "--json", **variables).stdout)
        missing, mock = info["plugins"]
        self.assertTrue(info["host"]["blas"].startswith("/"))
        self.assertRegex(missing["problem"], "not installed.*Install")
        self.assertEqual((missing["usable"], mock["usable"]), (False, True))
        self.assertEqual(mock["devices"][0]["name"], 'Mock "device"')
        self.assertEqual(mock["devices"][0]["capabilities"], ["f32", "f64"])

    def test_it_ends_with_a_verdict(self):
        auto = self.by_fixed_estimates(10_000) | {"MOCK_FLOPS": 1e14}
        for variables, verdict in (
            (auto | {"MOCK_F32_ONLY": 1}, r"dgemm stays .*declined.*sgemm goes to mock:0 from"),
            (auto | {"MOCK_FLOPS": 1e3}, r"dgemm stays on the host \(the host is faster"),
            (MOCK, "dgemm goes to a device at every size"),
            (MOCK | {"GPUBLAS_DISPATCH_OFFLOAD": "never"}, "stays .*offload = never"),
            (MOCK | {"GPUBLAS_DISPATCH_DEVICES": "mock:7"}, "no device is usable"),
        ):
            self.assertRegex(
                self.gpublas("info", **variables).stdout, rf"\nverdict: .*{verdict}.*\n\Z"
            )
            info = json.loads(self.gpublas("info", "--json", **variables).stdout)
            self.assertRegex(info["verdict"], verdict)


class Explain(Case):
    def test_it_says_that_a_routine_is_not_offloaded(self):
        for arguments in ("dgeev 3000", "ZHESV 3000 1", "sgeqp3"):
            text = self.gpublas("explain", *arguments.split(), **MOCK).stdout
            self.assertRegex(text, r"route: +host\n +reason: +not offloaded")

    def test_it_says_that_it_takes_no_batch(self):
        self.assertIn("a batch", self.gpublas("explain", "dgesv_batch_strided", status=2).stderr)

    def test_it_takes_the_solvers(self):
        for arguments, sizes in {
            "dgetrf 300 200": "m=300 n=200 k=0",
            "zposv 300 2": "m=0 n=300 k=2",
            "spotri 300": "m=0 n=300 k=0",
            "cunmqr 300 20 100": "m=300 n=20 k=100",
        }.items():
            text = self.gpublas("explain", *arguments.split(), **MOCK).stdout
            self.assertRegex(text, rf"{sizes}\n +route: +mock\n")
        self.assertIn("too small", self.gpublas("explain", "dpotrf", "20").stdout)


class Trace(Case):
    def test_a_line_for_each_call(self):
        self.run_traced(CLIENT, "3x4x5", **MOCK)
        (call,) = self.calls()
        self.assertTrue(0 < call.pop("seconds") <= call.pop("busy") <= call.pop("interval"))
        self.assertLess(call.pop("saved"), 0)
        call.pop("waited", None)
        expected = {"routine": "dgemm", "m": 3, "n": 4, "k": 5, "flops": 120, "precision": "ieee"}
        expected |= {"route": "mock", "device": "mock:0", "kernel": "mock_default"}
        self.assertEqual(call, expected | {"reason": "offload = always"})

    def test_it_is_appended_to_or_named_by_process(self):
        for name in ("shared", "shared", "own-%p", "own-%p"):
            self.gpublas("run", CLIENT, "2x2x2", GPUBLAS_LOG_TRACE=name)
        self.assertEqual((self.home / "shared").read_text().count("\n"), 2)
        self.assertEqual(len(list(self.home.glob("own-[0-9]*"))), 2)

    def test_an_unwritable_trace_costs_one_warning(self):
        for path in (self.home / "no" / "such", "/dev/full"):
            messages = self.gpublas("run", "--trace", path, CLIENT, "small").stderr
            self.assertEqual(messages.count("cannot write the trace"), 1)

    def test_the_report_agrees_with_the_summary(self):
        only_dgemm = MOCK | {"GPUBLAS_DISPATCH_OFFLOAD": "auto", "GPUBLAS_DGEMM_OFFLOAD": "always"}
        run = self.run_traced(CLIENT, "small", "3x4x5", GPUBLAS_LOG_SUMMARY="on", **only_dgemm)
        self.assertEqual(run.stdout, "")
        for summary in (run.stderr, self.gpublas("report", self.trace).stdout):
            self.assertRegex(summary, r"dgemm +mock +2 ")
            self.assertRegex(summary, r"daxpy +host +1 ")
            self.assertRegex(summary, r" 5 +[0-9.]+ +levels 1 and 2 run faster on the host")

    def test_each_table_is_sorted_by_the_seconds_that_it_shows(self):
        calls = [("dgemm", "a", 2), ("dgemm", "b", 2), ("sgemm", "c", 3), ("zgemm", "b", 1.5)]
        keys = "routine", "reason", "seconds"
        trace = "\n".join(json.dumps(dict(zip(keys, call), route="host")) for call in calls)
        printed = self.gpublas("report", self.write("t", trace)).stdout
        self.assertEqual(
            re.findall(r"(.gemm) +host +\d +(\S+)", printed),
            [("dgemm", "4.0000"), ("sgemm", "3.0000"), ("zgemm", "1.5000")],
        )
        self.assertEqual(
            re.findall(r"(\S+)  ([abc])\n", printed),
            [("3.5000", "b"), ("3.0000", "c"), ("2.0000", "a")],
        )

    def test_the_report_passes_over_damaged_lines(self):
        line = '{"routine":"dgemm","m":1000,"n":1000,"k":1000,"route":"cuda","seconds":0.5}\r\n'
        result = self.gpublas("report", self.write("t", "\ufeff" + line + "\n" + line + line[:30]))
        self.assertRegex(
            result.stdout, r"dgemm +cuda +2 +1.0000 +4.000 +4.0 +100.0% +-  1000x1000x1000\n"
        )
        self.assertIn("t:4: skipping", result.stderr)

    def test_a_trace_cannot_steer_the_terminal(self):
        line = r'{"routine":"a\u001bc","route":"host","reason":"b\rd","seconds":1}'
        self.assertRegex(self.gpublas("report", self.write("t", line)).stdout, r"(?s)a\?c .* b\?d")

    def test_the_report_refuses_what_is_no_trace(self):
        for path in (self.write("t", "[log]\n"), self.home, self.home / "missing", "/dev/zero"):
            self.assertIn(str(path), self.gpublas("report", path, status=1).stderr)


class Report(Case):
    TIMED = "not offloaded: gpublas only times this routine"

    def report(self, *calls):
        lines = (json.dumps({"routine": "dgemm", "route": "host"} | call) for call in calls)
        return self.gpublas("report", self.write("t", "\n".join(lines))).stdout

    def test_shares_sizes_and_savings(self):
        """Two threads each spend the last 2 s of 10 in calls."""
        gemm = {"route": "cuda", "seconds": 1, "saved": 3, "flops": 1e9, "busy": 1}
        printed = self.report(
            gemm | {"m": 900, "n": 800, "k": 700, "interval": 9},
            gemm | {"m": 5000, "n": 10, "k": 10, "interval": 1},
            {"routine": "dgeev", "n": 300, "reason": self.TIMED, "seconds": 2, "busy": 0},
        )
        self.assertRegex(
            printed, r"dgemm +cuda +2 +2.0000 +2.000 +1.0 +10.0% +6.000  900x800x700\n"
        )
        self.assertRegex(printed, r"dgeev +host +1 +2.0000 +- +- +10.0% +-  300\n")
        self.assertIn("ran for 10.000 s", printed)
        self.assertIn("offloading saved 3.000 s", printed)

    def test_the_advice_follows_the_time(self):
        for call, advice in (
            ({"routine": "dgeev", "reason": self.TIMED}, "not offload, chiefly dgeev"),
            ({"reason": "the device is still starting"}, "--start early"),
            ({"reason": "too little work so far to repay starting a device"}, "--start early"),
            ({"route": "cuda", "waited": 8, "saved": -7}, "--start early"),
            ({"reason": "too small to gain from a device"}, "Combine them"),
            ({"reason": "no usable device; see gpublas info"}, "Run gpublas info"),
            ({"reason": "the host is faster by estimate"}, "gpublas tune"),
            ({"reason": "the problem does not fit the device's memory_limit"}, "Raise dispatch"),
            ({"reason": "offload = never"}, "gpublas config"),
            ({"reason": "the process is exiting"}, "troubleshooting"),
            ({"route": "cuda", "saved": -5}, "lost time"),
            ({"route": "cuda", "saved": 5}, "Nothing"),
            ({"route": "cuda", "interval": 100}, "90% of the run was outside"),
        ):
            slight = {"reason": "too small to gain from a device", "seconds": 0.01}
            lines = self.report({"seconds": 10} | call, slight).partition("what now\n")[2]
            self.assertIn(advice, lines)
            self.assertLessEqual(lines.count("\n"), 2, lines)

    def test_a_trace_without_the_time_of_its_run(self):
        printed = self.report({"seconds": 3}, {"routine": "dtrsm", "seconds": 1})
        self.assertEqual(re.findall(r"(\S+%) +-", printed), ["75.0%", "25.0%"])
        self.assertIn("the trace lacks the run's time", printed)


if __name__ == "__main__":
    main()
