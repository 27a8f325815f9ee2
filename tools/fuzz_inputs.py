"""Writes the inputs of `make check-fuzz` to a folder. They are the same on every machine."""

import hashlib
import sys
from pathlib import Path

COUNT = 2000
LENGTHS = (4, 16, 64, 256, 1024)


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    for index in range(COUNT):
        noise = hashlib.shake_128(str(index).encode()).digest(LENGTHS[index % len(LENGTHS)])
        (folder / str(index)).write_bytes(noise)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
