"""Runs `python -m netreckon` in a folder of its own."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return self.folder / name

    def command(self, *options, python=(sys.executable,), env=None):
        arguments = [*python, "-m", "netreckon", *options]
        return subprocess.run(arguments, cwd=self.folder, env=env, capture_output=True, text=True, timeout=120)

    def assert_refused(self, done, words):
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(words, done.stderr)
        self.assertNotIn("Traceback", done.stderr)
