"""Records the README's animation: the bot plays each scene, with no window."""

import sys
from collections.abc import Iterator
from contextlib import closing

import pygame
from netreckon._play.network import FRAME_RATE, Conditions
from netreckon._play.scene import Pad
from netreckon._play.screen import SIZE, Screen
from netreckon._play.session import Session
from PIL import Image

FRAMES_PER_PICTURE = 3
# Each scene, its link, the seconds at which its recording starts and ends, and when which switch is flipped.
TAKES = (
    ("arena", Conditions(80, 40, 10), 9.35, 13.1, {9.9: "c", 11.0: "c"}),
    ("dots", Conditions(200, 60, 10), 10.5, 14.5, {13.2: "i"}),
    ("tanks", Conditions(160, 60, 20), 8.0, 11.0, {9.0: "p", 10.3: "p"}),
)


def pictures() -> Iterator[Image.Image]:
    pygame.font.init()
    surface = pygame.Surface(SIZE)
    for scene, conditions, start_s, end_s, flips in TAKES:
        with closing(Session(scene, conditions)) as session:
            screen = Screen(surface, session)
            while session.now < end_s:
                session.step(Pad())
                for switch in session.scene.switches:
                    if flips.get(round(session.now, 3)) == switch.key:
                        switch.flip()
                if session.now > start_s and session.frame % FRAMES_PER_PICTURE == 0:
                    screen.draw()
                    yield Image.frombytes("RGB", SIZE, pygame.image.tobytes(surface, "RGB"))


def main(path: str) -> None:
    frames = list(pictures())
    # With one palette and no dithering, whatever stands still is stored once.
    samples = frames[::20]
    sheet = Image.new("RGB", (SIZE[0], SIZE[1] * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, SIZE[1] * index))
    palette = sheet.quantize(127, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=1000 * FRAMES_PER_PICTURE // FRAME_RATE, loop=0)


if __name__ == "__main__":
    main(sys.argv[1])
