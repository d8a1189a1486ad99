"""The manual names what the product has."""

import re

from harness import SOURCE, Case, main

DOCS = SOURCE / "docs"


def names(pattern, *paths):
    return set(re.findall(pattern, "".join(path.read_text() for path in paths), re.MULTILINE))


class Docs(Case):
    def test_the_reference_has_every_public_function_and_no_other(self):
        headers = [SOURCE / "core/include/gpublas" / name for name in ("gpublas.h", "types.h")]
        declared = names(r"^\w.*?\b(gpublas_\w+)[(,]", *headers)
        self.assertIn("gpublas_gemm", declared)
        self.assertEqual(names(r"`(gpublas_\w+)[(`]", DOCS / "api.md"), declared)

    def test_troubleshooting_quotes_real_messages(self):
        files = [path for part in ("core", "plugins") for path in (SOURCE / part).rglob("*.[ch]")]
        source = re.sub(r'"[\s\\]*"', "", "".join(path.read_text() for path in files))
        tables = (DOCS / "troubleshooting.md").read_text().partition("## With no message")[0]
        quoted = re.findall(r"`(.*?)`", "".join(re.findall(r"(?m)^\| (`.*?`) \|", tables)))
        self.assertTrue(quoted)
        self.assertEqual([message for message in quoted if message not in source], [])

    def test_the_list_of_timed_routines_is_the_tables(self):
        rows = names(r'^ +(?:REAL|ALL)\((\w+), "', SOURCE / "core/op/timed.c")
        self.assertIn("geev", rows)
        self.assertEqual(names(r"[,|] `(\w+)`(?=,| \|$)", DOCS / "summary.md"), rows)

    def test_the_recipes_add_a_symbol_version_that_is_free(self):
        version = r"GPUBLAS_1\.(\d+) \{"
        last = max(map(int, names(version, SOURCE / "core/abi/libgpublas.map")))
        self.assertEqual(names(version, SOURCE / "CONTRIBUTING.md"), {str(last + 1)})

    def test_the_settings_for_nvblas_users_are_valid(self):
        (settings,) = re.findall(r"(?s)```ini\n(.*?)```", (DOCS / "nvblas.md").read_text())
        self.write("config/gpublas/gpublas.ini", settings)
        self.assertRegex(self.gpublas("config", "--check").stdout, r"zgemm.offload += never")


if __name__ == "__main__":
    main()
