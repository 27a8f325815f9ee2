"""Runs the replay and compare samples, and the demo, on small files in the forms that people save them in.

Arguments, if any, are a command to run the samples under, such as valgrind.
"""

import csv
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WRAPPER = sys.argv[1:]

# Body 1 moves at 15 m/s throughout. Body 2 stands still from tick 30 to tick 89.
MOTION = "tick,id,x,y,z\n" + "".join(
    f"{tick},1,{tick / 4},-1.5,0\n" + f"{tick},2,7.25,0,0\n" * (30 <= tick < 90) for tick in range(150)
)
NETWORK = "send_ms,delay_ms\n" + "".join(f"{row * 10},{'' if row == 150 else 20.5}\n" for row in range(250))


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAME_FILE = {
    "a byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: "sep=;\n" + text.replace(",", ";").replace(".", ","),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n , ,\n"),
    "a title and comments": lambda text: "My recording, take 2\n" + text + "# the end",
    "capitals": str.upper,
    "quotes and spaces": each_line(lambda line: ", ".join(f'"{cell}" ' for cell in line.split(","))),
    "columns reversed": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "another column": each_line(
        lambda line: '"a ""note"",\nin two lines",' * line[0].isdigit() + "note," * line[0].isalpha() + line
    ),
    "rows reversed": lambda text: "\n".join(text.splitlines()[:1] + text.splitlines()[:0:-1]),
}
BAD_MOTION = {
    "": "motion.csv:1: the file is empty",
    "tick,id,x,y,z\n": "no rows",
    "frame,id,x,y,z\n0,1,0,0,0\n": "no header names a column 'tick'",
    "\ntick,id,x,y\n0,1,0,0\n": "motion.csv:2: the header has no column 'z'",
    "tick,id,x,X,y,z\n": "two columns are named 'x'",
    "tick,id,x,y,z,qx\n": "no column 'qy'",
    "tick,id,x,y,z\n0,1,0,0,0\n\n1,1,nan,0,0\n": "motion.csv:4: 'x' is \"nan\"",
    "tick,id,x,y,z\n0,1,0,0\n": "motion.csv:2: 'z' is empty",
    "tick,id,x,y,z\n0,1,0,5,0,0\n": "motion.csv:2: the row has 6 cells",
    "tick,id,x,y,z\n0.5,1,0,0,0\n": "whole number",
    "tick;id;x;y;z\n0;1;0.5;1,200;0\n": "decimal mark",
    "tick,id,x,y,z\n0,1,0,0,0\n0,1,0,0,0\n": "motion.csv:3: body 1 already has tick 0, on line 2",
    "tick,id,x,y,z\n0,1,0,0,0\n2,1,0,0,0\n": "skips from tick 0 to 2",
    'tick,id,x,y,z\n0,1,"0,0,0\n': "never closed",
    "PK\3\4\0\0": "not a text file",
}
BAD_NETWORK = {
    "send_ms,delay_ms\n0,5\n10,-5\n": "network.csv:3: 'delay_ms' is -5",
    "send_ms,delay_ms\n0,5\n10,5\n30,5\n": "network.csv:4: 'send_ms' steps by 20",
    "send_ms,delay_ms\n0,5\n0,5\n": "as on line 2",
    "send_ms,delay_ms\n0,\n10,\n": "empty in every row",
}


def run(*command, wrapper=WRAPPER):
    return subprocess.run([*wrapper, *command], capture_output=True, text=True, check=False)


class Samples(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.files = [Path(folder.name) / name for name in ("motion.csv", "network.csv", "frames.csv")]

    def replay(self, motion=MOTION, network=NETWORK, *flags, wrapper=WRAPPER):
        for path, content in zip(self.files, (motion, network), strict=False):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run(ROOT / "build/bin/replay", *self.files, *flags, wrapper=wrapper)

    def frames(self, *arguments):
        finished = self.replay(*arguments)
        self.assertEqual((finished.returncode, finished.stderr), (0, ""))
        with self.files[2].open() as file:
            return [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)]

    def test_each_body_is_drawn_where_it_was_for_as_long_as_it_lived(self):
        for send_rate, frame_rate in ((20, 60), (10, 144)):
            rows = self.frames(MOTION, NETWORK, f"--send-rate={send_rate}", "--frame-rate", str(frame_rate))
            moving, standing = ([row for row in rows if row["id"] == body] for body in (1, 2))
            self.assertAlmostEqual(len(moving), 2.48 * frame_rate, delta=2)
            for row in moving:
                self.assertAlmostEqual(row["x"], row["shown_ms"] * 0.015, delta=1e-4)
            self.assertLess(moving[frame_rate]["frame_ms"] - moving[frame_rate]["shown_ms"], 30 + 1000 / send_rate)
            self.assertAlmostEqual(standing[0]["shown_ms"], 500, delta=1000 / frame_rate)
            # The packet that first tells of its end is the one that is lost.
            self.assertAlmostEqual(standing[-1]["shown_ms"], 1500, delta=1000 / send_rate)

    def test_files_are_read_however_they_were_saved(self):
        expected = self.frames()
        for name, save in SAME_FILE.items():
            with self.subTest(name):
                self.assertEqual(self.frames(save(MOTION), save(NETWORK)), expected)

    def test_a_bad_file_is_named_with_its_line_and_cause(self):
        cases = [((text, NETWORK), words) for text, words in BAD_MOTION.items()]
        cases += [((MOTION, text), words) for text, words in BAD_NETWORK.items()]
        cases += [((MOTION, NETWORK, "--send-rate=0"), "from 1 to 60"), ((MOTION, NETWORK, "--fast"), "no flag --fast")]
        for arguments, words in cases:
            with self.subTest(words):
                # A sample that gives up does not free its memory first.
                finished = self.replay(*arguments, wrapper=WRAPPER and [*WRAPPER, "--leak-check=no"])
                self.assertEqual(finished.returncode, 1)
                self.assertIn(words, finished.stderr)

    def test_compare_takes_the_same_files(self):
        self.replay()
        finished = run(ROOT / "build/bin/compare", "--motion", self.files[0], "--network", self.files[1])
        self.assertEqual(finished.returncode, 0)
        self.assertRegex(finished.stdout, r"adaptive.* 0\.0 +\d\.\d +0\.0\n")

    def test_the_demo_shows_that_each_technique_helps(self):
        finished = run(sys.executable, ROOT / "examples/demo.py", wrapper=[])
        rows = [[float(cell) for cell in row.split()] for row in re.findall(r"^  .{34}(.*)", finished.stdout, re.M)]
        newest, fixed, adaptive, unreckoned, reckoned, smoothed, waiting, predicted, reconciled, eased = rows
        self.assertTrue(newest[2] > fixed[2] > adaptive[2] and newest[1] > fixed[1] > adaptive[1])
        self.assertTrue(unreckoned[0] > reckoned[0] and reckoned[1] > smoothed[1])
        self.assertTrue(waiting[0] > predicted[0] and predicted[1] > reconciled[1] > eased[1])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
