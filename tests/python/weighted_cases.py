"""Random models of each operator with weights, in each type, with what real arithmetic gives."""

import itertools
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from modelkit import layers
from modelkit.graph import Options
from modelkit.layers import Window
from modelkit.tensors import Quantization, random_values
from numpy_oracle import ACTIVATION_RANGES
from random_case import CHANNEL_COUNTS, Case, GeneratedCase

# The types of the activations and of the weights.
TYPES = {
    "float32": ("float32", "float32"),
    "float16": ("float32", "float16"),
    "hybrid": ("float32", "int8"),
    "hybrid-int4": ("float32", "int4"),
    "int8": ("int8", "int8"),
    "int8x4": ("int8", "int4"),
    "int16x8": ("int16", "int8"),
    "int16x4": ("int16", "int4"),
    "int16": ("int16", "int16"),
}
_LARGEST = {"int4": 7, "int8": 127, "int16": 32767}
_STORED_TYPES = {"int32": 2, "int64": 4}  # The format's numbers.


class WeightedCase(GeneratedCase):
    """`plain` keeps to the forms that TFLM and LiteRT take."""

    def __init__(self, rng, label, plain=False):
        super().__init__(rng)
        self.dtype, self.weight_type = TYPES[label]
        self.plain = plain
        # Only LiteRT runs these, and of their forms only those that the converter writes.
        self.as_converted = plain and label in ("float16", "hybrid")
        self.real = {}  # Each tensor's values, as doubles.

    def _remember(self, tensor, stored):
        values = np.float64(stored)
        if tensor.quantization:
            shape = [1] * values.ndim
            shape[tensor.quantization.axis] = -1
            scales = np.float64(tensor.quantization.scales).reshape(shape)
            values = (values - tensor.quantization.zero_point) * scales
        self.real[tensor] = values
        return tensor

    def data(self, shape, constant=False):
        values = random_values(self.rng, shape, self.dtype)
        add = self.graph.constant if constant else self.feed
        return self._remember(add(values, self.input_quantization(self.dtype)), values)

    def _floats(self, values, may_compute):
        if self.weight_type == "float16":
            halves = values.astype(np.float16)
            return self._remember(
                layers.dequantize(self.graph, self.graph.constant(halves)), halves
            )
        add = self.feed if may_compute and self.chance(0.2) else self.graph.constant
        return self._remember(add(values.astype(np.float32)), values.astype(np.float32))

    def weights(self, shape, axis, terms, per_channel=None, may_compute=True, zero_point=0):
        """They keep outputs about as large as inputs."""
        if self.weight_type not in _LARGEST:
            return self._floats(self.rng.normal(0, 1 / math.sqrt(terms), shape), may_compute)
        largest = _LARGEST[self.weight_type]
        if per_channel is None:
            per_channel = self.as_converted or self.chance(0.7)
        scales = self.rng.uniform(0.4, 1.2, shape[axis] if per_channel else 1)
        scales /= largest * math.sqrt(terms / 3)
        if per_channel and self.chance(0.15):  # A dead channel, whose stored bias is huge.
            scales[0] *= 10.0 ** -self.between(2, 5)
        quantization = Quantization(tuple(scales), zero_point, axis)
        dtype = "int16" if self.weight_type == "int16" else "int8"
        lowest = -largest if self.as_converted else -largest - 1
        values = self.rng.integers(lowest, largest, shape, dtype, endpoint=True)
        if self.weight_type == "int4":
            add = self.graph.int4_constant
        elif self.dtype != "float32" and not per_channel and may_compute and self.chance(0.5):
            add = self.feed
        else:
            add = self.graph.constant
        return self._remember(add(values, quantization), values)

    def bias(self, x, weights, channels, int16_types=("int64", "int64", "int32")):
        """A list of one tensor, or of none."""
        if self.chance(0.25) and not self.as_converted:
            return []
        values = self.rng.normal(0.3, 0.5, channels)
        if self.dtype == "float32":
            return [self._floats(values, may_compute=True)]
        dtype = self.pick(*int16_types) if self.dtype == "int16" else "int32"
        scales = x.quantization.scale * np.float64(weights.quantization.scales)
        # TFLM wraps if bias and products outgrow 32 bits together, so stay short of that.
        most = {"int16": 2**15 - 1, "int32": 2**29, "int64": 2**45}[dtype]
        stored = (values / scales).clip(-most, most).astype(dtype)
        tensor = self.graph.constant(stored, Quantization(tuple(scales)))
        return [self._remember(tensor, stored)]

    def bias_type_field(self, bias):
        if self.dtype != "int16":
            return {}
        name = bias[0].dtype if bias else self.pick(None, *_STORED_TYPES)
        return {"quantizedBiasType": _STORED_TYPES.get(name, 0)}

    def add(self, name, inputs, products, options, bias=()):
        activation = options.fields.get("fusedActivationFunction", "NONE")
        values = products + sum(self.real[tensor] for tensor in bias)
        values = values.clip(*ACTIVATION_RANGES[activation])
        quantization = self.quantization(self.dtype)
        if quantization:
            limits = np.iinfo(self.dtype)
            values = np.round(values / quantization.scales[0]) + quantization.zero_point
            values = values.clip(limits.min, limits.max)
        output = self.graph.tensor(values.shape, self.dtype, quantization)
        self.graph.operator(name, [*inputs, *bias], output, options)
        self.outputs.append(output)
        self.expected.append(values.astype(self.dtype))
        return self._remember(output, self.expected[-1])

    def window_fields(self, window):
        fields = {"padding": window.padding, "fusedActivationFunction": self.activation()}
        fields["strideH"], fields["strideW"] = window.stride
        return fields


def _padding(window, axis, size):
    """How much lies in front of an image of this size."""
    reach = (window.output_size(axis, size) - 1) * window.stride[axis] + window.extent(axis)
    return max(reach - size, 0) // 2


def _taps(window, image_shape, positions):
    """For each tap, the positions that find it inside the image, and where they find it."""
    along = []
    for axis in range(2):
        size, places = image_shape[1 + axis], np.arange(positions[axis])
        starts = places * window.stride[axis] - _padding(window, axis, size)
        found = [starts + tap * window.dilation[axis] for tap in range(window.size[axis])]
        inside = [(where >= 0) & (where < size) for where in found]
        along.append([(tap, places[ok], found[tap][ok]) for tap, ok in enumerate(inside)])
    for (row, rows, image_rows), (column, columns, image_columns) in itertools.product(*along):
        yield (
            (row, column),
            (slice(None), *np.ix_(rows, columns)),
            (slice(None), *np.ix_(image_rows, image_columns)),
        )


def _convolve(x, weights, window):
    groups = x.shape[3] // weights.shape[3]
    y = np.zeros(window.output_shape(x.shape, len(weights)))
    for (row, column), outputs, inputs in _taps(window, x.shape, y.shape[1:3]):
        pixels = x[inputs].reshape(*x[inputs].shape[:3], groups, weights.shape[3])
        tap = weights[:, row, column].reshape(groups, -1, weights.shape[3])
        y[outputs] += np.einsum("bhwgi,goi->bhwgo", pixels, tap).reshape(y[outputs].shape)
    return y


def _dilated_fields(case, window):
    height, width = window.dilation
    return {**case.window_fields(window), "dilationHFactor": height, "dilationWFactor": width}


def _image(case, window, x):
    """A new input, and a window that fits it. Given an input, just the window."""
    if x is not None:
        return x, Window(window.size, case.pick((1, 1), (1, 1), (2, 2)), "SAME", window.dilation)
    return case.data(case.image_shape(window)), window


def convolution(case, x=None):
    x, window = _image(case, case.window(largest=5, dilated=True), x)
    divisors = [count for count in range(1, x.shape[3] + 1) if x.shape[3] % count == 0]
    groups = case.pick(*divisors) if case.chance(0.4) else 1
    channels = case.pick(*CHANNEL_COUNTS) if groups == 1 else groups * case.pick(1, 2, 3, 4, 9)
    shape = (channels, *window.size, x.shape[3] // groups)
    weights = case.weights(shape, 0, math.prod(shape[1:]))
    bias = case.bias(x, weights, channels)
    options = Options("Conv2DOptions", _dilated_fields(case, window) | case.bias_type_field(bias))
    products = _convolve(case.real[x], case.real[weights], window)
    return case.add("CONV_2D", [x, weights], products, options, bias)


def depthwise_convolution(case, x=None):
    multiplier = case.pick(1, 1, 1, 2, 3, 8, 12) if x is None else 1
    x, window = _image(case, case.window(largest=6, dilated=True), x)
    channels = x.shape[3] * multiplier
    weights = case.weights((1, *window.size, channels), 3, math.prod(window.size))
    bias = case.bias(x, weights, channels, ("int64",) if case.plain else ("int64", "int32"))
    fields = _dilated_fields(case, window) | {"depthMultiplier": multiplier}
    products = _convolve(case.real[x], case.real[weights].swapaxes(0, 3), window)
    options = Options("DepthwiseConv2DOptions", fields)
    return case.add("DEPTHWISE_CONV_2D", [x, weights], products, options, bias)


def transpose_convolution(case, x=None):
    window = case.window(largest=5)
    if x is None:
        batch, channels = case.pick(1, 1, 2), case.pick(*CHANNEL_COUNTS)
        x = case.data((batch, case.between(1, 6), case.between(1, 9), channels))
    else:
        window = Window(window.size, case.pick((2, 2), (2, 1), (3, 2)), window.padding)
    sizes = []
    for axis, stride in enumerate(window.stride):
        first = 1 if window.padding == "SAME" else window.size[axis]
        # Each of these sizes convolves back to the input's. Unless plain, it needn't.
        spare = (
            case.between(0, stride - 1) if case.plain or case.chance(0.8) else case.between(0, 9)
        )
        sizes.append((x.shape[1 + axis] - 1) * stride + first + spare)
    channels = case.pick(*CHANNEL_COUNTS)
    shape = (channels, *window.size, x.shape[3])
    terms = x.shape[3] * max(math.prod(window.size) // math.prod(window.stride), 1)
    weights = case.weights(shape, 0, terms)
    bias = case.bias(
        x, weights, channels, ("int64",) if case.plain else ("int64", "int32", "int16")
    )
    y = np.zeros((x.shape[0], *sizes, channels))
    for (row, column), inputs, outputs in _taps(window, y.shape, x.shape[1:3]):
        y[outputs] += case.real[x][inputs] @ case.real[weights][:, row, column].T
    inputs = [case.graph.constant(np.int32(y.shape)), weights, x]
    options = Options("TransposeConvOptions", case.window_fields(window))
    return case.add("TRANSPOSE_CONV", inputs, y, options, bias)


def _product_weights(case, shape, axis, depth, per_channel):
    """A matrix product's weights may be any int8 tensor, and so have a zero point."""
    offset = (case.dtype, case.weight_type) == ("int8", "int8") and not per_channel
    zero_point = case.pick(0, case.between(-60, 60), -128) if offset else 0
    return case.weights(shape, axis, depth, per_channel, zero_point=zero_point)


def fully_connected(case, x=None):
    keep_dims = x is None and case.chance(0.4)
    if x is None:
        depth = case.pick(*CHANNEL_COUNTS, 130, 257, 640, 1111)
        x = case.data((*case.shape(case.between(1, 3), most_elements=12), depth))
    else:
        depth = math.prod(x.shape[1:])
    channels = case.pick(*CHANNEL_COUNTS)
    only_one_scale = case.weight_type == "int16" or (case.plain and case.weight_type == "int4")
    per_channel = not only_one_scale and case.chance(0.6)
    weights = _product_weights(case, (channels, depth), 0, depth, per_channel)
    bias = case.bias(x, weights, channels, ("int64",) if depth > 2000 else ("int64", "int32"))
    rows = case.real[x] if keep_dims else case.real[x].reshape(-1, depth)
    fields = {"fusedActivationFunction": case.activation(), "keepNumDims": keep_dims}
    fields["asymmetricQuantizeInputs"] = case.as_converted
    options = Options("FullyConnectedOptions", fields | case.bias_type_field(bias))
    return case.add("FULLY_CONNECTED", [x, weights], rows @ case.real[weights].T, options, bias)


def batch_matmul(case, x=None):
    swap_left, swap_right = x is None and case.chance(0.3), case.chance(0.5)
    batches = [case.between(1, 3) for _ in range(case.between(0, 2 if case.plain else 4))]
    if case.as_converted and case.weight_type == "int8":
        batches = batches[:1]  # With two batch axes, LiteRT's hybrid results are wrong.

    def some_of(sizes):
        sizes = [1 if case.chance(0.25) else size for size in sizes]
        return sizes[case.pick(0, 0, case.between(0, len(sizes))) :]

    if x is None:
        matrix = (case.between(1, 9), case.pick(*CHANNEL_COUNTS, 600))
        shape = (*some_of(batches), *(matrix[::-1] if swap_left else matrix))
        x = case.data(shape, constant=case.chance(0.15) and bool(case.inputs))
    else:
        batches = x.shape[:-2]
    left = case.real[x].swapaxes(-1, -2) if swap_left else case.real[x]
    matrix = (left.shape[-1], case.pick(*CHANNEL_COUNTS))
    batches = [] if case.as_converted and case.weight_type == "int8" else some_of(batches)
    shape = (*batches, *(matrix[::-1] if swap_right else matrix))
    per_channel = not case.plain and case.weight_type != "int16" and case.chance(0.3)
    weights = _product_weights(case, shape, len(shape) - 1 - swap_right, matrix[0], per_channel)
    right = case.real[weights].swapaxes(-1, -2) if swap_right else case.real[weights]
    options = Options("BatchMatMulOptions", {"adjX": swap_left, "adjY": swap_right})
    return case.add("BATCH_MATMUL", [x, weights], left @ right, options)


BUILDERS = {
    "CONV_2D": convolution,
    "DEPTHWISE_CONV_2D": depthwise_convolution,
    "TRANSPOSE_CONV": transpose_convolution,
    "FULLY_CONNECTED": fully_connected,
    "BATCH_MATMUL": batch_matmul,
}


def generate(name, label, rng, count=1, plain=False):
    case = WeightedCase(rng, label, plain)
    for _ in range(count):
        BUILDERS[name](case)
    return case


def chain(label, rng):
    """One after another, so that rows stream between them. Only the last is an output."""
    case = WeightedCase(rng, label)
    x = case.data((case.pick(1, 1, 2), case.between(6, 20), case.between(3, 10), case.pick(3, 8)))
    middle = [convolution, depthwise_convolution, transpose_convolution]
    for build in (convolution, *rng.permutation(middle), case.pick(fully_connected, batch_matmul)):
        x = build(case, x)
    case.outputs, case.expected = case.outputs[-1:], case.expected[-1:]
    return case


GENERATORS: dict[tuple[str, str], Callable[[np.random.Generator], Case]] = {
    (name, label): partial(generate, name, label)
    for name in BUILDERS
    for label in TYPES
    if label != "int16" or name in ("FULLY_CONNECTED", "BATCH_MATMUL")
}
