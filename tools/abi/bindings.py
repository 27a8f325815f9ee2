"""Fails if a binding or a sample's command line breaks a baseline in tests/abi/*/. `make check-abi` runs it."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from . import BASELINES, cpp, csharp, facts, godot, python, samples, surface

SURFACES: dict[str, Callable[[], Iterable[str]]] = {
    "cpp": lambda: cpp.of_headers(Path("include").rglob("*.hpp")),
    "csharp": csharp.of_binding,
    "godot": lambda: godot.of_sources(Path("bindings/godot/src").rglob("*.rs")),
    "python": lambda: python.of_package("netreckon"),
    "samples": samples.of_all,
}


def keeps_baselines(folder: Path, current: set[str]) -> bool:
    paths = sorted(folder.glob("*.txt"), key=lambda path: int(path.stem))
    baselines = [surface.from_text(path.read_text(encoding="utf-8")) for path in paths]
    found = [] if baselines and all(baselines) else [f"{folder} holds no baseline, or an empty one"]
    for path, baseline in zip(paths, baselines, strict=True):
        found += (f"since {path}, {message}" for message in surface.breaks(baseline, current))
    for message in found:
        print(f"API break: {message}.", file=sys.stderr)
    if not found:
        added = len(current.difference(baselines[-1]))
        print(f"The API keeps all {len(baselines[-1])} declarations of {paths[-1]}, and adds {added}.")
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.abi.bindings", description=__doc__)
    parser.add_argument("--write", action="store_true", help="first write the baselines of the header's NR_ABI_VERSION")
    arguments = parser.parse_args()

    version = facts.of_header(Path("include/netreckon.h").read_text(encoding="utf-8"))[facts.VERSION]
    kept = []
    for name, read in SURFACES.items():
        folder, current = BASELINES / name, set(read())
        if arguments.write:
            folder.mkdir(exist_ok=True)
            (folder / f"{version}.txt").write_text(surface.to_text(current), encoding="utf-8", newline="\n")
        kept.append(keeps_baselines(folder, current))
    return not all(kept)


if __name__ == "__main__":
    sys.exit(main())
