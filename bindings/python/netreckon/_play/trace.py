"""Reads a recorded link from a CSV file, as people save them."""

import csv
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from .._text_file import FileError, parse_number, read_lines

_COLUMNS = ("send_ms", "delay_ms")
_SEPARATORS = ",;\t|"
_LONGEST_DELAY_MS = 3_600_000
LOST = -1.0


@dataclass(frozen=True)
class Trace:
    name: str
    delays_s: list[float]
    """One way, for each interval of sending time, or `LOST`."""
    interval_s: float


def load_trace(path: Path) -> Trace:
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if not line.lstrip().startswith("#")]
    start, separator, names = _find_header(path, lines)
    rows = []
    for number, line in lines[start + 1 :]:
        try:
            cells = _cells(line, separator)
            if any(cells[len(names) :]):
                raise ValueError(f"the row has {len(cells)} cells, and the header {len(names)}")
            if any(cells):
                rows.append((*_row(dict(zip(names, cells, strict=False))), number))
        except (ValueError, csv.Error) as error:
            raise FileError(path, number, str(error)) from None
    if len(rows) < 2:
        raise FileError(path, lines[start][0], f"a trace needs at least 2 rows below its header, and has {len(rows)}")
    rows.sort(key=lambda row: row[0])
    first_step_ms = rows[1][0] - rows[0][0]
    for (earlier_ms, _, earlier_line), (send_ms, _, number) in pairwise(rows):
        if send_ms == earlier_ms:
            raise FileError(path, number, f"'send_ms' is {send_ms:g}, as on line {earlier_line}")
        # Times that were rounded still count as even.
        if abs(send_ms - earlier_ms - first_step_ms) > 0.25 * first_step_ms:
            steps = f"'send_ms' steps by {send_ms - earlier_ms:g} here and by {first_step_ms:g} at first"
            raise FileError(path, number, f"{steps}; rows must be evenly spaced, with an empty 'delay_ms' for a loss")
    return Trace(path.stem, [delay_s for _, delay_s, _ in rows], (rows[-1][0] - rows[0][0]) / (len(rows) - 1) / 1000)


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _find_header(path: Path, lines: list[tuple[int, str]]) -> tuple[int, str, list[str]]:
    """Gives its place among the lines, its separator and its names. A title may stand above it."""
    for index, (number, line) in enumerate(lines):
        if _COLUMNS[0] not in line.lower() or len(line) > csv.field_size_limit():
            continue
        for separator in _SEPARATORS:
            names = _cells(line.lower(), separator)
            if _COLUMNS[0] not in names:
                continue
            for column in _COLUMNS:
                if names.count(column) != 1:
                    raise FileError(path, number, f"the header needs one '{column}', and has {names.count(column)}")
            return index, separator, names
    raise FileError(path, None, "no line is a header with the columns 'send_ms' and 'delay_ms'")


def _row(cells: dict[str, str]) -> tuple[float, float]:
    send, delay = (cells.get(column, "").replace(",", ".") for column in _COLUMNS)
    send_ms = parse_number("send_ms", send)
    if not delay:
        return send_ms, LOST
    delay_ms = parse_number("delay_ms", delay)
    if not 0 <= delay_ms <= _LONGEST_DELAY_MS:
        raise ValueError(f"'delay_ms' is {delay_ms:g}, but must be from 0 to {_LONGEST_DELAY_MS}, or empty for a loss")
    return send_ms, delay_ms / 1000
