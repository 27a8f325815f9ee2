"""Checks that each package has a README and its licences, and that each relative link in its pages leads somewhere."""

import argparse
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from . import notices
from .doc_links import dead_links, links


def _contents(package: Path) -> dict[str, bytes]:
    if zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as archive:
            return {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}
    with tarfile.open(package) as tar:
        return {entry.name: file.read() for entry in tar if entry.isfile() and (file := tar.extractfile(entry))}


def faults(package: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name).resolve()
        for path, contents in _contents(package).items():
            if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts:
                yield f"{path} is outside the package"
                continue
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(contents)
        # A package index shows these alone, so no other file is there to link to.
        shown_alone = [*root.glob("*.dist-info/METADATA"), *root.glob("README.md")]
        if not shown_alone and not any(root.glob("*/README.md")) and not any(root.glob("addons/*/README.md")):
            yield "it has no README"
        yield from (f"it has no {name}" for name in ("LICENSE", notices.NAME) if not any(root.rglob(f"{name}*")))
        for page in shown_alone:
            for line, target, _ in links(page):
                if target != page:
                    yield f"{page.relative_to(root)}:{line}: a package index cannot follow a link to {target.name}"
        for page in sorted({*root.rglob("*.md"), *shown_alone}):
            yield from dead_links(page, root)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+", type=Path, help="wheels, NuGet packages and .tar.gz or .tgz archives")
    packages = parser.parse_args().packages
    found = [f"{package.name}: {fault}" for package in packages for fault in faults(package)]
    print(*found, f"links in {', '.join(package.name for package in packages)}: {len(found)} faults", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
