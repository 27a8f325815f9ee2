"""The command line: `python -m netreckon [COMMAND]`."""

import argparse
import importlib
import sys

from . import Error, __version__
from ._text_file import FileError

# Each command's module and summary. The module has `main(arguments) -> int`, and is imported only when it is run.
COMMANDS = {
    "demo": ("._demo", "print what each technique buys on a poor link (the default)"),
    "play": ("._play.command", "try each technique on a bad link, in a window (needs pygame)"),
    "report": (".report._command", "turn a run file into one page of plots"),
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m netreckon",
        usage="%(prog)s [--version] [COMMAND] [OPTION ...]",
        epilog="commands, each with its own --help:\n"
        + "\n".join(f"  {name:8}{summary}" for name, (_, summary) in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"netreckon {__version__}")
    if arguments[:1] in (["-h"], ["--help"], ["--version"]):
        parser.parse_args(arguments[:1])
    command, *options = arguments if arguments and not arguments[0].startswith("-") else ["demo", *arguments]
    if command not in COMMANDS:
        parser.error(f"there is no command {command!r}; the commands are {', '.join(COMMANDS)}")
    try:
        return int(importlib.import_module(COMMANDS[command][0], __package__).main(options))
    except (Error, FileError) as error:
        print(f"netreckon: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
