"""Draws pictures of meter digits, with the faults of a cheap camera. Seeded, so repeatable."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

import glyphs

HEIGHT, WIDTH = 32, 20
# Separate seeds keep the three sets apart.
TRAINING_SEED, HELD_OUT_SEED, PICTURES_SEED = 1, 2, 3

_OVERSAMPLING = 3
_SCENE_HEIGHT, _SCENE_WIDTH = HEIGHT * _OVERSAMPLING, WIDTH * _OVERSAMPLING


def _ink(digit: int, rng: np.random.Generator) -> Image.Image:
    """Where the digit is, shifted and tilted as by a camera that is not quite lined up."""
    width = int(_SCENE_WIDTH * rng.uniform(0.5, 0.88))
    height = int(_SCENE_HEIGHT * rng.uniform(0.55, 0.88))
    left = int((_SCENE_WIDTH - width) * rng.uniform(0.1, 0.9))
    top = int((_SCENE_HEIGHT - height) * rng.uniform(0.1, 0.9))

    scene = Image.new("L", (_SCENE_WIDTH, _SCENE_HEIGHT))
    if rng.random() < 0.6:
        typeface = glyphs.random_typeface(rng)
        pitch = int(height * rng.uniform(1.15, 1.5))
        for step in (-1, 0, 1):  # A drum's neighbouring digits peek in at the top and bottom.
            glyph = glyphs.printed((digit + step) % 10, *typeface)
            scene.paste(glyph.resize((width, height)), (left, top + step * pitch))
        slant = 0.0
    else:
        scene.paste(glyphs.seven_segment(digit, rng).resize((width, height)), (left, top))
        slant = rng.uniform(0.0, 0.14)

    shear = (1, slant, -slant * _SCENE_HEIGHT / 2, 0, 1, 0)
    scene = scene.transform(scene.size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    scene = scene.rotate(rng.uniform(-5, 5), Image.Resampling.BILINEAR)
    return scene.filter(ImageFilter.GaussianBlur(rng.uniform(0.0, 3.0)))


def _light(ink: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
    """Brightness in 0..1: either polarity, the window's frame, uneven light and glare."""
    contrast = rng.uniform(0.25, 1.0)
    darkest = rng.uniform(0.0, 1.0 - contrast)
    scene = darkest + contrast * (ink if rng.random() < 0.5 else 1.0 - ink)

    y = np.linspace(-1, 1, _SCENE_HEIGHT)[:, np.newaxis]
    x = np.linspace(-1, 1, _SCENE_WIDTH)[np.newaxis, :]
    for side in (-1, 1):
        if rng.random() < 0.25:
            scene = np.where(side * x > rng.uniform(0.82, 0.97), rng.random(), scene)
    scene = scene * (1 + rng.uniform(-0.2, 0.2) * x + rng.uniform(-0.2, 0.2) * y)
    scene *= 1 - rng.uniform(0.0, 0.35) * y**2  # A drum curves away from the light.
    if rng.random() < 0.4:
        distance = np.hypot(x - rng.uniform(-1, 1), y - rng.uniform(-1, 1))
        glare = rng.uniform(0.2, 0.8) * np.exp(-((distance / rng.uniform(0.2, 0.7)) ** 2))
        scene += glare * (1 - scene)
    return scene


def draw_digit(digit: int, rng: np.random.Generator, zoom: int = 1) -> NDArray[np.uint8]:
    """One grey picture, `zoom` times the size of the model's input."""
    scene = _light(np.asarray(_ink(digit, rng)) / 255.0, rng)
    sensor = Image.fromarray(scene.astype(np.float32)).resize(
        (WIDTH * zoom, HEIGHT * zoom), Image.Resampling.BOX
    )
    noisy = rng.normal(np.asarray(sensor), rng.uniform(0.0, 0.05))
    pixels: NDArray[np.uint8] = np.rint(255 * noisy.clip(0, 1)).astype(np.uint8)
    return pixels


def draw_set(count: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Model inputs of shape [count, HEIGHT, WIDTH, 1] in 0..1, and the digits that they show."""
    rng = np.random.default_rng(seed)
    digits = np.arange(count, dtype=np.int64) % 10
    pixels = np.stack([draw_digit(int(digit), rng) for digit in digits])
    return pixels[..., np.newaxis].astype(np.float32) / np.float32(255), digits
