"""Models that call for the compiler's passes and special methods. Each gives a model and inputs."""

import math

import numpy as np

from modelkit import layers
from modelkit.layers import Window
from modelkit.tensors import Quantization
from random_case import Case


def _convolve(case, name, x, window, channels, dead=(), extreme=False):
    """Its multipliers are small, as a trained layer's are. `dead` channels have tiny scales."""
    is_depthwise = name == "DEPTHWISE_CONV_2D"
    shape = (1, *window.size, channels) if is_depthwise else (channels, *window.size, x.shape[3])
    weights = case.rng.integers(-127, 127, shape, np.int8, endpoint=True)
    if extreme:
        weights = case.rng.choice(np.int8([-128, 127]), shape)
    scales = case.rng.uniform(0.4, 1.2, channels) / (73 * math.sqrt(weights.size / channels))
    scales[list(dead)] *= 1e-6
    bias_scales = x.quantization.scale * scales
    bias = np.clip(case.rng.normal(0.3, 0.5, channels) / bias_scales, -(2**29), 2**29)
    parameters = (
        case.graph.constant(weights, Quantization(tuple(scales), axis=3 if is_depthwise else 0)),
        case.graph.constant(
            bias.astype("int64" if x.dtype == "int16" else "int32"),
            Quantization(tuple(bias_scales)),
        ),
    )
    quantization = case.quantization(x.dtype, low=case.pick(-4, -4, 0))
    return layers.convolution(
        case.graph, name, x, parameters, window, quantization, case.activation()
    )


def _image(case, window, channels, dtype="int8"):
    """With at least four outputs each way."""
    height, width = (
        window.extent(axis) + window.stride[axis] * case.between(3, 17) for axis in (0, 1)
    )
    return case.random_input((case.pick(1, 1, 2), height, width, channels), dtype)


def _finish(case, output):
    return case.graph.serialize(output), case.inputs


def three_by_three(seed):
    case = Case("three by three", seed)
    window = Window((3, 3), padding=case.pick("SAME", "VALID"))
    x = _image(case, window, case.pick(32, 40, 48, 64))
    x = _convolve(case, "CONV_2D", x, window, case.pick(31, 32, 46), extreme=seed % 2 == 1)
    if case.chance(0.5):  # Then it works in bands of rows.
        x = layers.pool(case.graph, "MAX_POOL_2D", x, Window((2, 2), (2, 2)))
    return _finish(case, x)


def constant_channels(seed):
    case = Case("constant channels", seed)
    window = Window((case.pick(1, 3),) * 2, padding="SAME")
    channels = case.pick(24, 37, 64)
    dead = case.rng.permutation(channels)[: case.between(channels // 2 + 4, channels - 1)]
    return _finish(
        case, _convolve(case, "CONV_2D", _image(case, window, 48), window, channels, dead)
    )


def depthwise(seed):
    case = Case("depthwise by planes", seed)
    size = (3, 3) if seed % 2 == 0 else (case.between(1, 7), case.between(1, 7))
    stride = (1, 1) if seed % 4 == 0 else (case.between(1, 2), case.between(1, 2))
    window = Window(size, stride, case.pick("SAME", "VALID"))
    dtype = "int16" if seed % 5 == 4 else "int8"
    x = _image(case, window, case.pick(2, 3, 4, 6, 8, 19), dtype)
    channels = x.shape[3] * case.pick(1, 1, 1, 2, 3)
    return _finish(case, _convolve(case, "DEPTHWISE_CONV_2D", x, window, channels))


def depthwise_of_one_channel(seed):
    case = Case("depthwise of one channel", seed)
    window = Window((case.between(4, 10), case.between(4, 8)), (2, case.pick(1, 2)), "SAME")
    x = _image(case, window, 1)
    return _finish(case, _convolve(case, "DEPTHWISE_CONV_2D", x, window, case.between(4, 9)))


def tall_windows(seed):
    """Windows that overlap down a column, as a first layer's do."""
    case = Case("tall windows", seed)
    size = (case.between(3, 10), case.between(1, 8))
    stride = (case.between(1, size[0] // 2), case.between(1, 2))
    window = Window(size, stride, case.pick("SAME", "VALID"))
    shape = (1, size[0] + stride[0] * case.between(24, 40), size[1] + case.between(0, 9))
    x = case.random_input((*shape, case.pick(1, 3, 4, 8)), case.pick("int8", "int8", "int16"))
    return _finish(case, _convolve(case, "CONV_2D", x, window, case.between(2, 9)))


def channel_chain(seed, read_between=False):
    """Up to four operators whose other operands are constants, for each channel or for all."""
    case = Case("channel chain", seed)
    channels = case.pick(1, 3, 8)
    x = case.random_input((1, case.between(9, 14), case.between(8, 11), channels), "int8")
    results = []
    for _ in range(2 + seed % 3):
        constant = case.random_constant((case.pick(1, channels, channels),), "int8")
        pair = (x, constant) if case.chance(0.5) else (constant, x)
        name = case.pick("ADD", "SUB", "MUL")
        x = layers.binary(case.graph, name, *pair, case.quantization("int8", -8, 8))
        results.append(x)
    return case.graph.serialize(*([x, results[0]] if read_between else [x])), case.inputs


def scaled_and_pooled(seed, falling_channels=0, reshaped=False, read_twice=False):
    """Batch normalisation as MUL and ADD, and then a max pool."""
    case = Case("scaled and pooled", seed)
    dtype = case.pick("int8", "int8", "int16")
    channels = case.pick(2, 6, 16)
    x = case.random_input((case.pick(1, 2), 24, 18, channels), dtype)
    gains = case.rng.integers(0, 100, channels, dtype)
    gains[:falling_channels] = -60
    gain = case.graph.constant(gains, Quantization(0.02))
    x = layers.binary(case.graph, "MUL", x, gain, case.quantization(dtype, -6, 6))
    shift = case.random_constant((channels,), dtype)
    pair = (x, shift) if case.chance(0.5) else (shift, x)
    x = layers.binary(case.graph, "ADD", *pair, case.quantization(dtype, -8, 8))
    if reshaped:
        x = layers.reshape(case.graph, x, (x.shape[0], 24, 18 * 2, channels // 2))
    window = Window((case.between(2, 3),) * 2, (2, 2), case.pick("SAME", "VALID"))
    pooled = layers.pool(case.graph, "MAX_POOL_2D", x, window)
    return case.graph.serialize(*([pooled, x] if read_twice else [pooled])), case.inputs
