"""The elementwise operators at the edges of their arithmetic, and the types that they lack."""

import numpy as np
import pytest

import beyond_tflm_cases
import elementwise_cases as cases
import elementwise_oracle as oracle
from comparison import assert_tarn_gives
from elementwise_cases import BUILDERS, FIXED_OUTPUTS, ElementwiseCase
from modelkit import tflm
from modelkit.graph import Options
from modelkit.tensors import Quantization
from tarn_command import OPTION_SETS

TENTH = Quantization(0.1)


@pytest.fixture
def case():
    return ElementwiseCase(np.random.default_rng(0))


def assert_real_arithmetic(tarn, case, steps=0):
    assert_tarn_gives(tarn, case.model(), case.inputs, case.expected, steps=steps)


def assert_each_element_close(tarn, case, tolerance):
    files = tarn.write_case(case.model(), case.inputs)
    for options in OPTION_SETS[:2]:
        outputs = tarn.outputs(*files, *options, count=len(case.outputs))
        for actual, expected in zip(outputs, case.expected, strict=True):
            np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=1e-37)


def float_operators(builder):
    return [key[0] for key in BUILDERS if BUILDERS[key] is builder and key[1] == "float32"]


@pytest.mark.parametrize("name", sorted(set(float_operators(cases.unary)) - {"LEAKY_RELU"}))
def test_nan_and_infinities_in_one_input(tarn, case, name):
    x = case.operand(np.tile(cases.SPECIAL_FLOATS[:-1], 5))
    case.finish(name, [x], oracle.compute(name, case.real(x)), "float32")
    assert_each_element_close(tarn, case, 1e-4)


@pytest.mark.parametrize("name", float_operators(cases.binary))
def test_nan_and_infinities_in_two_inputs(tarn, case, name):
    # NumPy's floor_divide is not the floor of a quotient where either operand is infinite.
    function = (lambda a, b: np.floor(a / b)) if name == "FLOOR_DIV" else oracle.FUNCTIONS[name]
    for shapes in (((-1, 1), (-1,)), ((-1,), (-1, 1))):
        a, b = (case.operand(cases.SPECIAL_FLOATS.reshape(shape)) for shape in shapes)
        with np.errstate(all="ignore"):
            real = function(case.real(a), case.real(b))
        case.finish(name, [a, b], real, "bool" if real.dtype == bool else "float32")
    assert_each_element_close(tarn, case, 1e-6)


@pytest.mark.parametrize("name", ["EXP", "LOG", "LOGISTIC", "TANH", "ELU"])
def test_float_functions_are_precise_at_every_size(tarn, case, name):
    sizes = np.geomspace(1e-44, 3e38, 20001)
    x = case.operand(np.concatenate([sizes, -sizes, np.linspace(-110, 110, 20001)], dtype="f"))
    case.finish(name, [x], oracle.compute(name, case.real(x)), "float32")
    assert_each_element_close(tarn, case, 4e-7)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_plain_integers_wrap(tarn, case, dtype):
    limits = np.iinfo(dtype)
    ends = np.array([limits.min, limits.min + 1, -7, -1, 1, 2, 7, limits.max], dtype)
    a, b = case.operand(ends[:, None]), case.operand(ends)
    for name in ("ADD", "SUB", "MUL", "DIV", "FLOOR_DIV", "FLOOR_MOD", "SQUARED_DIFFERENCE"):
        case.finish(name, [a, b], oracle.compute(name, case.real(a), case.real(b)), dtype)
    for name in ("ABS", "NEG"):
        case.finish(name, [b], oracle.compute(name, ends), dtype)
    relu6 = Options("AddOptions", {"fusedActivationFunction": "RELU6"})
    case.finish("ADD", [a, b], np.clip(ends[:, None] + ends, 0, 6), dtype, options=relu6)
    assert_real_arithmetic(tarn, case)


def test_casts_from_float_saturate(tarn, case):
    x = case.operand(np.array([np.nan, np.inf, -np.inf, 1e30, -1e30, 2.9, -0.9], "float32"))
    for dtype in ("int8", "uint8", "int16", "int32", "int64"):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        case.finish("CAST", [x], np.array([0, high, low, high, low, 2, 0], dtype), dtype)
    case.finish("CAST", [x], np.ones(7, bool), "bool")
    assert_real_arithmetic(tarn, case)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_rescales_where_tflm_passes_stored_values_on(tarn, case, dtype):
    shape = (1, 9, 7, 5)
    a, b = (
        case.operand(case.values(shape, dtype), case.quantization(dtype, -r, r)) for r in (8, 3)
    )
    condition = case.operand(case.values(shape, "bool"))
    x, y = case.real(a), case.real(b)
    for name, inputs, real in (
        ("RELU6", [a], np.clip(x, 0, 6)),
        ("MAXIMUM", [a, b], np.maximum(x, y)),
        ("MINIMUM", [a, b], np.minimum(x, y)),
        ("SELECT_V2", [condition, a, b], np.where(case.real(condition), x, y)),
    ):
        case.finish(name, inputs, real, dtype, case.covering(dtype, real))
    assert_real_arithmetic(tarn, case, steps=1)


def test_compares_int8_with_large_scales_or_none(tarn, case):
    every = cases.every_value("int8")
    for scales in ((Quantization(3.0, 5), Quantization(1.5, -9)), (None, None)):
        a, b = case.operand(every[:, None], scales[0]), case.operand(every, scales[1])
        for name in cases.COMPARISONS:
            case.finish(name, [a, b], oracle.compute(name, case.real(a), case.real(b)), "bool")
    assert_real_arithmetic(tarn, case)


@pytest.mark.parametrize("name", ["LOGISTIC", "TANH"])
def test_int16_scales_at_and_near_powers_of_two(tarn, case, name):
    for bits in (-16, -13, -12, -11, -10):
        for nudge in (1, 1.0005, 0.9995, 1.001, 0.999):
            x = case.operand(cases.every_value("int16")[::7], Quantization(2.0**bits * nudge))
            case.finish(name, [x], case.real(x), "int16", FIXED_OUTPUTS[name, "int16"])
    assert_tarn_gives(tarn, case.model(), case.inputs, tflm.run(case.model(), case.inputs))


@pytest.mark.parametrize(("name", "middle"), [("LOGISTIC", 16384), ("TANH", 0)])
def test_int16_with_a_tiny_scale_gives_the_middle(tarn, case, name, middle):
    x = case.operand(cases.every_value("int16")[::7], Quantization(1e-20))
    case.finish(name, [x], case.real(x), "int16", FIXED_OUTPUTS[name, "int16"])
    assert set(tarn.outputs(*tarn.write_case(case.model(), case.inputs))[0]) == {middle}


def test_int16_softmax_meets_every_point_of_its_tables(tarn, case):
    pairs = np.stack([cases.every_value("int16"), np.full(65536, 32767, "int16")], 1)
    x = case.operand(pairs, Quantization(10 / 65535))
    options = Options("SoftmaxOptions", {"beta": 1.0})
    case.finish("SOFTMAX", [x], case.real(x), "int16", FIXED_OUTPUTS["SOFTMAX", "int16"], options)
    assert_tarn_gives(tarn, case.model(), case.inputs, tflm.run(case.model(), case.inputs))


def test_long_lines_do_not_overflow(tarn, case):
    x = case.operand(
        np.resize(np.array([127, 126, -128], "int8"), (1, 90000)), Quantization(0.01, -128)
    )
    for name in ("LOG_SOFTMAX", "L2_NORMALIZATION"):
        case.finish(
            name, [x], oracle.compute(name, case.real(x)), "int8", FIXED_OUTPUTS[name, "int8"]
        )
    y = case.operand(np.full(9000, 127, "int8"), TENTH)
    real = np.cumsum(case.real(y))
    inputs = [y, case.operand(np.int32(0), constant=True)]
    case.finish("CUMSUM", inputs, real, "int8", case.covering("int8", real))
    case.finish("ADD_N", [y] * 100, case.real(y) * 100, "int8", Quantization(11.0))
    assert_real_arithmetic(tarn, case, steps=1)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_any_scales_give_one_result(tarn, case, dtype):
    """No overflow is undefined, so all plans and back ends agree. The sanitizers watch too."""
    values = np.linspace(1, np.iinfo(dtype).max, 300).astype(dtype)
    signed = np.where(np.arange(300) % 2, values, -values).astype(dtype)
    scales = [Quantization(scale) for scale in (1e-44, 1e-12, 1e-3, 40.0, 3e38)]
    for scale in scales:
        x, positive = case.operand(signed, scale), case.operand(values, scale)
        for (name, label), builder in BUILDERS.items():
            if label != dtype or builder not in (cases.unary, cases.binary, cases.prelu):
                continue
            inputs = [positive if name in ("SQRT", "RSQRT") else x]
            inputs += [] if builder is cases.unary else [positive]
            for output in scales[::2]:
                if name in cases.COMPARISONS:
                    case.finish(name, inputs, values, "bool")
                    break
                case.finish(name, inputs, values, dtype, FIXED_OUTPUTS.get((name, dtype), output))
    first = tarn.outputs(*tarn.write_case(case.model(), case.inputs), count=len(case.outputs))
    assert_tarn_gives(tarn, case.model(), case.inputs, first)


def test_hard_swish_that_magnifies_keeps_to_real_arithmetic(tarn, case):
    x = case.operand(cases.every_value("int8"), Quantization(0.5, 126))
    real = oracle.compute("HARD_SWISH", case.real(x))
    case.finish("HARD_SWISH", [x], real, "int8", Quantization(0.003, 0))
    assert_real_arithmetic(tarn, case, steps=1)


def assert_fails_in_every_plan(tarn, case, cause):
    files = tarn.write_case(case.model(), case.inputs)
    for options in OPTION_SETS:
        assert cause in tarn.refusal(*files, *options)


@pytest.mark.parametrize("spread", [False, True])
@pytest.mark.parametrize(
    "key",
    [
        key
        for key in BUILDERS
        if key[0] in ("DIV", "FLOOR_DIV", "FLOOR_MOD") and key[1] != "float32"
    ],
    ids="-".join,
)
def test_division_by_zero_is_an_error(tarn, case, key, spread):
    name, dtype = key
    quantization = Quantization(0.1, 3) if dtype in ("int8", "int16") else None
    divisors = np.full((1, 30, 8, 8), 9, dtype)
    divisors[0, -1, -1, -1] = 3 if quantization else 0
    a = case.operand(np.full(() if spread else divisors.shape, 5, dtype), quantization)
    case.finish(name, [a, case.operand(divisors, quantization)], divisors, dtype, quantization)
    assert_fails_in_every_plan(tarn, case, "divided by zero")


@pytest.mark.parametrize("dtype", ["int8", "int16"])
@pytest.mark.parametrize("name", ["SQRT", "RSQRT"])
def test_the_root_of_a_negative_quantised_value_is_an_error(tarn, case, name, dtype):
    values = np.full((1, 30, 8, 8), 4, dtype)
    values[0, -1, -1, -1] = 3
    case.finish(name, [case.operand(values, Quantization(0.1, 4))], values, dtype, TENTH)
    assert_fails_in_every_plan(tarn, case, "negative")


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize("axis", [2, -3, -(2**31)])
def test_an_axis_out_of_range_is_an_error(tarn, case, axis, constant):
    x = case.operand(np.ones((2, 3), "float32"))
    inputs = [x, case.operand(np.int32(axis), constant=constant)]
    case.finish("CUMSUM", inputs, case.real(x), "float32")
    assert_fails_in_every_plan(tarn, case, "out of range")


def _add(case, name, inputs, output):
    """Each tensor is a type, then perhaps a shape, then perhaps a quantisation."""

    def parts(dtype, shape=(2, 3), quantization=TENTH):
        return np.ones(shape, dtype), quantization if dtype in cases.QUANTIZED_TYPES else None

    operands = [case.operand(*parts(*tensor)) for tensor in inputs]
    values, quantization = parts(*output)
    case.finish(name, operands, values, output[0], quantization)


def types_without_a_case(name):
    keys = BUILDERS.keys() | beyond_tflm_cases.GENERATORS.keys()
    return [dtype for dtype in cases.ALL_TYPES if (name, dtype) not in keys]


UNARY_AND_BINARY = {key[0] for key in BUILDERS if BUILDERS[key] in (cases.unary, cases.binary)}


@pytest.mark.parametrize("name", sorted(filter(types_without_a_case, UNARY_AND_BINARY)))
def test_each_type_without_a_case_is_refused(tarn, case, name):
    """So the cases, and the manual's table that is made from them, list all that there is."""
    missing = types_without_a_case(name)
    count = 2 if any(BUILDERS.get((name, t)) is cases.binary for t in cases.ALL_TYPES) else 1
    for dtype in missing:
        gives_bool = name in cases.COMPARISONS or name.startswith("LOGICAL")
        _add(case, name, [(dtype,)] * count, ("bool" if gives_bool else dtype,))
    message = tarn.refusal(*tarn.write_case(case.model(), case.inputs))
    for index, dtype in enumerate(missing):
        assert f"operator {index} ({name}): the type {dtype} is not supported" in message
