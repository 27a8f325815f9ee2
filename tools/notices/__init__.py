"""The licence notices of the code that is linked into a crate's library. Every package ships them."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

NAME = "THIRD-PARTY.txt"
_HEADING = "netreckon's libraries hold the code of these others. Ship this file with any program that has one of them."
# These ask for no copyright line. The first has its text at the end, and the second asks only where the source is.
_NEEDS_NO_FILE = {"Apache-2.0", "MPL-2.0"}


def of_crate(crate: Path) -> str:
    common = (Path(__file__).parent / "common.txt").read_text(encoding="utf-8")
    return "\n\n".join([_HEADING, *_of_dependencies(crate), common])


def _cargo(crate: Path, *arguments: str) -> str:
    command = [os.environ.get("CARGO", "cargo"), *arguments, "--locked", "--quiet"]
    return subprocess.run(command, cwd=crate, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def _of_dependencies(crate: Path) -> Iterator[str]:
    tree = _cargo(crate, "tree", "--edges", "normal,no-proc-macro", "--target", "all", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    first_with: dict[str, str] = {}
    for package in json.loads(_cargo(crate, "metadata", "--format-version", "1"))["packages"]:
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            title = f"{package['name']} {package['version']}"
            yield f"==== {title}\n\nLicence: {package['license']}\nSource: {package['repository']}"
            paths = _notice_files(Path(package["manifest_path"]).parent)
            if not paths and _NEEDS_NO_FILE.isdisjoint(package["license"].split(" OR ")):
                raise SystemExit(f"{title} has no licence file, and {package['license']} needs its text to be shipped.")
            for path in paths:
                text = path.read_text(encoding="utf-8").strip()
                first = first_with.setdefault(text, f"{path.name} of {title}")
                yield text if first == f"{path.name} of {title}" else f"Its {path.name} is the same as {first}."


def _notice_files(folder: Path) -> list[Path]:
    """Copies of the Apache License are left out, since they are long and differ only in their layout."""
    found = (*folder.iterdir(), *folder.glob("LICENSES/*"))
    starts = ("licen", "copyright", "notice")
    return sorted(
        path
        for path in filter(Path.is_file, found)
        if str(path.relative_to(folder)).lower().startswith(starts) and "apache" not in path.name.lower()
    )
