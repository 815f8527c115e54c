"""How `tarn run` turns a picture into a tensor, seen through a model that changes nothing."""

import numpy as np
import pytest
from PIL import Image

from modelkit import layers
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import Quantization

HEIGHT, WIDTH = 8, 12
PIXELS = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)


def write_case(tarn, picture, name, channels, dtype="float32", quantization=None):
    picture.save(tarn.folder / name, quality=100, subsampling=0)
    graph = Graph()
    x = graph.input((1, HEIGHT, WIDTH, channels), dtype, quantization)
    model = graph.serialize(layers.pool(graph, "MAX_POOL_2D", x, Window((1, 1))))
    return tarn.write("m.tflite", model), name


def tensor_from(tarn, *case, pixel_range="0,1", **named):
    options = [f"--pixel-range={pixel_range}"] if pixel_range else []
    return tarn.outputs(*write_case(tarn, *case, **named), *options)[0][0]


@pytest.mark.parametrize(("black", "white"), [(0, 1), (-1, 1), (0, 255)])
@pytest.mark.parametrize(("dtype", "lowest"), [("int8", -128), ("uint8", 0)])
def test_quantisation_gives_the_pixel_range_away(tarn, dtype, lowest, black, white):
    scale = (white - black) / 255
    quantization = Quantization(scale, lowest + round(-black / scale))
    picture = Image.fromarray(PIXELS)
    tensor = tensor_from(tarn, picture, "x.png", 3, dtype, quantization, pixel_range=None)
    # -1..1 puts every pixel halfway between two steps.
    np.testing.assert_allclose(tensor, PIXELS.astype(int) + lowest, atol=1 if black else 0)


def test_float_input_asks_for_the_pixel_range(tarn):
    assert "--pixel-range" in tarn.refusal(*write_case(tarn, Image.fromarray(PIXELS), "x.png", 3))


def test_pixel_range_is_followed(tarn):
    tensor = tensor_from(tarn, Image.fromarray(PIXELS), "x.png", 3, pixel_range="-1,1")
    np.testing.assert_allclose(tensor, PIXELS / 127.5 - 1, atol=1e-6)


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_pixels_become_0_to_1(tarn, mode):
    tensor = tensor_from(tarn, Image.fromarray(PIXELS).convert(mode), "x.png", channels=3)
    np.testing.assert_allclose(tensor, PIXELS / 255, atol=1e-6)


@pytest.mark.parametrize(("dtype", "zero_point"), [("int8", -128), ("uint8", 0)])
def test_pixels_are_quantised_as_the_input_says(tarn, dtype, zero_point):
    quantization = Quantization(3 / 255, zero_point)
    tensor = tensor_from(tarn, Image.fromarray(PIXELS), "x.png", 3, dtype, quantization)
    np.testing.assert_array_equal(tensor, np.rint(PIXELS / 3) + zero_point)


def test_jpeg(tarn):
    tensor = tensor_from(tarn, Image.fromarray(PIXELS), "x.jpg", channels=3)
    np.testing.assert_allclose(tensor, PIXELS / 255, atol=6 / 255)


def test_colour_becomes_grey_for_one_channel(tarn):
    picture = Image.fromarray(PIXELS)
    tensor = tensor_from(tarn, picture, "x.png", channels=1)
    np.testing.assert_allclose(tensor[..., 0], np.asarray(picture.convert("L")) / 255, atol=2 / 255)


def test_grey_fills_three_channels(tarn):
    tensor = tensor_from(tarn, Image.fromarray(PIXELS[..., 0]), "x.png", channels=3)
    np.testing.assert_allclose(tensor, PIXELS[..., [0, 0, 0]] / 255, atol=1e-6)


@pytest.mark.parametrize("size", [(120, 80), (50, 200), (6, 4)], ids=str)
def test_other_sizes_are_resized(tarn, size):
    quadrants = np.array([[0, 80], [160, 240]], np.uint8)
    picture = Image.fromarray(quadrants).resize(size, Image.Resampling.NEAREST)
    corners = tensor_from(tarn, picture, "x.png", channels=1)[:: HEIGHT - 1, :: WIDTH - 1, 0]
    np.testing.assert_allclose(corners, quadrants / 255, atol=0.03)


def test_model_that_takes_no_picture_says_what_it_takes(tarn):
    Image.fromarray(PIXELS).save(tarn.folder / "x.png")
    graph = Graph()
    model = graph.serialize(layers.softmax(graph, graph.input((1, 37), "float32")))
    assert "37" in tarn.refusal(tarn.write("m.tflite", model), "x.png")
