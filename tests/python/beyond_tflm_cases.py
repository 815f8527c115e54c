"""Random cases of the operators and forms that TFLM lacks, with what should come of them.

A builder sets `expected`, or leaves that to LiteRT's reference kernels.
"""

import math
from functools import partial

import numpy as np

import window_oracle
from modelkit import layers
from modelkit.graph import Graph, Options
from modelkit.tensors import Quantization, random_values
from random_case import BuiltCase, Case

QUANTIZED = ("int8", "uint8", "int16")


class BeyondTflmCase(BuiltCase):
    steps = 0  # By which integers may differ.

    def integers(self, *values, shape=None):
        return self.graph.constant(
            np.int32(values).reshape(len(values) if shape is None else shape)
        )

    def apply(self, name, inputs, shape, dtype, quantization=None, options=None):
        output = self.graph.tensor(shape, dtype, quantization)
        return self.graph.operator(name, inputs, output, options)


# ---- Pools and reductions. ----


def window_geometry(case):
    """A shape, and a window, stride, dilation and padding for each axis."""
    rank = case.between(1, 5)
    count = case.between(1, min(rank, 3))
    first = case.between(0, rank - count)
    sliding = (
        set(range(first, first + count)) if count == 3 else set(case.rng.permutation(rank)[:count])
    )
    is_plain = case.chance(0.4)
    axes = []
    for axis in range(rank):
        if axis not in sliding:
            axes.append((case.pick(1, 2, 3, 9), 1, 1, 1, (0, 0)))
            continue
        window, dilation = (
            case.between(1, 7 if is_plain else 3),
            1 if is_plain else case.between(1, 3),
        )
        span = (window - 1) * dilation + 1
        pads = tuple(case.between(0 if is_plain else -1, span - 1) for _ in range(2))
        size = max(span - sum(pads), 2) + case.between(0, 9)
        axes.append((size, window, case.between(1, 3), dilation, pads))
    return [list(each) for each in zip(*axes, strict=True)]


def reduce_window(case, name, dtype):
    shape, *geometry = window_geometry(case)
    kind = case.pick("max", "min", "sum")
    values = random_values(case.rng, shape, dtype)
    if dtype == "int32":
        values = values % 1000
    x = case.feed(values, Quantization(0.5) if dtype in QUANTIZED else None)
    result = window_oracle.reduce_window(kind, values, *geometry)
    ends = (-np.inf, np.inf) if dtype == "float32" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    initial = 0 if kind == "sum" else ends[kind == "min"] if case.chance(0.7) else 1
    if kind != "sum":
        result = (np.maximum if kind == "max" else np.minimum)(result, np.array(initial, dtype))
    case.expected = [result]

    body = Graph()
    pair = [body.input((), dtype) for _ in range(2)]
    combined = body.operator(
        {"max": "MAXIMUM", "min": "MINIMUM", "sum": "ADD"}[kind], pair, body.tensor((), dtype)
    )
    fields = dict(
        zip(("windowDimensions", "windowStrides", "windowDilations"), geometry, strict=False)
    )
    fields |= {
        "padding": np.ravel(geometry[3]).tolist(),
        "bodySubgraphIndex": body.giving(combined),
    }
    inputs = [x, case.graph.constant(np.array(initial, dtype), x.quantization)]
    return case.apply(
        name,
        inputs,
        result.shape,
        dtype,
        x.quantization,
        Options("StablehloReduceWindowOptions", fields),
    )


def _padding_for(padding, shape, window, stride):
    axes = zip(shape, window, stride, strict=True)
    return [window_oracle.same_padding(*axis) if padding == "SAME" else (0, 0) for axis in axes]


def pool_3d(case, name, dtype):
    window, stride = ([1, *(case.between(1, 3) for _ in range(3)), 1] for _ in range(2))
    padding = case.pick("SAME", "VALID")
    shape = [
        case.pick(1, 2),
        *(size + case.between(0, 5) for size in window[1:4]),
        case.pick(1, 3, 16),
    ]
    x = case.random_input(shape, dtype)
    pads = _padding_for(padding, shape, window, stride)
    kind = "max" if name == "MaxPool3D" else "mean"
    case.expected = [
        window_oracle.reduce_window(kind, case.inputs[0], window, stride, [1] * 5, pads)
    ]
    fields = {"data_format": "NDHWC", "ksize": window, "strides": stride, "padding": padding}
    return case.apply(
        name, [x], case.expected[0].shape, dtype, x.quantization, Options("custom", fields)
    )


def _mediapipe_pool(padding, window, stride):
    fields = (1 if padding == "SAME" else 2, *stride[::-1], *window[::-1], 0, -1, -1)
    return Options("struct", dict(enumerate(fields)))


def pool_with_indices(case, name, dtype):
    w = case.window(4)
    x = case.random_input(case.image_shape(w), dtype)
    window, stride = [1, *w.size, 1], [1, *w.stride, 1]
    pads = _padding_for(w.padding, x.shape, window, stride)
    taps = window_oracle.taps_of(case.inputs[0], window, stride, [1] * 4, pads)
    case.expected = [
        np.nanmax(taps, axis=0).astype(dtype),
        np.nanargmax(taps, axis=0).astype("float32") + np.float32(0.1),
    ]
    shape = taps.shape[1:]
    outputs = [case.graph.tensor(shape, dtype, x.quantization), case.graph.tensor(shape, "float32")]
    case.graph.operator_with_outputs(
        name, [x], outputs, _mediapipe_pool(w.padding, w.size, w.stride)
    )
    return outputs


def unpool(case, name, dtype):
    window = case.between(1, 3), case.between(1, 3)
    stride = window if case.chance(0.6) else (case.between(1, 4), case.between(1, 4))
    batches, height, width, channels = shape = (
        case.pick(1, 2),
        *case.shape(2, 60),
        case.pick(1, 5),
    )
    x = case.random_input(shape, dtype)
    positions = case.rng.integers(math.prod(window), size=shape)
    indices = case.feed(positions.astype("float32") + np.float32(0.1))
    sizes = height * window[0], width * window[1]
    result = np.full(
        (batches, *sizes, channels), x.quantization.zero_point if x.quantization else 0, dtype
    )
    pads = [max((shape[i + 1] - 1) * stride[i] + window[i] - sizes[i], 0) // 2 for i in (0, 1)]
    for index in np.ndindex(shape):
        tap = divmod(positions[index], window[1])
        place = [index[i + 1] * stride[i] - pads[i] + tap[i] for i in (0, 1)]
        if all(0 <= place[i] < sizes[i] for i in (0, 1)):
            result[index[0], *place, index[3]] = case.inputs[0][index]
    case.expected = [result]
    return case.apply(
        name,
        [x, indices],
        result.shape,
        dtype,
        x.quantization,
        _mediapipe_pool("VALID", window, stride),
    )


def top_k(case, name, dtype):
    shape = (*case.shape(case.between(0, 2), 12), case.pick(1, 7, 40, 130, 1001))
    values = random_values(case.rng, shape, dtype)
    if case.chance(0.4):  # For ties.
        values = case.rng.choice(values.ravel()[:5], shape)
    k = min(case.pick(1, 2, 5, 40), shape[-1])
    x = case.feed(values, case.quantization(dtype))
    order = np.argsort(-values.astype("longdouble"), axis=-1, kind="stable")[..., :k]
    index_type = case.pick("int32", "int32", "int16")
    case.expected = [np.take_along_axis(values, order, -1), order.astype(index_type)]
    outputs = [
        case.graph.tensor(order.shape, dtype, x.quantization),
        case.graph.tensor(order.shape, index_type),
    ]
    case.graph.operator_with_outputs(name, [x, case.integers(k, shape=())], outputs)
    return outputs


def segments(case, name, dtype):
    rows, count = case.between(1, 20), case.between(1, 6)
    shape = (rows, *case.shape(case.between(0, 2), 40))
    x = case.feed((case.rng.uniform(-3, 3, shape)).astype(dtype))
    ids = case.rng.integers(0 if name == "SEGMENT_SUM" else -1, count, rows).astype("int32")
    if name == "SEGMENT_SUM":
        # LiteRT wants them to start from 0 and have no gaps.
        ids = np.unique(np.sort(ids), return_inverse=True)[1].astype("int32")
        count = ids[-1] + 1
    inputs = [x, case.feed(ids) if case.chance(0.5) else case.graph.constant(ids)]
    if name != "SEGMENT_SUM":
        inputs.append(
            case.feed(np.int32([count])) if case.chance(0.3) else case.integers(count, shape=())
        )
    return case.apply(name, inputs, (count, *shape[1:]), dtype)


# ---- Elementwise operators, and those that make tensors. ----


def power(case, name, dtype):
    shape = case.shape(case.between(1, 4), 500)
    if dtype == "int32":
        bases, exponents = case.rng.integers(-6, 7, shape), case.rng.integers(0, 11, shape[-1:])
    elif case.chance(0.5):
        bases, exponents = (
            case.rng.uniform(0.1, 4, shape),
            np.array(case.pick(0.5, 1 / 3, 2, 3, -1.5)),
        )
    else:
        bases, exponents = (
            case.rng.uniform(0.8, 1.2, shape) * case.rng.choice([-1, 1], shape),
            case.rng.integers(-20, 21, shape),
        )
    inputs = [case.feed(bases.astype(dtype)), case.graph.constant(exponents.astype(dtype))]
    return case.apply(name, inputs, shape, dtype)


def sign_or_clamp(case, name, dtype):
    x = case.random_input(case.shape(3, 900), dtype)
    quantization = case.quantization(dtype, -1, 1)
    real = case.inputs[0].astype("float64")
    if quantization:
        real = (real - x.quantization.zero_point) * x.quantization.scale
    result = np.sign(real) if name == "SIGN" else np.clip(real, 0, 1)
    if quantization:
        result = np.round(result / quantization.scale) + quantization.zero_point
        result, case.steps = np.clip(result, np.iinfo(dtype).min, np.iinfo(dtype).max), 1
    case.expected = [result.astype(dtype)]
    return case.apply(name, [x], x.shape, dtype, quantization)


def arange(case, name, dtype):
    step = case.pick(1, 3, -2) * (0.25 if dtype == "float32" else 1)
    start = case.between(-9, 9)
    limit = start + step * case.between(1, 90) - case.pick(0, np.sign(step) * (abs(step) > 1))
    values = np.arange(start, limit, step).astype(dtype)
    ends = [case.graph.constant(np.array(value, dtype)) for value in (start, limit, step)]
    x = case.feed(case.rng.integers(0, 9, values.shape).astype(dtype))
    case.expected = [values + case.inputs[0]]
    return layers.binary(case.graph, "ADD", x, case.apply(name, ends, values.shape, dtype))


def one_hot(case, name, dtype):
    shape, depth = case.shape(case.between(1, 3), 60), case.between(1, 9)
    axis = case.between(-1, len(shape))
    classes = case.feed(case.rng.integers(-1, depth + 1, shape).astype(case.pick("int32", "int64")))
    on, off = (np.array(value, dtype) for value in (1, 0 if dtype == "bool" else 7))
    case.expected = [
        np.moveaxis(np.where(case.inputs[0][..., None] == np.arange(depth), on, off), -1, axis)
    ]
    inputs = [classes, case.integers(depth, shape=()), *map(case.graph.constant, (on, off))]
    return case.apply(
        name, inputs, case.expected[0].shape, dtype, None, Options("OneHotOptions", {"axis": axis})
    )


def spectrum(case, name, _):
    lengths = case.pick(1, 1, 2, 8, 12), case.pick(2, 16, 30, 64)
    x = case.random_input(
        (case.pick(1, 3), *(max(n + case.between(-3, 3), 1) for n in lengths)), "float32"
    )
    exact = np.fft.rfft2(case.inputs[0].astype("float64"), lengths)
    bins = case.apply("RFFT2D", [x, case.integers(*lengths)], exact.shape, "complex64")
    bins = layers.reshape(case.graph, bins, (-1, exact.shape[-1]))
    part = case.pick("REAL", "IMAG") if name == "RFFT2D" else name
    take = {"REAL": np.real, "IMAG": np.imag, "COMPLEX_ABS": np.abs}[part]
    # The magnitudes give the tolerance a scale where a part is all zeros.
    parts = [case.apply(each, [bins], bins.shape, "float32") for each in (part, "COMPLEX_ABS")]
    case.expected = [(take(exact) + np.abs(exact)).reshape(bins.shape).astype("float32")]
    return layers.binary(case.graph, "ADD", *parts)


def composite(case, name, dtype):
    x, y = (case.random_input((3, 5), dtype) for _ in range(2))
    inner = Graph()
    a, b = (inner.input((3, 5), dtype) for _ in range(2))
    body = inner.giving(layers.binary(inner, "MUL", a, b), a)
    outputs = [case.graph.tensor((3, 5), dtype) for _ in range(2)]
    options = Options(
        "StableHLOCompositeOptions", {"name": "product", "decompositionSubgraphIndex": body}
    )
    case.graph.operator_with_outputs(name, [x, y], outputs, options)
    case.expected = [case.inputs[0] * case.inputs[1] + case.inputs[0]]
    return layers.binary(case.graph, "ADD", *outputs)


# ---- Operators with weights. ----


def convolution_3d(case, name, dtype):
    sizes, strides, dilations = ([case.between(1, most) for _ in range(3)] for most in (3, 2, 2))
    padding, inputs, channels = case.pick("SAME", "VALID"), case.pick(1, 3, 8), case.pick(1, 5, 17)
    spans = [(size - 1) * gap + 1 for size, gap in zip(sizes, dilations, strict=True)]
    shape = (case.pick(1, 2), *(span + case.between(0, 4) for span in spans), inputs)
    fields = {"padding": padding, "fusedActivationFunction": case.pick("NONE", "RELU")}
    for letter, stride, gap in zip("DHW", strides, dilations, strict=True):
        fields |= {f"stride{letter}": stride, f"dilation{letter}Factor": gap}
    axes = zip(shape[1:4], spans, strides, strict=True)
    outputs = [(size - (1 if padding == "SAME" else span)) // step + 1 for size, span, step in axes]
    operands = [
        case.random_input(shape, dtype),
        case.random_constant((*sizes, inputs, channels), dtype),
        case.random_constant((channels,), dtype),
    ]
    return case.apply(
        name,
        operands,
        (shape[0], *outputs, channels),
        dtype,
        None,
        Options("Conv3DOptions", fields),
    )


def transposed_with_bias(case, name, dtype):
    size, stride = case.between(2, 4), case.between(1, 2)
    batches, height, width, inputs = shape = (
        case.pick(1, 2),
        case.between(1, 6),
        case.between(1, 6),
        5,
    )
    x = case.random_input(shape, dtype)
    weights, bias = (
        random_values(case.rng, each, dtype) for each in ((3, size, size, inputs), (3,))
    )
    whole = np.zeros((batches, (height - 1) * stride + size, (width - 1) * stride + size, 3))
    for y, column in np.ndindex(size, size):
        whole[:, y::stride, column::stride][:, :height, :width] += (
            case.inputs[0] @ weights[:, y, column].T
        )
    rule = case.pick("VALID", "times the stride", "MediaPipe's")
    for axis in (1, 2) if rule != "VALID" else ():
        cut = size - stride if rule == "times the stride" else size - 1 - (shape[axis] - 1) % stride
        whole = whole.take(np.arange(whole.shape[axis] - cut) + cut // 2, axis)
    case.expected = [(whole + bias).astype(dtype)]
    options = Options(
        "struct", {"padding": 2 if rule == "VALID" else 1, "across": stride, "down": stride}
    )
    return case.apply(
        name, [x, *map(case.graph.constant, (weights, bias))], whole.shape, dtype, None, options
    )


def densify(case, name, dtype):
    block = case.pick((), (4,), (2, 4))
    shape = (case.pick(2, 6), 4 * case.between(1, 5))
    weights = (case.rng.integers(1, 9, shape) * (case.rng.random(shape) < 0.2)).astype(dtype)
    quantization = Quantization(0.5) if dtype == "int8" else None
    sparse = case.graph.sparse_constant(weights, (case.chance(0.5), True), block, quantization)
    dense = case.apply(name, [sparse], shape, dtype, quantization)
    if dtype != "float32":
        dense = layers.dequantize(case.graph, dense)
    x = case.random_input((3, shape[1]), "float32")
    case.expected = [case.inputs[0] @ weights.T.astype("float32") * (0.5 if quantization else 1)]
    return layers.fully_connected(case.graph, x, (dense, None))


# ---- Networks that are uint8 throughout. ----


def uint8_layer(case, name, x):
    """Its weights' zero point may be anywhere."""
    window, channels = case.window(4, dilated=True), case.pick(1, 5, 18)
    window = layers.Window(window.size, window.stride, "SAME", window.dilation)
    if name == "DEPTHWISE_CONV_2D":
        channels = x.shape[3] * case.pick(1, 1, 2)
        shape = (1, *window.size, channels)
    else:
        shape = (
            (channels, x.shape[3])
            if name == "FULLY_CONNECTED"
            else (channels, *window.size, x.shape[3])
        )
    zero_point = case.pick(0, 255, 128, case.between(90, 160), case.between(90, 160))
    scale = 1 / (120 * math.sqrt(math.prod(shape) / channels))
    weights = case.graph.constant(
        random_values(case.rng, shape, "uint8"), Quantization(scale, zero_point)
    )
    bias = case.graph.constant(
        case.rng.integers(-900, 900, channels, "int32"), Quantization(scale * x.quantization.scale)
    )
    output = case.quantization("uint8"), case.activation()
    if name == "FULLY_CONNECTED":
        return layers.fully_connected(case.graph, x, (weights, bias), *output)
    return layers.convolution(case.graph, name, x, (weights, bias), window, *output)


def uint8_operator(case, name, dtype):
    x = case.random_input(
        (case.pick(1, 2), case.between(1, 9), case.between(1, 12), case.pick(1, 3, 16, 33)), dtype
    )
    # LiteRT rounds a dense layer's sums once, where its convolutions and TFLM round twice.
    case.steps = 0 if "CONV" in name else 1
    if name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"):
        return uint8_layer(case, name, x)
    if name in ("ADD", "SUB", "MUL"):
        other = case.pick(case.random_input, case.random_constant)(
            x.shape[case.pick(0, 3) :], dtype
        )
        options = Options(f"{name.title()}Options", {"fusedActivationFunction": case.activation()})
        return case.apply(
            name, [x, other], x.shape, dtype, case.quantization(dtype, -9, 9), options
        )
    if name in ("DIV", "PRELU"):
        values = case.rng.integers(40, 256, x.shape[3:], "uint8")
        other = case.graph.constant(values, Quantization(2**-8, 7))
        output = case.quantization(dtype, -9, 9)
        options = Options("DivOptions", {}) if name == "DIV" else None
        if name == "DIV":
            # LiteRT's quotient of a tiny dividend can be far off.
            real = (case.inputs[0] - float(x.quantization.zero_point)) * x.quantization.scale
            steps = real / ((values - 7.0) / 256) / output.scale + output.zero_point
            case.expected = [np.clip(np.rint(steps), 0, 255).astype(dtype)]
        return case.apply(name, [x, other], x.shape, dtype, output, options)
    fixed = {
        "L2_NORMALIZATION": Quantization(2**-7, 128),
        "SOFTMAX": Quantization(2**-8),
        "LOGISTIC": Quantization(2**-8),
        "TANH": Quantization(2**-7, 128),
    }
    options = {
        "L2_NORMALIZATION": Options("L2NormOptions", {}),
        "LEAKY_RELU": Options("LeakyReluOptions", {"alpha": 0.2}),
        "SOFTMAX": Options("SoftmaxOptions", {"beta": 1.0}),
    }.get(name)
    return case.apply(name, [x], x.shape, dtype, fixed.get(name, case.quantization(dtype)), options)


def free_picture_model():
    """A model whose input is [2, 9, 7, 3] only if the caller says so, with inputs and outputs."""
    case = Case("free picture", 0)
    graph = case.graph
    x = graph.open_tensor((1, 9, 7, 3), "float32", (0, 1, 2))
    graph.inputs.append(x)
    fields = {"padding": "VALID", "strideH": 1, "strideW": 1, "filterHeight": 3, "filterWidth": 3}
    # As a quantiser leaves it, with no signature.
    y = graph.operator(
        "MAX_POOL_2D", [x], graph.tensor((1, 1, 1, 3), "float32"), Options("Pool2DOptions", fields)
    )
    values = case.rng.normal(size=(2, 9, 7, 3)).astype("float32")
    windows = np.lib.stride_tricks.sliding_window_view(values, (3, 3), (1, 2))
    return graph.serialize(y), [values], [windows.max(axis=(4, 5))]


_FLOAT = ("float32",)
_SEGMENTS = ("SEGMENT_SUM", *(f"UNSORTED_SEGMENT_{kind}" for kind in ("SUM", "MAX", "MIN", "PROD")))
_UINT8 = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "ADD", "SUB", "MUL", "DIV", "PRELU")
_UINT8 += ("SOFTMAX", "L2_NORMALIZATION", "LOGISTIC", "TANH", "HARD_SWISH")
_UINT8 += ("RELU", "RELU6", "RELU_N1_TO_1", "LEAKY_RELU")
_BUILDERS = (
    (reduce_window, ("STABLEHLO_REDUCE_WINDOW",), (*_FLOAT, *QUANTIZED, "int32")),
    (pool_3d, ("AvgPool3D", "MaxPool3D"), (*_FLOAT, *QUANTIZED)),
    (pool_with_indices, ("MaxPoolingWithArgmax2D",), (*_FLOAT, *QUANTIZED)),
    (unpool, ("MaxUnpooling2D",), (*_FLOAT, *QUANTIZED)),
    (top_k, ("TOPK_V2",), (*_FLOAT, *QUANTIZED, "int32", "int64")),
    (segments, _SEGMENTS, (*_FLOAT, "int32")),
    (power, ("POW",), (*_FLOAT, "int32")),
    (sign_or_clamp, ("SIGN",), (*_FLOAT, *QUANTIZED, "int32")),
    (sign_or_clamp, ("RELU_0_TO_1",), (*_FLOAT, *QUANTIZED)),
    (arange, ("RANGE",), (*_FLOAT, "int32", "int64")),
    (one_hot, ("ONE_HOT",), (*_FLOAT, "int8", "int32", "int64", "bool")),
    (spectrum, ("RFFT2D", "COMPLEX_ABS", "REAL", "IMAG"), _FLOAT),
    (composite, ("STABLEHLO_COMPOSITE",), _FLOAT),
    (convolution_3d, ("CONV_3D",), _FLOAT),
    (transposed_with_bias, ("Convolution2DTransposeBias",), _FLOAT),
    (densify, ("DENSIFY",), (*_FLOAT, "int8", "float16")),
    (uint8_operator, _UINT8, ("uint8",)),
)
GENERATORS = {
    (name, dtype): partial(BeyondTflmCase, build, (name, dtype))
    for build, names, dtypes in _BUILDERS
    for name in names
    for dtype in dtypes
}
