"""On a card that is slow at f64, users hear what emulation would gain, and nothing else changes."""

import re

from harness import CLIENT, LIBRARY, SLOW_CLOCK, main, preloading
from stand_ins import LIBRARIES, OnStandIn

ADVICE = r"precision\.f64 = emulated would make .* about (\d+) times as fast, by estimate"
# It takes most of its process's time.
PRODUCT = "300x300x300"


class WeakF64(OnStandIn):
    plugin = "cuda"

    def setUp(self):
        super().setUp()
        self.settings |= {"STAND_IN_CHIPS": "sm_120", "XDG_CACHE_HOME": self.home / "cache"}

    def info(self, **variables):
        return self.gpublas("info", **self.settings | variables).stdout

    def summary(self, *actions, **variables):
        return self.gpublas(
            "run", "--summary", CLIENT, *actions, **self.settings | variables
        ).stderr

    def test_info_and_the_summary_name_the_setting_and_its_gain(self):
        gain = self.device()["f64_emulation_gain"]
        # f64 has 4 multiply-adds a cycle, of which a tenth may be reached, and i8 has 1024 for 16
        # moduli.
        self.assertTrue(3 < gain < 1024 / 16 / 0.4, gain)
        own_summary = self.multiply(PRODUCT, GPUBLAS_LOG_SUMMARY="true")
        self.assertEqual([call["precision"] for call in self.calls()], ["ieee"])
        self.assertEqual(self.routes(), ["cuda"])
        for text in (self.info(), self.summary(PRODUCT), own_summary):
            self.assertEqual(re.findall(ADVICE, text), [f"{gain:.0f}"], text)

    def test_nobody_hears_of_it_who_could_not_gain(self):
        for variables in (
            {"STAND_IN_CHIPS": "sm_75"},
            {"GPUBLAS_PRECISION_REPRODUCIBLE": "true"},
        ):
            self.assertIsNone(self.device(**variables)["f64_emulation_gain"])
            self.assertNotRegex(self.summary(PRODUCT, **variables), ADVICE)
        self.assertNotRegex(self.info(GPUBLAS_PRECISION_F64="emulated"), ADVICE)
        self.assertRegex(self.info(), ADVICE)
        # The slow clock counts a sleep in full only in the process that sleeps, so the command
        # cannot time this run.
        preloaded = self.settings | preloading(LIBRARY, LIBRARIES[self.plugin]) | SLOW_CLOCK
        mostly_asleep = self.execute(
            CLIENT, "9x9x9", "sleep=200", GPUBLAS_LOG_SUMMARY="true", **preloaded
        ).stderr
        self.assertRegex(mostly_asleep, r"dgemm +cuda +1 .* 0\.\d% ")
        self.assertNotRegex(mostly_asleep, ADVICE)


if __name__ == "__main__":
    main()
