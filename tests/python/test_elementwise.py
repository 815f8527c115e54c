"""Each elementwise operator, in each type, against TFLM or else LiteRT and real arithmetic."""

import math

import numpy as np
import pytest

import elementwise_cases as cases
import elementwise_oracle as oracle
from comparison import assert_same, assert_tarn_gives
from elementwise_cases import BUILDERS, IN_TFLM, ElementwiseCase
from modelkit import layers, litert, tflm
from modelkit.graph import Options
from modelkit.layers import Window
from modelkit.tensors import QUANTIZED_TYPES, Quantization, random_values
from random_case import SEEDS, rng_for

# Starting the engines costs more than running them, so one model holds many operators.
DRAWS = SEEDS

EXACT_IN_FLOATS = {"QUANTIZE", "DEQUANTIZE", "CAST", "SELECT", "SELECT_V2", "MAXIMUM", "MINIMUM"}
EXACT_IN_FLOATS |= {"ADD", "SUB", "MUL", "DIV", "FLOOR_DIV", "FLOOR", "CEIL", "ROUND", "HARD_SWISH"}

# LiteRT lacks these too, or is further than a step from real arithmetic.
NOT_IN_LITERT = {
    *((name, "int16") for name in ("GELU", "EXP", "LOG", "RSQRT", "ELU", "HARD_SWISH")),
    *((name, "int16") for name in ("PRELU", "RELU_N1_TO_1", "DIV")),
    *((name, "int64") for name in ("SQUARED_DIFFERENCE", "DIV", "FLOOR_DIV", "ADD_N", "ABS")),
    *((name, dtype) for name in cases.COMPARISONS for dtype in ("uint8", "int16")),
    ("QUANTIZE", "int16 to uint8"),
}


def keys(builders=BUILDERS):
    return pytest.mark.parametrize("key", builders, ids=lambda key: "-".join(key).replace(" ", "_"))


def new_case(*words):
    return ElementwiseCase(rng_for(*words))


def draw(key, count=DRAWS, **options):
    case = new_case(*key, *options)
    for _ in range(count):
        BUILDERS[key](case, *key, **options)
    return case


def steps_allowed(case):
    return 1 if case.outputs[0].quantization else 0


def check(tarn, key, case):
    model = case.model()
    tolerance = 0 if key[0] in EXACT_IN_FLOATS else 1e-5
    if key in IN_TFLM:
        expected = tflm.run(model, case.inputs)
        expected = [y.reshape(real.shape) for y, real in zip(expected, case.expected, strict=True)]
        assert_tarn_gives(tarn, model, case.inputs, expected, float_tolerance=tolerance)
        return
    steps = steps_allowed(case)
    assert_tarn_gives(tarn, model, case.inputs, case.expected, steps=steps)
    if key not in NOT_IN_LITERT:
        for theirs, real in zip(litert.run(model, case.inputs), case.expected, strict=True):
            assert_same(theirs, real, "LiteRT against real arithmetic", steps)


@keys()
def test_matches_the_truth(tarn, key):
    check(tarn, key, draw(key))


@keys(
    [
        key
        for key, builder in BUILDERS.items()
        if builder in (cases.unary, cases.convert) and key[1].split()[0] in QUANTIZED_TYPES
    ]
)
def test_every_input_of_8_or_16_bits(tarn, key):
    count = DRAWS // 2 + 1 if key[1].startswith("int16") else 4 * DRAWS
    check(tarn, key, draw(key, count, exhaustive=True))


@keys([key for key in BUILDERS if key[1] in QUANTIZED_TYPES and key[0] not in cases.COMPARISONS])
def test_cases_are_not_mostly_saturated(key):
    limits = np.iinfo(key[1])
    shares = [np.isin(y, (limits.min, limits.max)).mean() for y in draw(key, 12).expected]
    assert np.mean(shares) < 0.6


@keys(
    [
        *((name, dtype) for name in ("ADD", "MUL") for dtype in ("int16", "int32", "int64")),
        *(("SUB", dtype) for dtype in ("float32", "int8")),
        ("LESS", "float32"),
        ("SELECT_V2", "int16"),
    ]
)
def test_broadcasts_up_to_rank_8(tarn, key):
    case = draw(key, 3 * DRAWS, most_rank=8)
    assert max(len(output.shape) for output in case.outputs) > 6
    assert_tarn_gives(tarn, case.model(), case.inputs, case.expected, steps=steps_allowed(case))


@pytest.mark.parametrize("name", ["SUB", "DIV", "SQUARED_DIFFERENCE", "PRELU", "LESS", "EQUAL"])
def test_every_pair_of_int8(tarn, name):
    """TFLM's bytes, except for quotients of about a step, where it shifts by over 31 bits."""
    case = new_case(name)
    every = cases.every_value("int8")
    for _ in range(4):
        output = cases.in_short_ratio(case.quantization("int8", -6, 6))
        larger = cases.in_short_ratio(case.quantization("int8", -4, 3), output)
        scale = cases.in_short_ratio(case.quantization("int8", -1, 2), larger)
        a = case.operand(np.tile(every[:, None], 256), larger)
        b = case.operand(np.where(every == scale.zero_point, 0, every).astype("int8"), scale)
        real = oracle.compute(name, case.real(a), case.real(b))
        dtype = "bool" if real.dtype == bool else "int8"
        options = Options(cases.table_name(name)) if name in ("SUB", "DIV") else None
        case.finish(name, [a, b], real, dtype, output if dtype == "int8" else None, options)
    ours = tarn.outputs(*tarn.write_case(case.model(), case.inputs), count=len(case.outputs))
    masks = [
        abs(real.astype(int) - y.quantization.zero_point) > 1
        if name == "DIV"
        else np.full(real.shape, True)
        for y, real in zip(case.outputs, case.expected, strict=True)
    ]
    for dividends, sound in zip(case.inputs[::2], masks, strict=True):
        dividends[~sound] = 127  # Some builds of TFLM abort on that shift.
    expected = tflm.run(case.model(), case.inputs)
    for actual, theirs, real, sound in zip(ours, expected, case.expected, masks, strict=True):
        assert sound.mean() > 0.9
        assert_same(actual[sound], theirs[sound])
        assert_same(actual[~sound], real[~sound], steps=1)


def test_ratios_of_scales_are_rounded_to_floats(tarn):
    """As in TFLM's commit 90b983c. In doubles, some of these results would differ."""

    def rescale(x, ratio):
        fraction, shift = math.frexp(ratio)
        high = ((x << max(shift, 0)) * round(fraction * 2**31) + 2**30) >> 31
        return np.minimum((high + (1 << max(-shift, 0) >> 1)) >> max(-shift, 0), 32767)

    case = new_case("ratios")
    steps = np.arange(32768)
    scale, output = np.float32(0.00011317), np.float32(0.00013741)
    x = case.operand(steps.astype("int16"), Quantization(float(scale)))
    for name in ("RELU", "LEAKY_RELU", "ABS"):
        case.finish(name, [x], steps, "int16", Quantization(float(output)))
    expected = rescale(steps, float(scale / output)).astype("int16")
    assert (expected != rescale(steps, float(scale) / float(output))).any()
    assert_tarn_gives(tarn, case.model(), case.inputs, [expected] * 3)


def _pool(case, x):
    return layers.pool(case.graph, "MAX_POOL_2D", x, Window((3, 3), (1, 1), "SAME"))


def _link(case, name, x, other):
    """One more operator on x, of x's shape and type."""
    dtype, graph = x.dtype, case.graph
    inputs, options = [x], None
    quantization = cases.FIXED_OUTPUTS.get((name, dtype)) or case.quantization(dtype)
    if name in ("ADD", "SUB", "MUL"):
        partner = case.pick(other, case.random_constant(case.pick((), x.shape[-1:]), dtype))
        inputs, options = case.pick([x, partner], [partner, x]), Options(cases.table_name(name))
    elif name in ("MAXIMUM", "SELECT_V2"):
        values = random_values(case.rng, x.shape[-1:], dtype)
        inputs, quantization = [x, graph.constant(values, x.quantization)], x.quantization
        if name == "SELECT_V2":
            less = graph.operator("LESS", [x, other], graph.tensor(x.shape, "bool"))
            inputs = [less, *inputs]
    elif name == "PRELU":
        inputs = [x, case.random_constant(x.shape[-1:], dtype)]
    elif name == "ADD_N":
        inputs = [x, x, x]
    elif name == "CUMSUM":
        axis = graph.constant(np.array(case.pick(2, 3), "int32"))
        inputs, options = [x, axis], Options("CumsumOptions", {"reverse": case.chance(0.5)})
    elif name == "L2_NORMALIZATION":
        options = Options("L2NormOptions")
    return graph.operator(name, inputs, graph.tensor(x.shape, dtype, quantization), options)


LINKS = ("ADD", "SUB", "MUL", "MAXIMUM", "SELECT_V2", "PRELU", "ADD_N", "CUMSUM", "RELU", "TANH")
LINKS += ("LOGISTIC", "HARD_SWISH", "ELU", "ABS", "LOG_SOFTMAX", "L2_NORMALIZATION")


def test_chains_between_pools_match_tflm(tarn, seed):
    case = new_case("chain", str(seed))
    x = case.random_input((1, 24, 9, case.pick(3, 8, 19)), "int8")
    for _ in range(3):
        x = branch = _pool(case, x)
        for _ in range(2):
            x = _link(case, case.pick(*LINKS), x, branch)
    model = case.graph.serialize(x)
    assert_tarn_gives(tarn, model, case.inputs, tflm.run(model, case.inputs))


def _activation_bytes(tarn, model, *options):
    return tarn.report("inspect", tarn.write("m.tflite", model), *options)["activation_bytes"]


@pytest.mark.parametrize("name", LINKS)
def test_streams_row_by_row(tarn, name):
    case = new_case(name)
    x = _pool(case, case.random_input((1, 256, 16, 8), "int8"))
    x = _link(case, name, x, x)
    model = case.graph.serialize(
        layers.pool(case.graph, "MAX_POOL_2D", x, Window((4, 4), (4, 4), "VALID"))
    )
    assert _activation_bytes(tarn, model, "--plan", "memory", "--row-fed") < 256 * 16 * 8 / 2


@pytest.mark.parametrize("name", sorted(set(LINKS) - {"SELECT_V2", "ADD_N", "CUMSUM"}))
def test_works_in_place(tarn, name):
    case = new_case(name)
    x = case.random_input((1, 64, 16, 8), "int8")
    model = case.graph.serialize(_link(case, name, x, x))
    assert _activation_bytes(tarn, model) == 64 * 16 * 8


def test_dequantize_takes_a_scale_for_each_channel(tarn):
    case = new_case("channels")
    for axis in range(3):
        values = random_values(case.rng, (5, 4, 7), "int8")
        scales = Quantization(tuple(case.rng.uniform(0.1, 1, values.shape[axis])), axis - 1, axis)
        spread = scales.scales.reshape([-1 if i == axis else 1 for i in range(3)])
        real = (values.astype("float32") - scales.zero_point) * spread
        case.finish("DEQUANTIZE", [case.operand(values, scales, axis != 0)], real, "float32")
    assert_tarn_gives(tarn, case.model(), case.inputs, case.expected, float_tolerance=0)
