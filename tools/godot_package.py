"""Packs the Godot addon as a zip that unpacks into a project, with each library that has been built for it."""

import argparse
import configparser
import zipfile
from pathlib import Path

from . import manual, notices

ROOT = Path(__file__).resolve().parent.parent
CRATE = ROOT / "bindings/godot"
DESCRIPTION = "netreckon.gdextension"


def files(libraries: Path) -> dict[str, bytes]:
    addon = CRATE / "addon"
    found = {path.relative_to(addon).as_posix(): path.read_bytes() for path in addon.rglob("*") if path.is_file()}

    # Godot says so clearly when a platform is not listed, and not when a listed file is missing.
    description = configparser.ConfigParser()
    description.read(addon / DESCRIPTION, encoding="utf-8")
    lines = found[DESCRIPTION].decode().splitlines(keepends=True)
    for quoted in description["libraries"].values():
        path = quoted.strip('"')
        if (library := libraries / path.removeprefix("bin/")).is_file():
            found[path] = library.read_bytes()
        else:
            lines = [line for line in lines if quoted not in line]
    found[DESCRIPTION] = "".join(lines).encode()

    found |= {f"docs/{name}": contents for name, contents in manual.files().items()}
    # This keeps the editor from importing the manual's drawings into the game.
    found["docs/.gdignore"] = b""
    found["README.md"] = (ROOT / "docs/packages/godot.md").read_bytes()
    found["LICENSE"] = (ROOT / "LICENSE").read_bytes()
    found[notices.NAME] = notices.of_crate(CRATE).encode()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, help="a folder with one for each platform")
    parser.add_argument("package", type=Path)
    arguments = parser.parse_args()
    contents = files(arguments.libraries)
    arguments.package.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(arguments.package, "w", zipfile.ZIP_DEFLATED) as package:
        for name in sorted(contents):
            package.writestr(f"addons/netreckon/{name}", contents[name])


if __name__ == "__main__":
    main()
