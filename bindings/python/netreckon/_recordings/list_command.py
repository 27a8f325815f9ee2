"""Says what a recording holds, and reads all of it to find any damage."""

from pathlib import Path

from .._output_file import writing
from .._printable import printable
from .._progress import Progress
from .listing import as_page, as_text, sections
from .reader import Reader, command_parser, reading

_STEP_S = 10


def _play_through(reader: Reader) -> None:
    reader.follow(None)
    with Progress("Checking") as progress:
        while not reader.viewer.viewer_stats().ended:
            reader.control(reader.viewer.step_recording, _STEP_S * reader.info.tick_rate)
            progress.show(reader.time_of(reader.position) / (reader.seconds or 1))


def main(options: list[str]) -> int:
    parser = command_parser("list", __doc__)
    parser.add_argument("--page", type=Path, metavar="HTML", help="write the list as a page, and do not print it")
    arguments = parser.parse_args(options)
    with reading(arguments.recording, arguments.salvage) as reader:
        _play_through(reader)
        listed = list(sections(reader))
    if arguments.page:
        with writing(arguments.page, arguments.recording, "recording") as file:
            file.write(as_page(arguments.recording.name, listed))
    print(printable(f"Wrote {arguments.page}") if arguments.page else as_text(listed))
    return 0
