"""Draws the sample pictures in pictures/, from a seed that training never uses."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import dataset

FOLDER = Path(__file__).with_name("pictures")

# The digit, the file's format, its size as a multiple of the model's input, and a tint or None.
SAMPLES = (
    (7, "png", 1, None),
    (0, "png", 1, None),
    (2, "jpg", 1, None),
    (4, "png", 3, None),
    (5, "png", 1, "lightgreen"),
    (9, "jpg", 3, "wheat"),
)


def main() -> None:
    rng = np.random.default_rng(dataset.PICTURES_SEED)
    FOLDER.mkdir(exist_ok=True)
    for digit, suffix, zoom, tint in SAMPLES:
        picture = Image.fromarray(dataset.draw_digit(digit, rng, zoom))
        if tint:
            picture = ImageOps.colorize(picture, black="black", white=tint)
        picture.save(FOLDER / f"digit_{digit}.{suffix}", quality=90)


if __name__ == "__main__":
    main()
