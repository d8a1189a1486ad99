"""The settings, as gpublas config shows them."""

import json
import os
import re

from harness import BUILD, CLIENT, SOURCE, Case, main

SAMPLE = """\
; r\u00e9glages
[plugins]
priority = opencl, cuda
path = /opt/caf\u00e9:/opt/b

[dispatch]
offload = never
memory_limit = 512M

[dgemm]
offload = always
"""
EXPECTED = {
    "plugins.priority": "opencl, cuda",
    "plugins.path": "/opt/caf\u00e9:/opt/b",
    "dispatch.offload": "never",
    "dispatch.memory_limit": "512M",
    "dgemm.offload": "always",
}


class Settings(Case):
    def config(self, content=None, status=0, **variables):
        """Returns the settings that are not at their defaults, and the warnings."""
        if content is not None:
            variables["GPUBLAS_CONFIG"] = self.write("named.ini", content)
        result = self.gpublas("config", "--json", "--check", status=status, **variables)
        self.shown = json.loads(result.stdout)
        changed = {k: v["value"] for k, v in self.shown.items() if v["source"] != "default"}
        return changed, result.stderr.splitlines()

    def test_the_shipped_file_explains_every_key_and_overrides_nothing(self):
        self.assertEqual(self.config(), ({}, []))
        defaults = {name: setting["value"] for name, setting in self.shown.items()}
        shipped = (BUILD / "etc" / "gpublas.ini").read_text()
        uncommented, warnings = self.config(re.sub(r"(?m)^;(?=\S)", "", shipped))
        per_routine = {"dgemm.offload": "auto", "dgemm.precision": "ieee"}
        self.assertEqual((uncommented, warnings), (defaults | per_routine, []))

    def test_the_manual_has_every_key(self):
        self.config()
        manual = (SOURCE / "docs" / "settings.md").read_text()
        for name in self.shown:
            self.assertIn(f"`{name}`", manual)

    def test_files_as_people_save_them(self):
        values = r"(?m)= (.*)$"
        variants = {
            "UTF-8 with a BOM": SAMPLE.encode("utf-8-sig"),
            "CRLF": SAMPLE.replace("\n", "\r\n"),
            "CR": SAMPLE.replace("\n", "\r"),
            "no last newline": SAMPLE.rstrip(),
            "a Latin-1 comment": b"# \xe9t\xe9\n" + SAMPLE.encode(),
            "indented": re.sub(r"(?m)^", "  \t", SAMPLE),
            "capitals": re.sub(r"(?m)^(?!path).*", lambda line: line[0].upper(), SAMPLE),
            "spaced headers": SAMPLE.replace("[", "[ ").replace("]", " ] # why"),
            "colons": SAMPLE.replace(" = ", ": "),
            "no-break spaces": SAMPLE.replace(" ", "\u00a0"),
            "quotes": re.sub(values, r'= "\1" ; why', SAMPLE),
            "curly quotes": re.sub(values, "= \u201c\\1\u201d", SAMPLE),
            "inline comments": re.sub(values, r"= \1  # a = b", SAMPLE),
            "long gaps": SAMPLE.replace(" = ", " " * 300 + "=" + "\t" * 300),
            "UTF-16 with a byte appended": SAMPLE.encode("utf-16") + b"\n",
            "half a UTF-16 pair": ("; \ud83d\n" + SAMPLE).encode("utf-16", "surrogatepass"),
            "half a pair in a long file": (";\ud83d" + " " * 99999 + "\n" + SAMPLE).encode(
                "utf-16", "surrogatepass"
            ),
            "long comments": SAMPLE + ";" + " " * 198 + "offload = never" * 999 + "\n",
        }
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
            variants[encoding] = SAMPLE.encode(encoding)
            variants[f"{encoding} with a BOM"] = ("\ufeff" + SAMPLE).encode(encoding)
        for name, content in variants.items():
            with self.subTest(name):
                self.assertEqual(self.config(content), (EXPECTED, []))

    def test_a_long_value_and_marks_inside_a_path(self):
        path = "/c#;" + "/folder" * 400 + "/\U0001f600"
        content = f"[log]\ntrace = {path} ; why".encode("utf-16")
        self.assertEqual(self.config(content), ({"log.trace": path}, []))

    def test_later_layers_win(self):
        self.write("gpublas.ini", "[log]\ntrace = from the current directory")
        user = self.write(
            "config/gpublas/gpublas.ini", "[precision]\nf32=tf32\nf64=emulated\nverify=1"
        )
        named = "[precision]\nf64 = ieee\nf32 = emulated"
        changed, _ = self.config(named, GPUBLAS_PRECISION_F32="IEEE", GPUBLAS_PRECISION_VERIFY="")
        self.assertEqual(
            {name: (value, self.shown[name]["source"]) for name, value in changed.items()},
            {
                "precision.f32": ("ieee", "GPUBLAS_PRECISION_F32"),
                "precision.f64": ("ieee", f"{self.home}/named.ini:2"),
                "precision.verify": ("true", f"{user}:4"),
            },
        )

    def test_layer_comes_before_specificity(self):
        content = "[sgemm]\nprecision = tf32\n[precision]\nf32 = emulated"
        self.assertEqual(self.config(content)[0]["sgemm.precision"], "tf32")
        self.assertEqual(
            self.config(content, GPUBLAS_PRECISION_F32="ieee")[0]["sgemm.precision"], "ieee"
        )

    def test_one_boolean_parser(self):
        for words, value in (("1 true YES On y", "true"), ("0 False no off N", "false")):
            for word in words.split():
                changed, _ = self.config(f"[log]\nsummary={word}", GPUBLAS_OPENCL_ALLOW_CPU=word)
                self.assertEqual(list(changed.values()), [value, value])

    def test_sizes(self):
        for size in ("4M", "4096k", "1.5G", "8 GiB", "8GB", "4194304", "auto"):
            self.assertEqual(self.config(GPUBLAS_DISPATCH_MEMORY_LIMIT=size)[1], [])
        for size in ("3M", "512", "-8G", "8Q", "1,5G", "9" * 400, "G", "."):
            self.assertEqual(self.config(status=1, GPUBLAS_DISPATCH_MEMORY_LIMIT=size)[0], {})

    def test_each_mistake_gets_one_warning_with_its_place_and_a_suggestion(self):
        for content, warning in {
            "[dispatch]\nofload = never": ':2: unknown key "ofload".*did you mean "offload"',
            "[dispatch]\noffload = alway": ':2: .*auto, always, never .did you mean "always"',
            "\r\n[dispach]\r\noffload = never": r":3: unknown section .*mean \[dispatch\]",
            "[log]\noffload = never": r":2: .*belongs under \[dispatch\]",
            "offload = never": r":1: .*belongs under \[dispatch\]",
            "[log]\nsummary": ":2: expected key = value",
            "[dgemm]\n[dispatch\noffload = never": r":2: expected \[section\]",
            "[dispatch] offload = never": r":1: expected \[section\]",
            "[log]\nsummary # a = b": ":2: expected key = value",
            "[log]\n= on": ":2: expected key = value",
            "[host]\nblas = libblas.so.3": ":2: .*an absolute path",
            "[plugins]\npath = /a:b": ":2: .*absolute paths",
            "[plugins]\npriority = ../evil": ":2: .*plugin names",
            "[dispatch]\ndevices = cuda": ":2: .*cuda:0",
            "[dispatch]\ndevices = cuda:0;1": ":2: .*such as cuda:0, cuda:1",
            "[dispatch]\ndevices = cuda:0; cuda:l": ":2: .*such as cuda:0, cuda:1",
            "[dispatch]\ndevices = cuda:01": ":2: .*such as cuda:0, cuda:1",
            "[dispatch]\noffload = on": ":2: .*auto, always, never; ignoring",
            "[general]\noffload = never": r":2: .*belongs under \[dispatch\]",
            "[general]\ncolour = red": r":2: unknown section \[general\]; ignoring",
            "[log]\ncolour = red": ":2: unknown key .*level, trace, summary; ignoring",
            "[log]\ntrace = on": ":2: .*the path of a file",
            "[log]\ntrace = stderr": ":2: .*/dev/stderr",
            "[log]\ntrace = /tmp": ":2: .*the path of a file",
            "[log]\ntrace = traces/": ":2: .*the path of a file",
            "[log]\ntrace = ~alice/t": ":2: .*only a leading ~/",
            "[log]\ntrace = /scratch/$USER/t": ":2: .*only a leading ~/",
            "[host]\nblas = ${CONDA_PREFIX}/lib/libblas.so": ":2: .*only a leading ~/",
        }.items():
            with self.subTest(content):
                changed, warnings = self.config(content, status=1)
                self.assertEqual((changed, len(warnings)), ({}, 1))
                self.assertRegex(warnings[0], f"named.ini{warning}")

    def test_misspelt_variables_and_plugins(self):
        _, (warning,) = self.config(status=1, GPUBLAS_DISPATCH_OFLOAD="never")
        self.assertIn("did you mean GPUBLAS_DISPATCH_OFFLOAD", warning)
        _, (warning,) = self.config(status=1, GPUBLAS_PLUGINS_PRIORITY="cdua")
        self.assertRegex(warning, 'GPUBLAS_PLUGINS_PRIORITY: .*did you mean "cuda"')

    def test_a_variable_that_lacks_a_part_is_told_its_whole_name(self):
        for typed, meant in {
            "OFFLOAD": "DISPATCH_OFFLOAD",
            "OFLOAD": "DISPATCH_OFFLOAD",
            "LOG_OFFLOAD": "DISPATCH_OFFLOAD",
            "DGEMM_OFLOAD": "DGEMM_OFFLOAD",
            "DEVICE": "DISPATCH_DEVICES",
            "MEMORY_LIMIT": "DISPATCH_MEMORY_LIMIT",
            "TRACE": "LOG_TRACE",
            "SUMMARY": "LOG_SUMMARY",
            "LOG": "LOG_LEVEL",
            "PRECISION": "PRECISION_F32",
            "F64": "PRECISION_F64",
            "ALLOW_CPU": "OPENCL_ALLOW_CPU",
            "CONF": None,
            "VERBOSE": None,
        }.items():
            _, (warning,) = self.config(status=1, **{f"GPUBLAS_{typed}": "1"})
            self.assertEqual(re.findall(r"mean GPUBLAS_(\w+)", warning), [meant] if meant else [])

    def test_values_as_people_type_them(self):
        self.write("$ODD/t", "")
        for name, typed, meant in (
            *(("log.trace", word, "") for word in ("off", "False", "no", "0", "none", '""')),
            ("log.trace", "./off", "./off"),
            ("log.trace", "~/t.jsonl", "/somewhere/t.jsonl"),
            ("log.trace", "$HOME/t.jsonl", "/somewhere/t.jsonl"),
            ("log.trace", "/a/~/t$1~", "/a/~/t$1~"),
            ("log.trace", "$ODD/t", "$ODD/t"),
            ("log.level", "WARNING", "warn"),
            ("log.level", "none", "off"),
            ("host.blas", "~/libblas.so", "/somewhere/libblas.so"),
            ("host.blas", "auto", ""),
            ("host.lapack", "${HOME}/liblapack.so", "/somewhere/liblapack.so"),
            ("dispatch.offload", "off", "never"),
            ("dgemm.offload", "false", "never"),
            ("dispatch.devices", "cuda:0; cuda:1", "cuda:0, cuda:1"),
            ("dispatch.devices", "CUDA:0;HIP:1;cuda:10;", "cuda:0, hip:1, cuda:10"),
            ("dispatch.devices", '["cuda:0", "cuda:1"]', "cuda:0, cuda:1"),
            ("plugins.priority", "hip; cuda", "hip, cuda"),
            ("plugins.path", "~/a:/b c", "/somewhere/a:/b c"),
            ("plugins.path", "/a;/b, /c ~/d; /e", "/a:/b:/c:/somewhere/d:/e"),
        ):
            section, key = name.split(".")
            for source in (
                {"content": f"[{section}]\n{key} = {typed}"},
                {"content": f"[opencl]\n{name} = {typed}"},
                {f"GPUBLAS_{section}_{key}".upper(): typed},
            ):
                with self.subTest(source):
                    self.assertEqual(self.config(HOME="/somewhere", **source), ({name: meant}, []))

    def test_a_comment_after_a_list_or_a_path_stays_a_comment(self):
        for name, typed, meant in (
            ("dispatch.devices", "cuda:0; cuda:1 drives the display", "cuda:0"),
            ("dispatch.devices", "cuda:0; cuda:1; both", "cuda:0, cuda:1"),
            ("dispatch.devices", "cuda:0 # cuda:1", "cuda:0"),
            ("dispatch.devices", "auto; cuda:0, cuda:1", "auto"),
            ("dispatch.devices", "all ; cuda:0", "all"),
            ("plugins.priority", "cuda; fastest", "cuda"),
            ("plugins.path", "; /a", ""),
            ("log.trace", "/a/t; why", "/a/t"),
            ("host.blas", "/a/libblas.so;", "/a/libblas.so"),
        ):
            self.assertEqual(self.config(f"{name} = {typed}"), ({name: meant}, []))

    def test_no_device_is_dropped_in_silence(self):
        for typed, meant, cause in (
            ("cuda:0 ; cuda:1", "cuda:0", 'expected a comma .* found "; cuda:1"'),
            ("cuda:0, cdua:1", "cuda:0, cdua:1", 'cdua:1 cannot be used.* mean "cuda"'),
            ("hip:0\nplugins.priority = cuda", "hip:0", 'plugins.priority has no "hip"'),
        ):
            changed, (warning,) = self.config(f"[dispatch]\ndevices = {typed}", status=1)
            self.assertEqual(changed["dispatch.devices"], meant)
            self.assertRegex(warning, f"named.ini:2: .*{cause}")

    def test_the_home_folder_in_use(self):
        self.write("g.ini", "[log]\ntrace = ~/trace.jsonl")
        self.gpublas("run", CLIENT, "2x2x2", HOME=self.home, GPUBLAS_CONFIG="~/g.ini")
        self.assertEqual(self.routes(), ["host"])
        self.assertIn("HOME must be set", self.config("log.trace = ~/t", 1, HOME="")[1][0])

    def test_a_later_layer_can_turn_the_trace_off(self):
        settings = self.write("g.ini", "[log]\ntrace = t")
        self.gpublas("run", CLIENT, "2x2x2", GPUBLAS_CONFIG=settings, GPUBLAS_LOG_TRACE="off")
        self.assertEqual(list(self.home.iterdir()), [settings])

    def test_a_bad_precision_means_ieee(self):
        changed, (warning,) = self.config("[precision]\nf32=tf32", 1, GPUBLAS_PRECISION_F32="tf23")
        self.assertEqual(changed, {"precision.f32": "ieee"})
        self.assertIn('did you mean "tf32"', warning)

    def test_files_that_cannot_be_read(self):
        self.assertEqual(self.config(SAMPLE.encode().ljust(1 << 20)), (EXPECTED, []))
        for path, cause in {
            self.write("large.ini", SAMPLE.encode().ljust((1 << 20) + 1)): "limit of 1 MiB",
            "/dev/zero": "limit of 1 MiB",
            self.write("binary.ini", CLIENT.read_bytes()): "not a text file",
            self.home: "Is a directory",
            self.home / "missing.ini": "No such file",
        }.items():
            changed, (warning,) = self.config(status=1, GPUBLAS_CONFIG=path)
            self.assertEqual(changed, {})
            self.assertRegex(warning, f"{path}: .*{cause}")

    def test_text_stays_text_in_json(self):
        changed, _ = self.config(GPUBLAS_LOG_TRACE=os.fsdecode(b'a"\\\n\xff\xc3\xa9z'))
        self.assertEqual(changed, {"log.trace": 'a"\\\n\ufffd\u00e9z'})


if __name__ == "__main__":
    main()
