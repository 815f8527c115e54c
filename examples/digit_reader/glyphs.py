"""Digit shapes as meters show them: printed on a drum, or lit in seven segments.

Each function returns a mask, white on black and cropped to the digit's cell.
"""

import functools
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

_FONT_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")
_FONTS = (
    "DejaVuSans.ttf",
    "DejaVuSans-Bold.ttf",
    "DejaVuSansMono.ttf",
    "DejaVuSansMono-Bold.ttf",
    "DejaVuSerif.ttf",
    "STIXGeneralBol.ttf",
    "cmss10.ttf",
    "cmtt10.ttf",
)

# A segment's two ends, in a cell that is one unit wide and one unit high.
_SEGMENT_ENDS = {
    "a": ((0.0, 0.0), (1.0, 0.0)),
    "b": ((1.0, 0.0), (1.0, 0.5)),
    "c": ((1.0, 0.5), (1.0, 1.0)),
    "d": ((0.0, 1.0), (1.0, 1.0)),
    "e": ((0.0, 0.5), (0.0, 1.0)),
    "f": ((0.0, 0.0), (0.0, 0.5)),
    "g": ((0.0, 0.5), (1.0, 0.5)),
}
# Displays disagree on the tails of 6, 7 and 9.
_LIT_SEGMENTS = (
    ("abcdef",),
    ("bc",),
    ("abdeg",),
    ("abcdg",),
    ("bcfg",),
    ("acdfg",),
    ("acdefg", "cdefg"),
    ("abc", "abcf"),
    ("abcdefg",),
    ("abcdfg", "abcfg"),
)


@functools.cache
def printed(digit: int, font_name: str, extra_weight: int) -> Image.Image:
    font = ImageFont.truetype(_FONT_FOLDER / font_name, 96)
    # Every digit gets the width of a zero, so that a 1 stays narrow when the cell is resized.
    left, _, right, _ = font.getbbox("0", anchor="mm", stroke_width=extra_weight)
    _, top, _, bottom = font.getbbox(str(digit), anchor="mm", stroke_width=extra_weight)
    mask = Image.new("L", (int(right - left), int(bottom - top)))
    ImageDraw.Draw(mask).text(
        (-left, -top), str(digit), fill=255, font=font, anchor="mm", stroke_width=extra_weight
    )
    return mask


def random_typeface(rng: np.random.Generator) -> tuple[str, int]:
    """The `font_name` and `extra_weight` of one drum."""
    return _FONTS[rng.integers(len(_FONTS))], int(rng.integers(0, 3))


def seven_segment(digit: int, rng: np.random.Generator) -> Image.Image:
    size = np.array([56, 96])
    half_width = rng.uniform(3.0, 7.0)
    gap = rng.uniform(0.0, 2.5)
    unlit_level = int(rng.choice([0, 0, 15, 35]))  # An LCD's unlit segments show faintly.
    lit = str(rng.choice(_LIT_SEGMENTS[digit]))

    mask = Image.new("L", (int(size[0]), int(size[1])))
    pen = ImageDraw.Draw(mask)
    for name in sorted(_SEGMENT_ENDS, key=lambda segment: segment in lit):
        start, end = np.array(_SEGMENT_ENDS[name]) * (size - 2 * half_width) + half_width
        direction = (end - start) / np.linalg.norm(end - start)
        start, end = start + gap * direction, end - gap * direction
        along, across = half_width * direction, half_width * direction[::-1]
        hexagon = (
            start,
            start + along + across,
            end - along + across,
            end,
            end - along - across,
            start + along - across,
        )
        pen.polygon([(x, y) for x, y in hexagon], fill=255 if name in lit else unlit_level)
    return mask
