"""What each operator refuses, by name and with the cause."""

import numpy as np
import pytest

from modelkit.graph import Graph, Options
from modelkit.tensors import QUANTIZED_TYPES, Quantization


def ints(values):
    return np.int32(values)


def _tensor(add, dtype, shape=(2, 3), *quantization):
    usual = Quantization(0.1) if dtype in QUANTIZED_TYPES else None
    return add(shape, dtype, *quantization or [usual])


# A row is an operator, its inputs, its output, its options and the cause. An array is a constant,
# and any other tensor is a type, perhaps with a shape and a quantisation.
F, Q, B = ("float32",), ("int8",), ("bool",)
OFFSET = ("int16", (2, 3), Quantization(0.1, 7))
FUSED_TANH = {"fusedActivationFunction": "TANH"}
ELEMENTWISE = [
    ("SUB", [F, Q], F, None, "the types float32 and int8"),
    ("SUB", [F, F], Q, None, "must be float32"),
    ("SUB", [F, ("float32", (2,))], F, None, "don't broadcast"),
    ("SUB", [F, F], ("float32", (3, 2)), None, "shape is stored as"),
    ("SUB", [("int8", (2, 3), None), Q], Q, None, "no quantisation scale"),
    ("DIV", [F, F], F, Options("DivOptions", FUSED_TANH), "fused activation"),
    ("MUL", [OFFSET, OFFSET], OFFSET, None, "zero point 0"),
    ("SQUARED_DIFFERENCE", [OFFSET, OFFSET], OFFSET, None, "zero point 0"),
    ("LESS", [F, F], F, None, "must be bool"),
    ("PRELU", [("float32", (3,)), F], F, None, "larger than the input"),
    ("PRELU", [Q, F], Q, None, "the types int8 and float32"),
    ("ADD_N", [F], F, None, "1 inputs"),
    ("ADD_N", [F, F, ("float32", (3,))], F, None, "input 2 differs"),
    ("ADD_N", [Q, ("int8", (2, 3), Quantization(0.2))], Q, None, "input 1 differs"),
    ("ADD_N", [("int16",)] * 2, ("int16",), None, "int16 is not supported"),
    ("ADD_N", [Q] * 256, Q, None, "the limit is 255"),
    ("SELECT_V2", [F, F, F], F, None, "condition must be bool"),
    ("SELECT_V2", [B, F, Q], F, None, "the types float32 and int8"),
    ("SELECT_V2", [("bool", (2,)), F, F], F, None, "don't broadcast"),
    ("SELECT", [("bool", (3,)), F, F], F, None, "can't choose"),
    ("RELU", [F], Q, None, "must be float32"),
    ("LEAKY_RELU", [F], F, Options("LeakyReluOptions", {"alpha": np.inf}), "finite"),
    ("LOGISTIC", [Q], Q, None, "scale 1/256 and the zero point -128"),
    ("TANH", [("int16",)], ("int16",), None, "scale 1/32768"),
    ("SOFTMAX", [("int16",)], ("int16",), Options("SoftmaxOptions"), "scale 1/32768"),
    ("SOFTMAX", [("int16",)], Q, Options("SoftmaxOptions"), "int16 to int8"),
    ("LOG_SOFTMAX", [Q], Q, None, "scale 1/16 and the zero point 127"),
    ("LOG_SOFTMAX", [("int16",)], ("int16",), None, "int16 is not supported"),
    ("L2_NORMALIZATION", [Q], Q, None, "scale 1/128"),
    ("L2_NORMALIZATION", [F], F, Options("L2NormOptions", FUSED_TANH), "fused activation"),
    ("CUMSUM", [B, ("int32", ())], B, None, "bool is not supported"),
    ("CUMSUM", [F, ("float32", ())], F, None, "axis"),
    ("QUANTIZE", [Q], F, None, "int8 to float32"),
    ("QUANTIZE", [("int32",)], Q, None, "no quantisation scale"),
    ("DEQUANTIZE", [Q], Q, None, "int8"),
    ("DEQUANTIZE", [("int8", (2, 3), Quantization((0.1, 0.2), 0, 1))], F, None, "don't fit axis"),
]

IMAGE = ("float32", (1, 4, 6, 2))
INDICES = ("int32", (2,))
RANK_8 = ("float32", (1,) * 8)
BOTH_CORNERS = Options("ResizeBilinearOptions", {"alignCorners": True, "halfPixelCenters": True})
FUSED_JOIN = Options("ConcatenationOptions", {"fusedActivationFunction": "RELU"})
LAYOUT = [
    ("TRANSPOSE", [IMAGE, ints([0, 1, 1, 3])], IMAGE, None, "each axis"),
    ("TRANSPOSE", [IMAGE, ints([0, 1, 2, 4])], IMAGE, None, "axis 4 is out of range"),
    ("TRANSPOSE", [IMAGE, ("int32", (4,))], IMAGE, None, "must be known at load"),
    ("PAD", [IMAGE, ints([0, 0, -1, 0, 0, 0, 0, 0])], IMAGE, None, "paddings -1 and 0"),
    ("PAD", [IMAGE, ints([0, 0, 2**31 - 1, 2**31 - 1, 0, 0, 0, 0])], IMAGE, None, "too large"),
    ("PAD", [IMAGE, ints([0, 0])], IMAGE, None, "two for each axis"),
    ("MIRROR_PAD", [IMAGE, ints([0, 0, 4, 0, 0, 0, 0, 0])], IMAGE, None, "paddings 4 and 0"),
    ("STRIDED_SLICE", [IMAGE, ints([0]), ints([1]), ints([0])], IMAGE, None, "stride is zero"),
    (
        "STRIDED_SLICE",
        [IMAGE, ints([0] * 5), ints([1] * 5), ints([1] * 5)],
        IMAGE,
        None,
        "more axes",
    ),
    (
        "STRIDED_SLICE",
        [IMAGE, ints([3]), ints([4]), ints([1])],
        IMAGE,
        Options("StridedSliceOptions", {"shrinkAxisMask": 1}),
        "index 3 is out of range",
    ),
    ("TILE", [IMAGE, ints([1, 2**30, 2**30, 1])], IMAGE, None, "too large"),
    ("BROADCAST_TO", [IMAGE, ints([1, 4, 5, 2])], IMAGE, None, "doesn't broadcast"),
    ("SPLIT_V", [IMAGE, ints([3]), ints(1)], IMAGE, None, "don't divide"),
    ("SQUEEZE", [IMAGE], IMAGE, Options("SqueezeOptions", {"squeezeDims": [1]}), "not of size 1"),
    (
        "SPACE_TO_DEPTH",
        [IMAGE],
        IMAGE,
        Options("SpaceToDepthOptions", {"blockSize": 3}),
        "doesn't divide",
    ),
    (
        "DEPTH_TO_SPACE",
        [IMAGE],
        IMAGE,
        Options("DepthToSpaceOptions", {"blockSize": 0}),
        "block size 0",
    ),
    ("SPACE_TO_BATCH_ND", [IMAGE, ints([0, 1]), ints([0] * 4)], IMAGE, None, "block shape"),
    ("BATCH_TO_SPACE_ND", [IMAGE, ints([1, 1]), ints([3, 3, 0, 0])], IMAGE, None, "negative"),
    ("RESIZE_BILINEAR", [IMAGE, ints([0, 4])], IMAGE, None, "can't be resized"),
    ("PADV2", [F, ints([0] * 4), F], F, None, "value must be one float32"),
    ("PAD", [F, ints([0] * 18)], F, None, "can't have 18 values"),
    ("MIRROR_PAD", [F, ints([0] * 4)], F, Options("MirrorPadOptions", {"mode": 2}), "mode 2"),
    ("TILE", [F, ints([2])], F, None, "don't suit the shape"),
    ("TILE", [("int8", (2,) * 7), ints([2] * 7)], ("int8", (4,) * 7), None, "too many axes"),
    ("FILL", [ints([1] * 9), ("float32", ())], F, None, "rank 9"),
    ("EXPAND_DIMS", [RANK_8, ints(0)], F, None, "rank would pass"),
    ("BROADCAST_ARGS", [ints([2, 3]), ints([2])], INDICES, None, "don't broadcast"),
    ("SLICE", [F, INDICES, ints([-1, 1])], F, None, "known at load"),
    ("STRIDED_SLICE", [F, ints([0]), ints([1, 1]), ints([1])], F, None, "differ in length"),
    ("CONCATENATION", [F, Q], F, None, "input 1 has the type int8"),
    ("CONCATENATION", [F, F], F, FUSED_JOIN, "fused activation"),
    ("GATHER", [F, F], F, None, "must be integers"),
    ("GATHER", [F, INDICES], F, Options("GatherOptions", {"batchDims": 1}), "batch axes"),
    ("GATHER_ND", [F, ("int32", (3,))], F, None, "can't point into"),
    ("EMBEDDING_LOOKUP", [("int32",), F], F, None, "a list of indices"),
    ("EMBEDDING_LOOKUP", [INDICES, ("int8", (2, 3), Quantization(1, 5))], F, None, "zero point 0"),
    ("SPACE_TO_BATCH_ND", [F, ints([1]), ints([0, 0])], F, None, "rank 3 or 4"),
    ("RESIZE_BILINEAR", [("int32", (1, 1, 1, 1)), ints([2, 2])], F, None, "int32 is not supported"),
    ("RESIZE_BILINEAR", [IMAGE, ints([4, 6])], IMAGE, BOTH_CORNERS, "can't both be set"),
    (
        "RESIZE_BILINEAR",
        [("int8", (1,) * 4), ints([1, 2**30])],
        ("int8", (1, 1, 2**30, 1)),
        None,
        "size [1, 1073741824] is too large",
    ),
    ("SELECT_V2", [("bool", (2**29, 1)), ("int8", (16,)), ("int8", (1,))], Q, None, "too large"),
    ("DEQUANTIZE", [("uint8", (2, 3), Quantization((0.1, 0.2)))], F, None, "only int8"),
]


def _strides(table, stride=1):
    return Options(table, {"strideH": stride, "strideW": stride})


DEEP = 2**22 + 1
WIDE = 2**24 + 1
LARGE_FILTER = ("float32", (1, 1025, 1024, 1))
FILTER = ("float32", (2, 1, 1, 2))
WEIGHTED = [
    ("FULLY_CONNECTED", [("int8", (1, DEEP))] * 2, ("int8", (1, 1)), None, "4,194,304"),
    (
        "FULLY_CONNECTED",
        [("int8", (1, 1)), ("int8", (WIDE, 1), Quantization(1, 3))],
        ("int8", (1, WIDE)),
        None,
        "16,777,216",
    ),
    (
        "DEPTHWISE_CONV_2D",
        [LARGE_FILTER] * 2,
        F,
        _strides("DepthwiseConv2DOptions"),
        "1049600 taps",
    ),
    (
        "TRANSPOSE_CONV",
        [ints([1, 4, 6, 2]), ("float32", (2, 1, 1, 3)), IMAGE],
        IMAGE,
        _strides("TransposeConvOptions"),
        "doesn't suit",
    ),
    (
        "TRANSPOSE_CONV",
        [ints([1, 4, 6, 2]), FILTER, IMAGE],
        IMAGE,
        _strides("TransposeConvOptions", 2**30 + 1),
        "stride is too large",
    ),
]

MISSING = [
    ("BIDIRECTIONAL_SEQUENCE_LSTM", [IMAGE], IMAGE, None, "convert the layer from Keras"),
    ("DENSIFY", [IMAGE], IMAGE, None, "is no sparse constant"),
    ("FlexErf", [IMAGE], IMAGE, None, "SELECT_TF_OPS"),
    ("ethos-u", [IMAGE], IMAGE, None, "NPU"),
    ("MyLayer", [IMAGE], IMAGE, None, "Options::operators"),
]


@pytest.mark.parametrize(
    "row",
    ELEMENTWISE + LAYOUT + WEIGHTED + MISSING,
    ids=lambda row: f"{row[0]}-{row[-1]}".replace(" ", "_"),
)
def test_refusal(tarn, row):
    name, inputs, output, options, cause = row
    graph = Graph()
    operands = [
        _tensor(graph.input, *x) if isinstance(x, tuple) else graph.constant(x) for x in inputs
    ]
    result = graph.operator(name, operands, _tensor(graph.tensor, *output), options)
    message = tarn.refusal(tarn.write("m.tflite", graph.serialize(result)))
    assert f"({name})" in message or f"(CUSTOM '{name}')" in message
    assert cause in message
