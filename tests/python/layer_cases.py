"""Random one-operator models of what surrounds pools and reductions. Each returns its output."""

import math

import numpy as np

import random_weights
from modelkit import layers
from modelkit.layers import Window
from modelkit.tensors import Quantization
from random_case import CHANNEL_COUNTS


def convolve(case, name, x, window, channels, **weight_options):
    """Appends a convolution with random weights and `channels` outputs."""
    if name == "DEPTHWISE_CONV_2D":
        shape, channel_axis = (1, *window.size, channels), 3
    else:
        shape, channel_axis = (channels, *window.size, x.shape[3]), 0
    parameters = random_weights.parameters(case, x, shape, channel_axis, **weight_options)
    activation = case.activation()
    lowest = 0 if activation == "RELU" and case.chance(0.5) else -4
    quantization = case.quantization(x.dtype, low=lowest)
    return layers.convolution(case.graph, name, x, parameters, window, quantization, activation)


def convolution(case, name, dtype, window=None, **weight_options):
    window = window or case.window(largest=6, dilated=True)
    x = case.random_input(case.image_shape(window), dtype)
    if name == "DEPTHWISE_CONV_2D":
        channels = x.shape[3] * case.pick(1, 1, 1, 2, 3, 8)
    else:
        channels = case.pick(*CHANNEL_COUNTS)
    return convolve(case, name, x, window, channels, **weight_options)


def common_convolution(case, name, dtype):
    """The windows of most real networks, which an engine is likely to treat specially."""
    size, stride = case.pick(1, 3), case.pick(1, 2)
    window = Window((size, size), (stride, stride), case.pick("SAME", "VALID"))
    return convolution(case, name, dtype, window)


def fully_connected(case, dtype, **weight_options):
    depth = case.pick(*CHANNEL_COUNTS, 130, 257, 640)
    shape = (*case.shape(case.between(1, 3), most_elements=12), depth)
    keep_num_dims = case.chance(0.4)
    if not keep_num_dims and case.chance(0.3):  # The input is flattened to rows of any depth.
        depth *= shape[-2]
    x = case.random_input(shape, dtype)
    weights_shape = (case.pick(*CHANNEL_COUNTS), depth)
    parameters = random_weights.parameters(case, x, weights_shape, 0, **weight_options)
    return layers.fully_connected(
        case.graph, x, parameters, case.quantization(dtype), case.activation(), keep_num_dims
    )


def amplifying_fully_connected(case):
    """One step of the sum is more than one step of the output, so requantising shifts left."""
    zero_point = case.between(-100, 100)
    values = zero_point + case.rng.integers(-3, 4, (case.between(1, 5), case.between(1, 20)))
    x = case.feed(values.astype(np.int8), Quantization(0.5, zero_point))
    weights = case.rng.integers(-2, 3, (case.pick(*CHANNEL_COUNTS), x.shape[1]), np.int8)
    parameters = (case.graph.constant(weights, Quantization(0.25)), None)
    gain = case.pick(1.0, 2.0, case.rng.uniform(1, 6))
    return layers.fully_connected(case.graph, x, parameters, Quantization(0.125 / gain))


def binary(case, name, dtype, broadcast):
    full_shape = case.shape(case.between(1, 4))
    shapes = [full_shape, full_shape]
    for side in case.pick([0], [1], [0, 1]) if broadcast else []:
        shape = tuple(1 if case.chance(0.5) else size for size in full_shape)
        shapes[side] = shape[case.pick(0, case.between(0, len(shape))) :]
    constant_side = case.pick(None, None, 0, 1)
    a, b = (
        (case.random_constant if side == constant_side else case.random_input)(shape, dtype)
        for side, shape in enumerate(shapes)
    )
    reach = {"ADD": 7, "MUL": 14}[name]
    quantization = case.quantization(dtype, -reach, reach)
    return layers.binary(case.graph, name, a, b, quantization, case.activation())


def softmax(case, dtype, output_dtype):
    # TFLM aborts when the exponentials of an int8 row add up to about 512, so rows stay shorter.
    classes = case.pick(1, 2, 3, 10, 12, 17, 64, 100, 250)
    shape = (*case.shape(case.between(0, 3), most_elements=24), classes)
    reach = case.pick(0.5, 3, 8, 30)
    if dtype == "float32":
        x = case.feed(case.rng.normal(0, reach, shape).astype(dtype))
    else:
        values = case.rng.integers(-128, 128, shape, dtype)
        x = case.feed(values, case.quantization(dtype, -reach, reach))
    return layers.softmax(case.graph, x, case.pick(1.0, 1.0, 0.4, 2.5), output_dtype)


def reshape(case, dtype):
    x = case.random_input(case.shape(case.between(1, 5)), dtype)
    sizes = [int(size) for size in case.rng.permutation(x.shape)]
    merged = case.between(0, len(sizes))
    shape = [math.prod(sizes[:merged]), *sizes[merged:]]
    if case.chance(0.5):
        shape[case.rng.integers(len(shape))] = -1
    return layers.reshape(case.graph, x, tuple(shape), in_options=case.chance(0.3))


def quantize(case, dtype, output_dtype):
    x = case.random_input(case.shape(case.between(1, 4)), dtype)
    return layers.quantize(case.graph, x, output_dtype, case.quantization(output_dtype, -3, 3))


def quantize_ties(case, output_dtype):
    """Values halfway between two steps, and the floats on either side of them."""
    # With a power of two the ties are exact. With another scale the division's rounding decides.
    scale = case.pick(2.0 ** -case.between(0, 8), case.rng.uniform(0.01, 0.2))
    ties = ((np.arange(-140, 140) + 0.5) * np.float32(scale)).astype(np.float32)
    x = case.feed(np.stack([np.nextafter(ties, -np.inf), ties, np.nextafter(ties, np.inf)]))
    zero_point = case.between(-20, 20) if output_dtype == "int8" else 0
    return layers.quantize(case.graph, x, output_dtype, Quantization(scale, zero_point))


def change_signedness(case, dtype, output_dtype):
    """The same scale with the zero point moved by 128, as at the ends of a uint8 model."""
    x = case.random_input(case.shape(2), dtype)
    zero_point = x.quantization.zero_point + (128 if output_dtype == "uint8" else -128)
    quantization = Quantization(x.quantization.scale, zero_point)
    return layers.quantize(case.graph, x, output_dtype, quantization)


def dequantize(case, dtype):
    return layers.dequantize(case.graph, case.random_input(case.shape(case.between(1, 4)), dtype))


def leaky_relu(case, dtype):
    x = case.random_input(case.shape(case.between(1, 4)), dtype)
    alpha = case.pick(0.0, 0.01, 0.2, 0.3, 1.0, 1.7, -0.25, -1.0, -1.5)
    return layers.leaky_relu(case.graph, x, alpha, case.quantization(dtype))
