"""Takes a viewer through the ticks that are worth exporting."""

from collections.abc import Iterator

from .reader import Reader


def every_tick(reader: Reader, first: int, last: int) -> Iterator[int]:
    """Gives each tick that the recording has, with the viewer at it. A damaged chunk's are left out."""
    reader.control(reader.viewer.seek, first)
    while (stats := reader.viewer.viewer_stats()).position <= last:
        if stats.position >= first:
            yield round(stats.position)
        reader.control(reader.viewer.step_recording, 1)
        if reader.position <= stats.position:
            return


def snapshot_ticks(reader: Reader, first: int, last: int) -> Iterator[int]:
    """As `every_tick`, for those with a snapshot. There, a viewer that follows nobody draws the states as recorded."""
    return (tick for tick in every_tick(reader, first, last) if reader.viewer.viewer_stats().snapshot_tick == tick)
