"""Seeded random models give what TensorFlow Lite Micro's reference kernels give."""

from functools import partial

import numpy as np
import pytest

import graph_cases
import layer_cases
import pooling_cases
from comparison import assert_tarn_gives
from modelkit import tflm
from random_case import Case


def _kind(function, *arguments, **options):
    """A test parameter: a name, and a function that fills a Case and returns its outputs."""
    words = [function.__name__, *arguments, *(f"{key}={value}" for key, value in options.items())]

    def build(case):
        result = function(case, *arguments, **options)
        if isinstance(result, tuple):  # NumPy's result comes second; here TFLM is the truth.
            return [result[0]]
        return result if isinstance(result, list) else [result]

    name = "-".join(words)
    return pytest.param(name, build, id=name)


def _family_kinds():
    for dtype in ("float32", "int8", "int16"):
        for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
            yield _kind(pooling_cases.pool, name, dtype)
        for name in ("MEAN", "SUM"):
            yield _kind(pooling_cases.reduction, name, dtype)
    for dtype in ("float32", "int8"):
        for name in ("REDUCE_MAX", "REDUCE_MIN"):
            yield _kind(pooling_cases.reduction, name, dtype, rescale=False)
        for name in ("ARG_MAX", "ARG_MIN"):
            yield _kind(pooling_cases.arg_extreme, name, dtype)
    yield _kind(pooling_cases.pool, "L2_POOL_2D", "float32")
    yield _kind(pooling_cases.reduction, "REDUCE_ALL", "bool")


def _weighted_kinds():
    for kind in (
        partial(_kind, layer_cases.convolution, "CONV_2D"),
        partial(_kind, layer_cases.convolution, "DEPTHWISE_CONV_2D"),
        partial(_kind, layer_cases.fully_connected),
    ):
        yield kind("float32")
        yield kind("int8", per_channel=True)
        yield kind("int8", per_channel=False)
        yield kind("int8", extreme=True)
    for name in ("CONV_2D", "DEPTHWISE_CONV_2D"):
        for dtype in ("float32", "int8"):
            yield _kind(layer_cases.common_convolution, name, dtype)
    yield _kind(layer_cases.amplifying_fully_connected)


def _other_kinds():
    for dtype in ("float32", "int8"):
        for name in ("ADD", "MUL"):
            yield _kind(layer_cases.binary, name, dtype, broadcast=False)
            yield _kind(layer_cases.binary, name, dtype, broadcast=True)
        yield _kind(layer_cases.softmax, dtype, dtype)
        yield _kind(layer_cases.reshape, dtype)
        yield _kind(layer_cases.leaky_relu, dtype)
        yield _kind(graph_cases.network, dtype)
    yield _kind(layer_cases.softmax, "int8", "int16")


def _conversion_kinds():
    for output_dtype in ("int8", "int16"):
        yield _kind(layer_cases.quantize_ties, output_dtype)
        for dtype in ("float32", "int8", "int16"):
            yield _kind(layer_cases.quantize, dtype, output_dtype)
    for dtypes in (("int8", "uint8"), ("uint8", "int8")):
        yield _kind(layer_cases.quantize, *dtypes)
        yield _kind(layer_cases.change_signedness, *dtypes)
    for dtype in ("int8", "uint8", "int16"):
        yield _kind(layer_cases.dequantize, dtype)
    yield _kind(graph_cases.network, "int8", float_ends=True)


KINDS = [*_family_kinds(), *_weighted_kinds(), *_other_kinds()]
CONVERSION_KINDS = list(_conversion_kinds())


def _draw(name, build, seed):
    """A model, its inputs and TFLM's outputs."""
    case = Case(name, seed)
    model = case.graph.serialize(*build(case))
    return model, case.inputs, tflm.run(model, case.inputs)


@pytest.mark.parametrize(("name", "build"), KINDS)
def test_matches_tflm(tarn, name, build, seed):
    assert_tarn_gives(tarn, *_draw(name, build, seed))


@pytest.mark.parametrize(("name", "build"), CONVERSION_KINDS)
def test_conversions_match_tflm_to_the_bit(tarn, name, build, seed):
    assert_tarn_gives(tarn, *_draw(name, build, seed), float_tolerance=0)


@pytest.mark.parametrize(("name", "build"), KINDS + CONVERSION_KINDS)
def test_cases_are_not_mostly_saturated(name, build):
    """A saturated output is the same however wrong the arithmetic, so it would prove little."""
    shares = []
    for seed in range(4):
        output = _draw(name, build, seed)[2][0]
        if output.dtype.kind in "iu":
            limits = np.iinfo(output.dtype)
            shares.append(np.isin(output, (limits.min, limits.max)).mean())
        else:
            shares.append(1 - np.isfinite(output).mean())
    assert np.mean(shares) < 0.5
