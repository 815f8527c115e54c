"""The operators with weights, in every type, against TFLM, LiteRT and real arithmetic."""

import numpy as np
import pytest

from comparison import assert_same, assert_tarn_gives
from modelkit import layers, litert, tflm
from modelkit.graph import Graph, Options
from modelkit.tensors import Quantization
from random_case import SEEDS, rng_for
from weighted_cases import BUILDERS, GENERATORS, TYPES, WeightedCase, chain, generate

# Starting the engines costs more than running them, so one model holds many operators.
DRAWS = SEEDS

IN_TFLM = [
    *((name, label) for name in BUILDERS for label in ("float32", "int8")),
    *((name, "int16x8") for name in BUILDERS if name != "BATCH_MATMUL"),
    *((name, "int8x4") for name in ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")),
    ("BATCH_MATMUL", "int16"),
]
ONLY_IN_LITERT = [(name, label) for name in BUILDERS for label in ("float16", "hybrid")]


def steps_for(case):
    """int16 has a multiplier of only 15 bits, which may cost a second step."""
    return 2 if case.dtype == "int16" else 1


@pytest.mark.parametrize(("name", "label"), GENERATORS)
def test_is_close_to_real_arithmetic(tarn, name, label):
    case = generate(name, label, rng_for(name, label), DRAWS)
    assert_tarn_gives(tarn, case.model(), case.inputs, case.expected, steps=steps_for(case))
    if case.dtype != "float32":  # A saturated output would be the same however wrong the sums.
        limits = np.iinfo(case.dtype)
        assert np.mean([np.isin(y, (limits.min, limits.max)).mean() for y in case.expected]) < 0.3


@pytest.mark.parametrize(("name", "label"), IN_TFLM)
def test_matches_tflm(tarn, name, label):
    for first in range(0, DRAWS, 12):  # TFLM's arena holds no more.
        case = generate(name, label, rng_for(name, label, first), 12, plain=True)
        assert_tarn_gives(tarn, case.model(), case.inputs, tflm.run(case.model(), case.inputs))


@pytest.mark.parametrize(("name", "label"), ONLY_IN_LITERT)
def test_matches_litert(tarn, name, label):
    case = generate(name, label, rng_for(name, label, "plain"), DRAWS, plain=True)
    theirs = litert.run(case.model(), case.inputs)
    ours = tarn.outputs(*tarn.write_case(case.model(), case.inputs), count=len(theirs))
    for index, (actual, expected) in enumerate(zip(ours, theirs, strict=True)):
        # LiteRT rounds a hybrid layer's inputs to 8 bits.
        allowed = 0.08 if label == "hybrid" else 1e-4
        np.testing.assert_allclose(actual, expected, rtol=0, atol=allowed, err_msg=str(index))


@pytest.mark.parametrize("label", [label for label in TYPES if label != "int16"])
def test_chains_agree_in_every_schedule(tarn, label):
    for draw in range(max(DRAWS // 4, 1)):
        case = chain(label, rng_for(label, draw))
        model, inputs = case.model(), case.inputs
        layer_by_layer = tarn.outputs(*tarn.write_case(model, inputs), "--backend", "portable")
        assert_tarn_gives(tarn, model, inputs, layer_by_layer)
        # Each layer's rounding is carried on to the next.
        steps = {"float32": 0, "int8": 4, "int16": 8}[case.dtype]
        assert_same(layer_by_layer[0], case.expected[0], steps=steps)


def dense(case, x, weights, bias=()):
    products = case.real[x] @ case.real[weights].T
    return case.add(
        "FULLY_CONNECTED", [x, weights], products, Options("FullyConnectedOptions"), bias
    )


@pytest.mark.parametrize("depth", [511, 512, 3000])
@pytest.mark.parametrize("bias_type", ["int32", "int64"])
def test_int16_sums_never_wrap(tarn, depth, bias_type):
    """The largest products. With an int32 bias TFLM wraps, so real arithmetic is the truth."""
    case = WeightedCase(rng_for(depth), "int16x8")
    x = case.feed(np.full((3, depth), -32768, "int16"), Quantization(1.0))
    weights = case.graph.constant(np.full((5, depth), -128, "int8"), Quantization(1.0))
    biases = np.array([0, 2**22 - 1, 2**22, 2**31 - 1, -(2**31)])
    for values in (biases, biases.clip(0, 2**22 - 1)):
        bias = case.graph.constant(values.astype(bias_type), Quantization(1.0))
        y = case.graph.tensor((3, 5), "int16", Quantization(2.0**20))
        case.outputs.append(case.graph.operator("FULLY_CONNECTED", [x, weights, bias], y))
        case.expected.append(np.tile(np.round(4 * depth + values / 2**20), (3, 1)).astype("int16"))
    assert_tarn_gives(tarn, case.model(), case.inputs, case.expected)


@pytest.mark.parametrize("label", ["float16", "hybrid", "int8x4"])
@pytest.mark.parametrize(
    "options", [(), ("--plan", "memory"), ("--target", "cortex-m4")], ids=" ".join
)
def test_packed_weights_are_never_held_whole(tarn, label, options):
    case = WeightedCase(rng_for(label), label)
    dense(case, case.data((1, 512)), case.weights((512, 512), 0, 512))
    tarn.write_case(case.model(), case.inputs)
    report = tarn.report("inspect", "m.tflite", *options)
    assert report["arena_bytes"] < 512 * 512 // 8


def test_int16_results_with_a_huge_multiplier_saturate(tarn):
    graph = Graph()
    x = graph.input((5, 1), "int16", Quantization(1.0))
    weights = graph.constant(np.int8([[1]]), Quantization(1.0))
    y = layers.fully_connected(graph, x, (weights,), Quantization(2.0**-17))
    inputs = [np.int16([[-32768], [-1], [0], [1], [32767]])]
    expected = np.int16([[-32768], [-32768], [0], [32767], [32767]])
    assert_tarn_gives(tarn, graph.serialize(y), inputs, [expected])


def test_int16_depthwise_with_a_multiplier_above_1(tarn):
    rng = rng_for("above 1")
    graph = Graph()
    x = graph.input((1, 3, 3, 19), "int16", Quantization(1.0))
    weights = graph.constant(rng.integers(-9, 10, (1, 2, 2, 19), np.int8), Quantization(1.0))
    bias = graph.constant(rng.integers(-99, 99, 19, np.int64))
    window = layers.Window((2, 2))
    model = graph.serialize(
        layers.convolution(
            graph, "DEPTHWISE_CONV_2D", x, (weights, bias), window, Quantization(0.3)
        )
    )
    inputs = [rng.integers(-900, 900, x.shape, np.int16)]
    assert_tarn_gives(tarn, model, inputs, tflm.run(model, inputs))


def test_both_matrices_may_be_one_tensor(tarn):
    case = WeightedCase(rng_for("gram"), "int8")
    x = case.data((2, 5, 2))
    case.add(
        "BATCH_MATMUL",
        [x, x],
        case.real[x] @ case.real[x].swapaxes(1, 2),
        Options("BatchMatMulOptions", {"adjY": True}),
    )
    assert_tarn_gives(tarn, case.model(), case.inputs, tflm.run(case.model(), case.inputs))


def uneven_groups(case):
    inputs = [case.data((1, 3, 3, 4)), case.weights((3, 1, 1, 2), 0, 2)]
    case.add(
        "CONV_2D",
        inputs,
        np.zeros((1, 3, 3, 3)),
        Options("Conv2DOptions", {"strideH": 1, "strideW": 1}),
    )


def transposed(case, shape=(1, 4, 4, 3), stride=2, fed=False):
    shape_tensor = (case.feed if fed else case.graph.constant)(np.int32(shape))
    inputs = [shape_tensor, case.weights((3, 2, 2, 4), 0, 4), case.data((1, 2, 2, 4))]
    options = Options("TransposeConvOptions", {"strideH": stride, "strideW": stride})
    case.add("TRANSPOSE_CONV", inputs, np.zeros((1, 4, 4, 3)), options)


def product(case, left, right):
    inputs = [case.data(left), case.data(right)]
    case.add("BATCH_MATMUL", inputs, np.zeros((2, 2, 2)), Options("BatchMatMulOptions"))


def odd_dense(case, x=None, weights=None, bias=None):
    x = x(case) if x else case.data((1, 4))
    weights = weights(case) if weights else case.weights((2, 4), 0, 4)
    inputs = [x, weights, *([bias(case)] if bias else [])]
    case.add("FULLY_CONNECTED", inputs, np.zeros((1, 2)), Options("FullyConnectedOptions"))


def fed(shape, dtype, zero_point=0):
    return lambda case: case.feed(np.zeros(shape, dtype), Quantization(1.0, zero_point))


@pytest.mark.parametrize(
    ("label", "build", "words"),
    [
        ("int8", uneven_groups, "whole groups"),
        ("int8", lambda c: transposed(c, shape=(1, 4, 4, 5)), "must be [1, height, width, 3]"),
        ("int8", lambda c: transposed(c, stride=0), "stride must be at least 1"),
        ("int8", lambda c: transposed(c, (1, 5, 4, 3), fed=True), "fed shape contradicts"),
        ("int8", lambda c: product(c, (2, 2, 3), (2, 4, 2)), "can't be multiplied"),
        ("int8", lambda c: product(c, (3,), (3, 2)), "can't be multiplied"),
        ("int8", lambda c: product(c, (2, 2, 3), (3, 3, 2)), "don't broadcast"),
        ("int16x8", lambda c: odd_dense(c, bias=fed(2, "int32")), "must be int64 or a constant"),
        ("hybrid", lambda c: odd_dense(c, weights=fed((2, 4), "int8")), "must be a constant"),
        ("int16x8", lambda c: odd_dense(c, x=fed((1, 4), "int16", 5)), "zero point 0"),
        ("int16x8", lambda c: odd_dense(c, weights=fed((2, 4), "int8", 5)), "zero point 0"),
        ("int8", lambda c: odd_dense(c, weights=fed((2, 4), "int16")), "int8 input with int16"),
    ],
)
def test_refusals_name_the_cause(tarn, label, build, words):
    case = WeightedCase(rng_for(label), label)
    build(case)
    assert words in tarn.refusal(*tarn.write_case(case.model(), case.inputs))
