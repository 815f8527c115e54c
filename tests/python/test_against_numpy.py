"""Where TFLM lacks a pool or reduction, or overflows on it, the truth is real arithmetic.

Quantised results may be one step from it. Plain integers, booleans and indices are exact.
"""

import numpy as np
import pytest

import numpy_oracle
import pooling_cases
from comparison import assert_tarn_gives
from modelkit import layers
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import QUANTIZED_TYPES, Quantization
from random_case import Case
from tarn_command import OPTION_SETS

POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")
NUMBER_TYPES = ("float32", "int8", "uint8", "int16", "int32", "int64")
REDUCTIONS = [
    *(
        (name, dtype)
        for name in ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD")
        for dtype in NUMBER_TYPES
    ),
    ("REDUCE_ALL", "bool"),
    ("REDUCE_ANY", "bool"),
]


def check(tarn, case, output, expected):
    steps = 1 if output.quantization else 0
    assert_tarn_gives(tarn, case.graph.serialize(output), case.inputs, [expected], steps=steps)


@pytest.mark.parametrize("dtype", QUANTIZED_TYPES)
@pytest.mark.parametrize("name", POOLS)
def test_quantised_pool(tarn, name, dtype, seed):
    case = Case(name + dtype, seed)
    check(tarn, case, *pooling_cases.pool(case, name, dtype, rescale=seed % 3 != 0))


@pytest.mark.parametrize(("name", "dtype"), REDUCTIONS)
def test_reduction(tarn, name, dtype, seed):
    case = Case(name + dtype, seed)
    ranks = (8, 8) if seed % 4 == 0 else (1, 7)
    check(tarn, case, *pooling_cases.reduction(case, name, dtype, odd_axes=True, ranks=ranks))


@pytest.mark.parametrize("dtype", ["uint8", "int16"])
@pytest.mark.parametrize("name", ["REDUCE_MAX", "REDUCE_MIN"])
def test_extreme_is_exact_without_rescaling(tarn, name, dtype, seed):
    case = Case(name + dtype, seed)
    y, expected = pooling_cases.reduction(case, name, dtype, rescale=False)
    assert_tarn_gives(tarn, case.graph.serialize(y), case.inputs, [expected])


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
@pytest.mark.parametrize("name", ["ARG_MAX", "ARG_MIN"])
def test_arg_extreme(tarn, name, dtype, seed):
    case = Case(name + dtype, seed)
    ranks = (8, 8) if seed % 4 == 0 else (1, 7)
    check(tarn, case, *pooling_cases.arg_extreme(case, name, dtype, odd_axes=True, ranks=ranks))


@pytest.mark.parametrize("end", ["min", "max"])
@pytest.mark.parametrize("dtype", QUANTIZED_TYPES)
@pytest.mark.parametrize("name", ["AVERAGE_POOL_2D", "L2_POOL_2D", "MEAN", "SUM"])
def test_many_extreme_values_do_not_overflow(tarn, name, dtype, end):
    case = Case(name, 0)
    values = np.full((1, 300, 300, 3), getattr(np.iinfo(dtype), end), dtype)
    x = case.feed(values, Quantization(0.01, 100 if dtype == "uint8" else 0))
    real = numpy_oracle.to_real(values, x.quantization)
    if name in POOLS:
        window = Window(values.shape[1:3])
        result = numpy_oracle.pool(name, real, window, "NONE")
        y = layers.pool(case.graph, name, x, window)
    else:
        result = numpy_oracle.reduce(name, real, [1, 2], keep_dims=False)
        quantization = case.quantization(dtype, 1.2 * result.min(), 1.2 * result.max())
        y = layers.reduce(case.graph, name, x, [1, 2], quantization)
    check(tarn, case, y, numpy_oracle.to_stored(result, dtype, y.quantization))


@pytest.mark.parametrize("dtype", QUANTIZED_TYPES)
def test_sum_with_a_large_gain_saturates(tarn, dtype):
    case = Case(dtype, 0)
    x = case.random_input((40, 500), dtype)
    quantization = Quantization(x.quantization.scale / 2**20, x.quantization.zero_point)
    y = layers.reduce(case.graph, "SUM", x, [1], quantization)
    result = numpy_oracle.to_real(case.inputs[0], x.quantization).sum(axis=1)
    check(tarn, case, y, numpy_oracle.to_stored(result, dtype, quantization))


def test_int16_pool_heeds_a_tiny_difference_in_scale(tarn):
    case = Case("close scales", 0)
    values = case.rng.integers(-30000, 30000, (1, 8, 8, 5), np.int16)
    x = case.feed(values, Quantization(3.0e-5))
    window = Window((2, 2), (2, 2))
    y = layers.pool(case.graph, "MAX_POOL_2D", x, window, Quantization(3.05e-5))
    real = numpy_oracle.to_real(values, x.quantization)
    result = numpy_oracle.pool("MAX_POOL_2D", real, window, "NONE")
    check(tarn, case, y, numpy_oracle.to_stored(result, "int16", y.quantization))


def test_one_large_float_does_not_spoil_later_windows(tarn):
    values = np.ones((1, 40, 40, 3), np.float32)
    values[0, 0, 0] = 1e30
    graph = Graph()
    y = layers.pool(graph, "AVERAGE_POOL_2D", graph.input(values.shape, "float32"), Window((9, 9)))
    files = tarn.write_case(graph.serialize(y), [values])
    for options in OPTION_SETS:
        (averages,) = tarn.outputs(*files, *options)
        np.testing.assert_allclose(averages.reshape(-1, 3)[1:], 1, rtol=1e-4)


def _result_of_nothing(name, dtype, quantization):
    if name in ("REDUCE_MAX", "REDUCE_MIN"):
        if dtype == "float32":
            return -np.inf if name == "REDUCE_MAX" else np.inf
        return np.iinfo(dtype).min if name == "REDUCE_MAX" else np.iinfo(dtype).max
    real = 1 if name in ("REDUCE_PROD", "REDUCE_ALL") else 0
    return numpy_oracle.to_stored(real, dtype, quantization)


@pytest.mark.parametrize("axis", [1, 2], ids=["empty_axis_reduced", "empty_axis_kept"])
@pytest.mark.parametrize(("name", "dtype"), REDUCTIONS)
def test_empty_tensor(tarn, name, dtype, axis):
    quantization = None
    if dtype in QUANTIZED_TYPES:
        quantization = Quantization(1 / 16, 0 if dtype == "int16" else 9)
    graph = Graph()
    x = graph.input((2, 0, 3), dtype, quantization)
    y = layers.reduce(graph, name, x, [axis])
    expected = np.full(y.shape, _result_of_nothing(name, dtype, quantization), dtype)
    assert_tarn_gives(tarn, graph.serialize(y), [np.empty(x.shape, dtype)], [expected])


@pytest.mark.parametrize("name", ["ARG_MAX", "ARG_MIN"])
def test_arg_extreme_of_an_empty_axis_is_refused(tarn, name):
    case = Case(name, 0)
    y = layers.arg_extreme(case.graph, name, case.random_input((2, 0, 3), "float32"), axis=1)
    message = tarn.refusal(*tarn.write_case(case.graph.serialize(y), case.inputs))
    assert f"({name}): the axis is empty" in message


def _sum_with_fed_axes(values, planned, fed):
    case = Case("fed axes", 0)
    x = case.feed(values)
    axes_tensor = case.feed(np.array(fed, np.int32))
    y = layers.reduce(case.graph, "SUM", x, planned, axes_tensor=axes_tensor)
    return case.graph.serialize(y), case.inputs


@pytest.mark.parametrize("fed", [[0, 1], [1, 2], [2, 0], [-1, -2]], ids=str)
def test_any_fed_axes_that_fit_the_output_are_followed(tarn, fed):
    values = np.arange(64, dtype=np.int32).reshape(4, 4, 4)
    expected = values.sum(axis=tuple(fed), dtype=np.int32)
    assert_tarn_gives(tarn, *_sum_with_fed_axes(values, [0, 1], fed), [expected])


@pytest.mark.parametrize("fed", [[1, 2], [0, 0], [0, 3], [-4, 1], [2**31 - 1, 0]], ids=str)
def test_fed_axes_that_contradict_the_model_are_refused(tarn, fed):
    files = tarn.write_case(*_sum_with_fed_axes(np.ones((2, 3, 5), np.float32), [0, 1], fed))
    for options in OPTION_SETS:
        assert "fed ax" in tarn.refusal(*files, *options)


@pytest.mark.parametrize("fed", [0, 3, -4, 2**32 + 1])
def test_fed_arg_max_axis_that_contradicts_the_model_is_refused(tarn, fed):
    case = Case("fed axis", 0)
    x = case.random_input((2, 3, 5), "int8")
    axis_tensor = case.feed(np.array([fed], np.int64))
    y = layers.arg_extreme(case.graph, "ARG_MAX", x, axis=1, axis_tensor=axis_tensor)
    assert "fed ax" in tarn.refusal(*tarn.write_case(case.graph.serialize(y), case.inputs))
