"""Runs the tanks and dots samples, and checks that each switch buys what it should.

Arguments, if any, are a command to run them under, such as valgrind.
"""

import functools
import re
import subprocess
import sys
import unittest
from pathlib import Path

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
WRAPPER = sys.argv[1:]


@functools.cache
def run(sample, *flags):
    return subprocess.run([*WRAPPER, BIN / sample, *flags], check=True, stdout=subprocess.PIPE, text=True).stdout


def figure(sample, subject, words, *flags):
    """The number after `words`, in the summary line about `subject`."""
    return float(re.search(rf"^{subject}:.*{words} ([\d.]+)", run(sample, *flags), re.MULTILINE)[1])


class Tanks(unittest.TestCase):
    def error(self, subject, *flags):
        return figure("tanks", subject, "error", *flags)

    def test_prediction_brings_both_entities_nearer(self):
        for subject in ("tank", "ship"):
            self.assertLess(self.error(subject), self.error(subject, "--no-prediction") / 4)

    def test_smoothing_removes_jumps(self):
        jump = functools.partial(figure, "tanks", "tank", "in a frame")
        self.assertLess(jump(), jump("--no-smoothing") * 0.6)

    def test_the_link_and_the_send_interval_matter(self):
        self.assertLess(self.error("tank", "--send-interval=1"), self.error("tank"))
        self.assertLess(self.error("tank"), self.error("tank", "--link=poor"))
        self.assertEqual(self.error("tank", "--link=perfect", "--send-interval=1", "--no-smoothing"), 0)


class Dots(unittest.TestCase):
    def test_prediction_answers_at_once(self):
        self.assertEqual(figure("dots", "black", "after"), 0)
        self.assertGreater(figure("dots", "black", "after", "--no-prediction"), 600)

    def test_each_technique_removes_jumps(self):
        for dot, flag in (("black", "--no-reconciliation"), ("black", "--no-easing"), ("green", "--no-interpolation")):
            self.assertLess(figure("dots", dot, "in a frame"), figure("dots", dot, "in a frame", flag) / 2)

    def test_a_fast_clock_gains_no_steps_and_is_flagged(self):
        honest, cheat = ("--seconds=12",), ("--seconds=12", "--cheat")
        self.assertLessEqual(figure("dots", "blue", "taken", *cheat), 12 * 60)
        self.assertIn("flagged as fast", run("dots", *cheat))
        self.assertIn("not flagged", run("dots", *honest))

    def test_all_four_dots_come_to_rest_together_even_with_loss(self):
        for flags in ((), ("--link=poor",)):
            numbers = re.search(r"^ +7\.5 (.*)", run("dots", *flags), re.MULTILINE)[1].split()
            self.assertEqual(numbers, numbers[:2] * 4)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
