"""Where settings and code may come from, damaged plugins, and names that need escaping."""

import json
import os
import pwd
import shutil

from harness import BUILD, CLIENT, LIBDIR, MOCK, MOCK_PLUGIN, PROGRAMS, SANITIZER, Case, main

ODD_PLUGIN = PROGRAMS / "libodd_plugin.so"
ONTO_MOCK = "[plugins]\npriority = mock\n[dispatch]\noffload = always\n"


class CurrentDirectory(Case):
    def test_no_settings_come_from_it(self):
        for folder in (".", "etc", "gpublas", "config/gpublas", ".config/gpublas"):
            self.write(f"{folder}/gpublas.ini", ONTO_MOCK)
        for relative in ("", ".", "config"):
            shown = self.gpublas("config", "--json", XDG_CONFIG_HOME=relative, HOME=relative)
            self.assertEqual({x["source"] for x in json.loads(shown.stdout).values()}, {"default"})

    def test_only_an_option_names_a_file_by_a_relative_path(self):
        self.write("mine.ini", ONTO_MOCK)
        plugins = {"GPUBLAS_PLUGINS_PATH": MOCK_PLUGIN.parent}
        result = self.run_traced(CLIENT, "2x2x2", GPUBLAS_CONFIG="mine.ini", **plugins)
        self.assertRegex(result.stderr, r'^[^\n]*"mine.ini" is not an absolute path[^\n]*\n$')
        self.assertEqual(self.routes(), ["host"])

        self.trace.unlink()
        options = ("--config", "mine.ini", "--trace", self.trace)
        result = self.gpublas("run", *options, "env", "--chdir=/", CLIENT, "2x2x2", **plugins)
        self.assertEqual((result.stderr, self.routes()), ("", ["mock"]))

    def test_no_plugin_comes_from_it(self):
        for folder in (".", "plugins", "gpublas/plugins", "lib/gpublas/plugins"):
            self.write(f"{folder}/mock.so", MOCK_PLUGIN.read_bytes())
        for path in (".", "plugins", ":", "/nowhere::", "/nowhere: .", self.home):
            variables = MOCK | {"GPUBLAS_PLUGINS_PATH": path, "LD_LIBRARY_PATH": ".:"}
            self.run_traced(CLIENT, "2x2x2", **variables)
            self.assertEqual(self.routes(), ["mock" if path == self.home else "host"])


class Setuid(Case):
    """A copy of a program and of gpublas, in the test's own folder."""

    def setUp(self):
        super().setUp()
        if SANITIZER:
            self.skipTest("the sanitizers take their options from the environment")
        libdir = LIBDIR.relative_to(BUILD)
        name = "libgpublas.so.1"
        self.library = self.write(f"prefix/{libdir}/{name}", (LIBDIR / name).read_bytes())
        for plugin in ("mock", "cuda"):
            self.write(f"prefix/{libdir}/gpublas/plugins/{plugin}.so", MOCK_PLUGIN.read_bytes())
        self.program = self.write("loader", (PROGRAMS / "module_loader").read_bytes())
        self.trace.touch()
        for path in (self.home, *self.home.rglob("*")):
            path.chmod(0o666 if path == self.trace else 0o755)

    def make_secure(self):
        other_groups = set(os.getgroups()) - {os.getgid()}
        try:
            if other_groups and os.getuid() != 0:
                os.chown(self.program, -1, other_groups.pop())
                self.program.chmod(0o2710)
            else:
                os.chown(self.program, pwd.getpwnam("nobody").pw_uid, -1)
                self.program.chmod(0o4700)
        except (OSError, KeyError):
            self.skipTest("this user can give a file to no other user or group")
        if self.execute(self.program).stdout != "secure 1\n":
            self.skipTest("this machine or its temporary folder ignores the setuid bit")

    def install_settings(self, text):
        path = self.write("prefix/etc/gpublas.ini", f"[log]\ntrace = {self.trace}\n{text}")
        path.parent.chmod(0o755)
        path.chmod(0o644)

    def route_with(self, **variables):
        self.trace.write_text("")
        self.assertEqual(self.execute(self.program, self.library, **variables).stderr, "")
        (route,) = self.routes()
        return route

    def test_the_environment_counts_for_nothing(self):
        self.install_settings("[plugins]\npriority = mock")
        named = self.write("named/gpublas/gpublas.ini", ONTO_MOCK)
        self.write("user/.config/gpublas/gpublas.ini", ONTO_MOCK)
        ways = (
            {"GPUBLAS_DISPATCH_OFFLOAD": "always"},
            {"GPUBLAS_CONFIG": named},
            {"XDG_CONFIG_HOME": self.home / "named"},
            {"XDG_CONFIG_HOME": "", "HOME": self.home / "user"},
        )
        self.assertEqual([self.route_with(**way) for way in ways], ["mock"] * 4)
        self.make_secure()
        self.assertEqual([self.route_with(**way) for way in ways], ["host"] * 4)

    def test_only_the_installation_can_give_it_plugins(self):
        self.write("elsewhere/mock.so", "which would draw a warning")
        variables = MOCK | {"GPUBLAS_PLUGINS_PATH": self.home / "elsewhere"}
        self.install_settings("[dispatch]\noffload = always")
        self.assertEqual(self.route_with(), "cuda")
        self.make_secure()
        self.assertEqual(self.route_with(**variables), "host")
        self.install_settings(ONTO_MOCK)
        self.assertEqual(self.route_with(**variables), "mock")


class Plugins(Case):
    def setUp(self):
        super().setUp()
        self.settings = MOCK | {
            "GPUBLAS_PLUGINS_PATH": f"{self.home}:{MOCK_PLUGIN.parent}",
            "GPUBLAS_PLUGINS_PRIORITY": "odd mock",
        }

    def check_skipped(self, reason, **variables):
        messages = self.run_traced(CLIENT, "2x2x2", "2x2x2", **self.settings, **variables).stderr
        self.assertRegex(messages, f"^gpublas: warning: plugin odd: .*{reason}.*\n$")
        self.assertEqual(self.routes(), ["mock"] * 2)
        info = json.loads(self.gpublas("info", "--json", **self.settings, **variables).stdout)
        self.assertIn(reason, info["plugins"][0]["problem"])

    def test_a_damaged_file_is_skipped_with_its_reason(self):
        whole = MOCK_PLUGIN.read_bytes()
        for content, reason in (
            (b"", "not a shared library"),
            (b"text\n" * 100, "not a shared library"),
            *((whole[:length], "cut short") for length in (100, 4096, 9000)),
            (whole[:4096].ljust(len(whole), b"\0"), "partly blank"),
            (whole[:4] + b"\1" + whole[5:], "another kind of machine"),
            (whole[:18] + b"\2\0" + whole[20:], "another kind of machine"),
        ):
            with self.subTest(reason, length=len(content)):
                self.write("odd.so", content)
                self.check_skipped(reason)

    def test_a_pipe_does_not_hang_the_program(self):
        os.mkfifo(self.home / "odd.so")
        self.check_skipped("not a regular file")

    def test_another_interface_is_skipped_with_its_reason(self):
        reason = "version 1 of the plugin interface"
        shutil.copy(PROGRAMS / "libhide_blas.so", self.home / "odd.so")
        self.check_skipped(reason)
        shutil.copy(ODD_PLUGIN, self.home / "odd.so")
        for fault in ("absent", "short", "holed"):
            self.check_skipped(reason, ODD_PLUGIN=fault)

    def test_awkward_names_and_paths_are_escaped(self):
        folder = os.fsdecode(b'a"\\\n\xff')
        self.write(f"{folder}/odd.so", ODD_PLUGIN.read_bytes())
        self.settings["GPUBLAS_PLUGINS_PATH"] = self.home / folder
        self.settings["GPUBLAS_PLUGINS_PRIORITY"] = "odd"
        files = [
            self.write(f"config/gpublas/tuned/odd/{stem}.ini", '[gemm.f64]\nkernel = mock"\\\t.')
            for stem in ("____a___b_____p", "______unknown")
        ]
        (plugin,) = json.loads(self.gpublas("info", "--json", **self.settings).stdout)["plugins"]
        self.assertEqual(plugin["path"], f'{self.home}/a"\\\n\ufffd/odd.so')
        self.assertEqual(plugin["devices"][0]["name"], '../"A\\\n[b]\ufffd; %p')
        self.assertEqual(plugin["devices"][0]["tuning"], [str(file) for file in files])
        self.run_traced(CLIENT, "2x2x2", **self.settings)
        (call,) = self.calls()
        self.assertEqual((call["route"], call["kernel"]), ("odd", 'mock"\\\t.'))


if __name__ == "__main__":
    main()
