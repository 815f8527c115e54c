"""Random small networks. They test lifetimes, layout and schedules more than arithmetic."""

import random_weights
from layer_cases import convolve
from modelkit import layers
from modelkit.layers import Window


def _fitting_window(case, x):
    size, stride = case.pick(1, 2, 3, 3, 5), case.pick(1, 1, 2)
    padding = case.pick("SAME", "VALID") if min(x.shape[1:3]) >= size else "SAME"
    return Window((size, size), (stride, stride), padding)


def _convolution(case, x):
    return convolve(case, "CONV_2D", x, _fitting_window(case, x), case.pick(3, 8, 12, 16, 20))


def _depthwise(case, x):
    channels = x.shape[3] * (case.pick(1, 2) if x.shape[3] < 16 else 1)
    return convolve(case, "DEPTHWISE_CONV_2D", x, _fitting_window(case, x), channels)


def _pool(case, x):
    name = case.pick("MAX_POOL_2D", "AVERAGE_POOL_2D")
    return layers.pool(case.graph, name, x, _fitting_window(case, x))


def _leaky_relu(case, x):
    return layers.leaky_relu(case.graph, x, 0.2, case.quantization(x.dtype))


def _join(case, name, a, b):
    a, b = case.pick((a, b), (b, a))
    return layers.binary(case.graph, name, a, b, case.quantization(a.dtype, -6, 6))


def _with_constant(case, x):
    return _join(case, case.pick("ADD", "MUL"), x, case.random_constant(x.shape[3:], x.dtype))


def _with_itself(case, x):
    return _join(case, "ADD", x, x)


def _residual(case, x):
    branch = x
    for _ in range(case.between(1, 3)):
        size, dilation = case.pick(1, 3, 3, 5), case.pick(1, 1, 2)
        window = Window((size, size), padding="SAME", dilation=(dilation, dilation))
        name = case.pick("CONV_2D", "DEPTHWISE_CONV_2D")
        branch = convolve(case, name, branch, window, x.shape[3])
    return _join(case, "ADD", x, branch)


def _strided_residual(case, x):
    channels = case.pick(8, 16)
    shortcut = convolve(case, "CONV_2D", x, Window((1, 1), (2, 2), "SAME"), channels)
    branch = convolve(case, "CONV_2D", x, Window((3, 3), (2, 2), "SAME"), channels)
    return _join(case, "ADD", shortcut, branch)


def _squeeze_and_excite(case, x):
    means = layers.reduce(case.graph, "MEAN", x, [1, 2], keep_dims=True)
    return _join(case, "MUL", x, convolve(case, "CONV_2D", means, Window((1, 1)), x.shape[3]))


_BLOCKS = (
    _convolution,
    _depthwise,
    _pool,
    _pool,
    _leaky_relu,
    _with_constant,
    _with_itself,
    _residual,
    _residual,
    _strided_residual,
    _squeeze_and_excite,
)


def _logits(case, x):
    ending = case.pick("MEAN", "REDUCE_MAX", "AVERAGE_POOL_2D", "flatten")
    if ending in ("MEAN", "REDUCE_MAX"):
        x = layers.reduce(case.graph, ending, x, [1, 2])
    else:
        if ending == "AVERAGE_POOL_2D":
            x = layers.pool(case.graph, ending, x, Window(x.shape[1:3]))
        x = layers.reshape(case.graph, x, (x.shape[0], -1))
    parameters = random_weights.parameters(case, x, (case.between(2, 12), x.shape[1]), 0)
    return layers.fully_connected(case.graph, x, parameters, case.quantization(x.dtype))


def network(case, dtype, float_ends=False):
    """Returns the outputs: the logits, and at times their softmax or a tensor from the middle."""
    shape = (case.pick(1, 1, 2), case.between(6, 32), case.between(6, 24), case.pick(1, 3, 8))
    x = case.random_input(shape, "float32" if float_ends else dtype)
    if float_ends:
        x = layers.quantize(case.graph, x, dtype, case.quantization(dtype))

    features = []
    for _ in range(case.between(3, 7)):
        x = case.pick(*_BLOCKS)(case, x)
        features.append(x)

    outputs = [_logits(case, x)]
    if case.chance(0.5):
        outputs.append(layers.softmax(case.graph, outputs[0]))
    if case.chance(0.5):
        outputs.append(case.pick(*features))
    return [layers.dequantize(case.graph, y) for y in outputs] if float_ends else outputs
