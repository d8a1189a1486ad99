"""What the compiler made of the HIP plugin's kernels, for each architecture on the command line.

The expectations are written out here, apart from the build's own table."""

import os
import re
import struct
import subprocess
import sys
from pathlib import Path

from harness import BUILD, SOURCE, Case, main

TOOLS = Path(os.path.realpath(sys.argv.pop(1))).parent
TARGETS = [sys.argv.pop(1) for _ in sys.argv[1:]]

WMMA = {"f16": {"v_wmma_f32_16x16x16_f16"}, "bf16": {"v_wmma_f32_16x16x16_bf16"}}
CDNA3 = {
    "f32": {"v_mfma_f32_16x16x4_f32"},
    "f64": {"v_mfma_f64_16x16x4_f64"},
    "f16": {"v_mfma_f32_16x16x16_f16"},
    "bf16": {"v_mfma_f32_16x16x16_bf16"},
}
MATRIX = {
    "gfx908": {
        "f32": {"v_mfma_f32_16x16x4f32"},
        "f16": {"v_mfma_f32_16x16x16f16"},
        "bf16": {"v_mfma_f32_16x16x8bf16"},
    },
    "gfx90a": {
        "f32": {"v_mfma_f32_16x16x4f32"},
        "f64": {"v_mfma_f64_16x16x4f64"},
        "f16": {"v_mfma_f32_16x16x16f16", "v_mfma_f32_16x16x4f32"},
        "bf16": {"v_mfma_f32_16x16x16bf16_1k", "v_mfma_f32_16x16x4f32"},
    },
    "gfx942": CDNA3,
    "gfx950": CDNA3,
    **dict.fromkeys(("gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151"), WMMA),
    **dict.fromkeys(("gfx1200", "gfx1201"), WMMA),
}
WITHOUT_MATRIX = {"gfx600", "gfx803", "gfx906", "gfx1030", "gfx1031", "gfx1032"}
LDS_BYTES = 65536


def objects(target, pattern="*"):
    return sorted((BUILD / "plugins" / "hip").glob(f"{target}_{pattern}.co"))


def float_modes(path):
    """Each kernel descriptor's rounding and subnormal modes. They fill .rodata, 64 bytes each."""
    code = path.read_bytes()
    (table,) = struct.unpack_from("<Q", code, 0x28)
    count, names_index = struct.unpack_from("<HH", code, 0x3C)
    sections = [struct.unpack_from("<IIQQQQ", code, table + 64 * i) for i in range(count)]
    for name, _, _, _, start, size in sections:
        if code.startswith(b".rodata\0", sections[names_index][4] + name):
            for descriptor in range(start, start + size, 64):
                yield struct.unpack_from("<I", code, descriptor + 48)[0] >> 12 & 0xFF


class CodeObjects(Case):
    def tool(self, name, *arguments):
        return subprocess.check_output([self.need(TOOLS / name), *arguments], text=True)

    def metadata(self, target, pattern="*"):
        """Yields the name and the notes of each file."""
        paths = objects(target, pattern)
        notes = self.tool("llvm-readelf", "--notes", *paths).split("amdhsa.kernels:")[1:]
        self.assertEqual(len(notes), len(paths))
        return zip((path.stem for path in paths), notes)

    def assert_all(self, name, notes, key, is_good):
        values = [int(value) for value in re.findall(rf"\.{key}: +(\d+)", notes)]
        self.assertTrue(values and all(map(is_good, values)), f"{name}: {key} is {values}")

    def test_every_target_has_the_same_portable_kernels(self):
        def portable(target):
            stems = (path.stem.removeprefix(target) for path in objects(target))
            return {stem for stem in stems if not re.search("mfma|wmma", stem)}

        self.assertLessEqual({"_f16_map", "_f64_reduce", "_c64_panel_qr"}, portable(TARGETS[0]))
        for target in TARGETS:
            self.assertEqual(portable(target), portable(TARGETS[0]))

    def test_no_kernel_spills_to_memory_or_asks_more_than_a_plain_launch_gives(self):
        for target in TARGETS:
            wave = 32 if target.startswith("gfx1") else 64
            for name, notes in self.metadata(target):
                self.assert_all(name, notes, "vgpr_spill_count", lambda count: count == 0)
                self.assert_all(name, notes, "private_segment_fixed_size", lambda size: size == 0)
                threads = 128 if name.endswith(("_chase", "_accumulate")) else 256
                self.assert_all(name, notes, "max_flat_workgroup_size", threads.__eq__)
                self.assert_all(name, notes, "wavefront_size", wave.__eq__)
                self.assertNotIn("hostcall", notes, name)
                # No feature follows, so it runs with XNACK and ECC on or off.
                self.assertRegex(notes, rf"amdhsa.target: +amdgcn-amd-amdhsa--{target}\n")
                self.assertRegex(notes, r"amdhsa.version:\s+- 1\s+- 1\n", "version 4")

    def test_every_kernel_rounds_to_nearest_and_keeps_subnormals(self):
        for target in TARGETS:
            for path in objects(target):
                self.assertEqual(set(float_modes(path)), {0xF0}, path.name)

    def test_matrix_kernels_have_the_expected_instructions(self):
        for target in TARGETS:
            found = {}
            for path in objects(target, "*_[mw][fm]ma_*"):
                assembly = self.tool("llvm-objdump", "-d", path)
                instructions = set(re.findall(r"\bv_(?:mfma|wmma)\w+", assembly))
                arithmetic = path.stem.split("_")[1]
                self.assertEqual(found.setdefault(arithmetic, instructions), instructions)
            self.assertEqual(found, MATRIX.get(target, {}), target)

    def test_two_blocks_of_a_matrix_kernel_fit_on_a_compute_unit(self):
        for target in MATRIX.keys() & TARGETS:
            most = 128 if target == "gfx908" else 256
            for name, notes in self.metadata(target, "*_[mw][fm]ma_*"):
                self.assert_all(name, notes, "vgpr_count", most.__ge__)
                self.assert_all(name, notes, "group_segment_fixed_size", (LDS_BYTES // 2).__ge__)

    def test_each_matrix_kernel_is_named_by_its_targets_config(self):
        for target in MATRIX.keys() & TARGETS:
            config = (SOURCE / "conf" / "tuned" / "hip" / f"{target}.ini").read_text()
            rules = re.findall(r"\[gemm\.(\w+)[^[]*kernel = (\w+)", config)
            self.assertEqual(
                {f"{target}_{arithmetic}_{kernel}" for arithmetic, kernel in rules},
                {path.stem for path in objects(target, "*_[mw][fm]ma_*")},
            )

    def test_ci_builds_every_target(self):
        if not os.environ.get("CI"):
            self.skipTest("only CI must")
        # clang 19 does not know gfx950.
        self.assertEqual({*TARGETS, "gfx950"}, {*WITHOUT_MATRIX, *MATRIX})


if __name__ == "__main__":
    main()
