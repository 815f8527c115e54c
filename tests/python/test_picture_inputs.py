"""How `tarn run` turns a picture into a tensor, seen through a model that changes nothing."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from modelkit import layers
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import Quantization
from small_models import identity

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


def run_on(tarn, name, shape=(1, HEIGHT, WIDTH, 3), *options):
    return tarn.outputs(identity(tarn, shape), name, "--pixel-range=0,255", *options)[0]


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("name", ["x.png", "x.bmp"])
def test_each_kind_of_pixel(tarn, name, mode):
    picture = Image.fromarray(PIXELS).convert(mode)
    picture.save(tarn.folder / name)
    np.testing.assert_array_equal(run_on(tarn, name), [picture.convert("RGB")])


def test_16_bit_png(tarn):
    Image.fromarray(PIXELS[..., 0].astype("uint16") * 257).save(tarn.folder / "x.png")
    np.testing.assert_array_equal(run_on(tarn, "x.png"), [PIXELS[..., [0, 0, 0]]])


@pytest.mark.parametrize("choice", ["", "white", "black", "ignore"])
def test_transparency(tarn, choice):
    picture = Image.fromarray(np.dstack([PIXELS, PIXELS[::-1, :, 0]]))
    picture.save(tarn.folder / "x.png")
    if choice != "ignore":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, choice or "white"), picture)
    got = run_on(tarn, "x.png", (1, HEIGHT, WIDTH, 3), *([f"--alpha={choice}"] if choice else []))
    np.testing.assert_allclose(got, [picture.convert("RGB")], atol=1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["x.jpg", "x.png"])
def test_photograph_is_turned_upright(tarn, name, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(PIXELS).save(tarn.folder / name, exif=exif, quality=100, subsampling=0)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tarn.folder / name)))
    np.testing.assert_allclose(run_on(tarn, name, upright.shape), upright, atol=3)


def test_crop_and_pad_keep_the_proportions(tarn):
    Image.fromarray(PIXELS).save(tarn.folder / "x.png")
    cropped = run_on(tarn, "x.png", (HEIGHT, HEIGHT, 3), "--resize=crop")
    np.testing.assert_array_equal(cropped, PIXELS[:, 2:-2])
    padded = run_on(tarn, "x.png", (WIDTH, WIDTH, 3), "--resize=pad")
    np.testing.assert_array_equal(padded, np.pad(PIXELS, [(2, 2), (0, 0), (0, 0)]))


@pytest.mark.parametrize(
    "expected", [PIXELS.transpose(2, 0, 1), PIXELS.ravel()], ids=["planar", "flat"]
)
def test_planar_and_flat_inputs(tarn, expected):
    Image.fromarray(PIXELS).save(tarn.folder / "x.png")
    np.testing.assert_array_equal(run_on(tarn, "x.png", (1, *expected.shape)), [expected])


def test_float_input_that_is_quantised_at_once_gives_the_range_away(tarn):
    Image.fromarray(PIXELS).save(tarn.folder / "x.png")
    graph = Graph()
    y = layers.quantize(graph, graph.input(PIXELS.shape, "float32"), "uint8", Quantization(1 / 255))
    np.testing.assert_array_equal(
        tarn.outputs(tarn.write("m", graph.serialize(y)), "x.png"), [PIXELS]
    )


def test_what_was_done_is_stated(tarn):
    case = write_case(tarn, Image.new("LA", (30, 20)), "x.png", 1)
    assert tarn("run", *case, "--pixel-range=-1,1").stderr == (
        "input 0: a picture of 30x20, laid over white, stretched to 12x8, as grey from -1 to 1\n"
    )


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp"])
def test_picture_that_is_cut_short(tarn, name):
    case = write_case(tarn, Image.fromarray(PIXELS), name, 3)
    tarn.write(name, (tarn.folder / name).read_bytes()[:-40])
    assert "cut short" in tarn.refusal(*case, "--pixel-range=0,1")


def test_limit_on_pixels(tarn):
    case = write_case(tarn, Image.fromarray(PIXELS), "x.bmp", 3)
    small = (tarn.folder / "x.bmp").read_bytes()
    tarn.write("x.bmp", small[:18] + np.int32([20000, -20000]).tobytes() + small[26:])
    assert "20000x20000, and the limit" in tarn.refusal(*case, "--pixel-range=0,1")
