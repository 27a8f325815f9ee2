"""The check of a package's links finds each kind of dead one, and none in the manual as it is shipped."""

import tempfile
import unittest
import zipfile
from pathlib import Path

from tools import manual
from tools.package_links import faults


def faults_of(files: dict[str, str] | dict[str, bytes]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder) / "package.zip"
        with zipfile.ZipFile(package, "w") as archive:
            for name, contents in files.items():
                archive.writestr(name, contents)
        return list(faults(package))


class PackageLinks(unittest.TestCase):
    def test_the_manual_keeps_its_own_links_and_has_no_dead_one(self) -> None:
        files = manual.files()
        needed = dict.fromkeys(("README.md", "LICENSE", "THIRD-PARTY.txt"), b"")
        self.assertEqual(faults_of(needed | {f"docs/{name}": data for name, data in files.items()}), [])
        self.assertIn(b"](troubleshooting.md", files["report.md"])
        self.assertIn(b"`examples/c/record.c` (in the source)", files["report.md"])

    def test_each_kind_of_fault_is_found(self) -> None:
        for files, fault in (
            ({"p/a.md": ""}, "no README"),
            ({"p/THIRD-PARTY.txt": ""}, "no LICENSE"),
            ({"p/LICENSE": ""}, "no THIRD-PARTY.txt"),
            ({"p/README.md": "[a](a.md)"}, "README.md:1: there is no"),
            ({"p/README.md": "", "p/docs/a.md": "![a](images/a.svg)"}, "a.md:1: there is no"),
            ({"p/README.md": "[a](../..)"}, "README.md:1: there is no"),
            ({"p/README.md": "[a](a.md#b)", "p/a.md": "# A"}, "no heading #b"),
            ({"README.md": "[a](a.md)", "a.md": ""}, "a package index cannot follow"),
            ({"p.dist-info/METADATA": "\n[a](#b)"}, "no heading #b"),
        ):
            with self.subTest(files):
                self.assertIn(fault, "\n".join(faults_of(files)))


if __name__ == "__main__":
    unittest.main()
