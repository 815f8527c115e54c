"""Weights and biases that keep a layer's outputs about as large as its inputs."""

import math

import numpy as np

from modelkit.tensors import Quantization

_INT8_WEIGHT_DEVIATION = 73  # Of integers spread evenly over -127..127.


def parameters(case, x, shape, channel_axis, per_channel=True, extreme=False):
    """The operator's inputs after `x`. A missing bias is left out or marked absent."""
    if x.dtype == "float32":
        weights, bias = _float_parameters(case, shape, channel_axis)
    else:
        weights, bias = _int8_parameters(case, x, shape, channel_axis, per_channel, extreme)
    if extreme or case.chance(0.75):
        return weights, bias
    depthwise = channel_axis == 3  # TFLM crashes on a depthwise bias that is marked absent.
    return (weights,) if depthwise or case.chance(0.5) else (weights, None)


def _float_parameters(case, shape, channel_axis):
    channels = shape[channel_axis]
    weights = case.rng.normal(0, math.sqrt(channels / math.prod(shape)), shape)
    bias = case.rng.normal(0.3, 0.5, channels)
    return tuple(case.graph.constant(values.astype(np.float32)) for values in (weights, bias))


def _int8_parameters(case, x, shape, channel_axis, per_channel, extreme):
    channels = shape[channel_axis]
    fan_in = math.prod(shape) // channels
    input_scale = x.quantization.scale
    scales = case.rng.uniform(0.4, 1.2, channels if per_channel else 1)
    scales /= _INT8_WEIGHT_DEVIATION * math.sqrt(fan_in)
    if extreme:
        # Training leaves dead channels like these: a tiny scale, and so a huge stored bias.
        scales *= 10.0 ** -case.rng.integers(0, 9, len(scales))
    # TFLM wraps if bias and products outgrow 32 bits together, so stay just short of that.
    largest_bias = 2**31 - 1 - fan_in * 255 * 127
    bias = case.rng.normal(0.3, 0.5, channels) / (input_scale * scales)
    bias = bias.clip(-largest_bias, largest_bias).astype(np.int32)
    weights = case.rng.integers(-127, 127, shape, np.int8, endpoint=True)
    return (
        case.graph.constant(weights, Quantization(tuple(scales), axis=channel_axis)),
        case.graph.constant(bias, Quantization(tuple(input_scale * scales))),
    )
