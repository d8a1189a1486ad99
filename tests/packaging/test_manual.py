"""The man pages and bash's completion keep up with the command and the settings."""

import json
import os
import re

from harness import COMMAND, LIBRARY, SOURCE, Case, main

# Completes a line as bash would, with the cursor at its end.
COMPLETE = r"""
. "$1"; . "$2"; COMP_LINE=$3; COMP_POINT=${#3}
read -ra COMP_WORDS <<<"${3//=/ = }"
[[ $3 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
compopt() { :; }
$(complete -p gpublas | cut -d' ' -f3)
printf '%s\n' "${COMPREPLY[@]}"
"""


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


class Documented(Case):
    def commands(self):
        """Each command's options."""
        names = re.findall(r"^  ([a-z]+) ", self.gpublas("--help").stdout, re.MULTILINE)
        self.assertIn("run", names)
        return {name: options_in(self.gpublas(name, "--help").stdout) for name in names}


class ManPages(Documented):
    def parts(self, page, heading):
        """The page as it is shown, cut at the headings that match."""
        man = [self.need("/usr/bin/man"), "--warnings=w", "-l", SOURCE / "packaging" / page]
        shown = self.execute(*man, MANWIDTH=200, LC_ALL="C")
        self.assertEqual(shown.stderr, "")
        return dict(re.findall(rf"^   {heading}(.*?)(?=^ {{0,3}}\S)", shown.stdout, re.M | re.S))

    def test_every_command_has_its_options(self):
        parts = self.parts("gpublas.1", r"gpublas (\w+)")
        for name, options in self.commands().items():
            self.assertEqual(options_in(parts[name]), options, name)

    def test_every_key_has_its_default(self):
        settings = json.loads(self.gpublas("config", "--json").stdout)
        documented = {
            f"{section}.{key}": default.strip()
            for section, text in self.parts("gpublas.ini.5", r"\[(\w+)\]").items()
            for key, default in re.findall(r"^ +(\w+) =((?: \S+)*)", text, re.M)
        }
        self.assertEqual(documented, {key: row["value"] for key, row in settings.items()})


class Completion(Documented):
    def offers(self, line):
        scripts = [
            self.need("/usr/share/bash-completion/bash_completion"),
            SOURCE / "packaging/completion.bash",
        ]
        path = f"{COMMAND.parent}:{os.environ['PATH']}"
        result = self.execute("bash", "-c", COMPLETE, "bash", *scripts, line, PATH=path)
        self.assertEqual(result.stderr, "")
        return set(result.stdout.split())

    def test_commands_and_options(self):
        commands = self.commands()
        self.assertEqual(self.offers("gpublas "), {*commands, "--help", "--version"})
        self.assertEqual(self.offers("gpublas ex"), {"explain"})
        for name, options in commands.items():
            self.assertEqual(self.offers(f"gpublas {name} --"), options | {"--help"})

    def test_values(self):
        self.write("calls.jsonl", "")
        self.assertEqual(self.offers("gpublas run --offload a"), {"auto", "always"})
        self.assertEqual(self.offers("gpublas run --offload=n"), {"never"})
        self.assertEqual(self.offers("gpublas run --trace ca"), {"calls.jsonl"})
        self.assertEqual(self.offers("gpublas report ca"), {"calls.jsonl"})

    def test_the_program_to_run_is_a_command_line_of_its_own(self):
        self.assertIn("gpublas", self.offers("gpublas run --trace x gpubl"))
        self.assertEqual(self.offers("gpublas run --summary -- gpublas ex"), {"explain"})

    def test_explain_takes_every_routine_that_is_offered(self):
        routines = self.offers("gpublas explain ")
        exports = self.execute("nm", "--dynamic", "--defined-only", LIBRARY).stdout
        drivers = set(re.findall(r" LAPACKE_([a-z]+)_work\b", exports))
        self.assertIn("dsyevd", drivers)
        self.assertLessEqual({"dgemm", "zher2k", "sposv", "cunmqr"} | drivers, routines)
        for routine in routines:
            self.assertIn("expected the sizes", self.gpublas("explain", routine, status=2).stderr)


if __name__ == "__main__":
    main()
