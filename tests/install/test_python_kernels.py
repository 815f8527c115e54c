"""tarn_ml's pooling and reduction functions, against TFLM and NumPy."""

import copy
import sys

import numpy as np
import pytest

import tarn_ml
from installs import ROOT
from modelkit import layers, tflm
from modelkit.graph import Graph
from modelkit.tensors import Quantization, random_values

sys.path.append(str(ROOT / "tests/python"))

import window_oracle
from beyond_tflm_cases import free_picture_model, window_geometry
from comparison import assert_same
from random_case import Case


def values_of(dtype, shape=(2, 9, 7, 5)):
    return random_values(np.random.default_rng(1), shape, dtype)


@pytest.mark.parametrize("activation", ["none", "relu", "relu_n1_to_1", "relu6"])
@pytest.mark.parametrize("padding", ["valid", "SAME"])
@pytest.mark.parametrize(
    ("kind", "dtype"), [("average", "int8"), ("max", "int16"), ("l2", "float32")]
)
def test_pools_are_tflms(kind, dtype, padding, activation):
    values = values_of(dtype)
    quantization = {"int8": (0.1, -5), "int16": (0.001, 0)}.get(dtype)
    graph = Graph()
    x = graph.input(values.shape, dtype, quantization and Quantization(*quantization))
    window = layers.Window((3, 2), (2, 1), padding.upper())
    y = layers.pool(graph, f"{kind.upper()}_POOL_2D", x, window, activation=activation.upper())
    (expected,) = tflm.run(graph.serialize(y), [values])
    settings = {"padding": padding, "activation": activation, "quantization": quantization}
    result = tarn_ml.pool(kind, values, (3, 2), (2, 1), **settings)
    np.testing.assert_allclose(result, expected, rtol=1e-6, strict=True)


def test_the_stride_defaults_to_the_window():
    values = values_of("uint8", (1, 4, 6, 3))
    expected = values.reshape(1, 2, 2, 3, 2, 3).max((2, 4))
    np.testing.assert_array_equal(tarn_ml.pool("max", values, 2), expected, strict=True)


def test_a_requantised_mean_is_tflms():
    values = values_of("int8")
    graph = Graph()
    x = graph.input(values.shape, "int8", Quantization(0.05, -3))
    model = graph.serialize(layers.reduce(graph, "MEAN", x, [1, 2], Quantization(0.02, 4)))
    result = tarn_ml.reduce(
        "mean", values, (1, 2), quantization=(0.05, -3), output_quantization=(0.02, 4)
    )
    np.testing.assert_array_equal(result, tflm.run(model, [values])[0], strict=True)


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize("axis", [None, -1, np.int64(0), (2, 0), ()], ids=str)
@pytest.mark.parametrize("kind", ["mean", "sum", "max", "min", "prod", "all", "any"])
def test_reductions_are_numpys(kind, axis, keepdims):
    values = values_of("bool" if kind in ("all", "any") else "float32", (4, 2, 3)).T
    expected = np.asarray(getattr(np, kind)(values, axis, keepdims=keepdims))
    result = tarn_ml.reduce(kind, values, axis, keepdims=keepdims)
    np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8", "int16", "int32", "int64", "bool"])
@pytest.mark.parametrize("name", ["argmax", "argmin"])
def test_searches_are_numpys(name, dtype):
    values = values_of(dtype)
    result = getattr(tarn_ml, name)(values, -3)
    np.testing.assert_array_equal(result, getattr(np, name)(values, -3), strict=True)


def test_scalars_and_empty_arrays():
    assert tarn_ml.reduce("sum", np.float32(3)).shape == ()
    assert tarn_ml.reduce("sum", np.empty((0, 2), np.float32), 0).tolist() == [0, 0]
    assert tarn_ml.pool("max", np.empty((0, 4, 4, 1), np.int8), 2).shape == (0, 2, 2, 1)


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8", "int16"])
@pytest.mark.parametrize("kind", ["mean", "sum", "max", "min"])
def test_windows_of_any_rank(kind, dtype):
    for seed in range(25):
        case = Case(kind + dtype, seed)
        shape, window, stride, dilation, padding = window_geometry(case)
        values = random_values(case.rng, shape, dtype)
        result = tarn_ml.reduce_window(
            kind, values, window, stride, dilation=dilation, padding=padding
        )
        assert_same(
            result,
            window_oracle.reduce_window(kind, values, window, stride, dilation, padding),
            str(seed),
        )


def test_unpooling_puts_each_maximum_back():
    values = (
        np.random.default_rng(0).permutation(2 * 6 * 8 * 3).reshape(2, 6, 8, 3).astype("int16") + 1
    )
    pooled, indices = tarn_ml.pool("max", values, 2), tarn_ml.max_pool_indices(values, 2)
    expected = np.where(values == pooled.repeat(2, 1).repeat(2, 2), values, 0)
    assert_same(tarn_ml.unpool(pooled, indices, values.shape, 2), expected.astype("int16"))
    with pytest.raises(ValueError, match="outside its window"):
        tarn_ml.unpool(pooled, indices + 1, values.shape, 2)


def test_powers_make_a_generalised_mean_pool():
    values = np.float32([-3, -4, 1, 2]).reshape(1, 2, 2, 1)
    mean = tarn_ml.pool("average", tarn_ml.power(values, 3), 2)
    result = tarn_ml.sign(mean) * tarn_ml.power(abs(mean), 1 / 3)
    np.testing.assert_allclose(result, np.cbrt((values**3).mean()), rtol=1e-6)
    with pytest.raises(ValueError, match="float32"):
        tarn_ml.power(np.int8([1]), 2)


def test_top_k_and_segments():
    values = np.float32([[3, np.nan, 7, 7], [1, 2, -1, 0], [5, 5, 5, 5]])
    best, where = tarn_ml.top_k(values, 3)
    assert (best[0].tolist(), where.tolist()) == ([7, 7, 3], [[2, 3, 0], [1, 0, 3], [0, 1, 2]])
    assert tarn_ml.reduce_segments("sum", values, [-1, 1, 1], 2).tolist() == [[0] * 4, [6, 7, 4, 5]]
    with pytest.raises(ValueError, match="k must be"):
        tarn_ml.top_k(values, 5)
    with pytest.raises(ValueError, match="not below the number"):
        tarn_ml.reduce_segments("max", values, [0, 1, 2], 2)


def test_resizing_gives_a_free_input_its_shape():
    model, (values,), (expected,) = free_picture_model()
    interpreter = tarn_ml.Interpreter(model_content=model)
    (details,) = interpreter.get_input_details()
    assert details["shape_signature"].tolist() == [-1, -1, -1, 3]
    with pytest.raises(ValueError, match="free axes"):
        interpreter.allocate_tensors()
    interpreter.resize_tensor_input(details["index"], values.shape)
    interpreter.allocate_tensors()
    assert_same(copy.copy(interpreter).run(values)[0], expected)
