"""Writes THIRD-PARTY.txt. It is kept in the repository, so that installing or packing needs no other crate's source."""

import argparse
from pathlib import Path

from . import NAME, of_crate

ROOT = Path(__file__).resolve().parents[2]

parser = argparse.ArgumentParser(prog="python -m tools.notices", description=__doc__)
parser.add_argument("--check", action="store_true", help="fail if the file is out of date, and write nothing")
is_check, text = parser.parse_args().check, of_crate(ROOT)
if not is_check:
    (ROOT / NAME).write_text(text, encoding="utf-8", newline="\n")
elif (ROOT / NAME).read_text(encoding="utf-8") != text:
    raise SystemExit(f"{NAME} does not match Cargo.lock: run 'make generate'.")
