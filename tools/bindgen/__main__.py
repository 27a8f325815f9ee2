"""Writes every emitter's files, or with --check fails if any has drifted from the header."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from . import emitters, meanings
from .parse import parse

ROOT = Path(__file__).resolve().parents[2]


def generated_files() -> dict[str, str]:
    api = parse((ROOT / "include/netreckon.h").read_text(encoding="utf-8"))
    meanings.check(api)
    files: dict[str, str] = {}
    for module in pkgutil.iter_modules(emitters.__path__):
        files |= importlib.import_module(f"{emitters.__name__}.{module.name}").emit(api)
    return files


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.bindgen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing")
    check = parser.parse_args().check
    status = 0
    for name, text in generated_files().items():
        path = ROOT / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if check:
            print(f"{name} has drifted from the header: run 'make generate'.", file=sys.stderr)
            status = 1
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
