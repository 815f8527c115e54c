"""Random pools and reductions. Each function returns the output tensor and NumPy's result."""

import math

import numpy as np

import numpy_oracle
from modelkit import layers
from modelkit.tensors import random_values


def _covering(case, dtype, real):
    return case.quantization(dtype, float(real.min()), float(real.max()))


def pool(case, name, dtype, rescale=False):
    window = case.window(largest=18)
    x = case.random_input(case.image_shape(window), dtype)
    activation = case.activation()
    real = numpy_oracle.to_real(case.inputs[0], x.quantization)
    result = numpy_oracle.pool(name, real, window, activation)
    quantization = _covering(case, dtype, result) if rescale else x.quantization
    y = layers.pool(case.graph, name, x, window, quantization, activation)
    return y, numpy_oracle.to_stored(result, dtype, quantization)


def _random_axes(case, rank, odd):
    """Unordered and partly negative. Odd ones may also be repeated, or none."""
    most = rank if case.chance(0.2) else max(rank - 1, 1)  # A single output tests little.
    count = 0 if odd and case.chance(0.1) else case.between(1, most)
    axes = case.rng.choice(rank, count, replace=odd)
    return [int(axis) - rank * case.chance(0.3) for axis in axes]


def _axes_tensor(case, axes, odd):
    """Odd ones may be int64, a scalar, or fed at run time."""
    values = np.array(axes, case.pick("int32", "int64") if odd else "int32")
    if odd and len(axes) == 1 and case.chance(0.5):
        values = values.reshape(())
    return case.feed(values) if odd and case.chance(0.4) else case.graph.constant(values)


def _values_to_reduce(case, name, shape, dtype, count, quantization):
    """Values whose reduction, `count` at a time, is not nearly always the same."""
    if dtype == "bool":
        rare = case.rng.random(shape) < 0.7 / count
        return ~rare if name == "REDUCE_ALL" else rare
    values = random_values(case.rng, shape, dtype)
    if name == "REDUCE_PROD" and dtype in ("int32", "int64"):
        return values | 1  # Enough even factors would wrap to zero.
    if name == "REDUCE_PROD":
        magnitudes = np.exp(case.rng.normal(0, 0.6 / math.sqrt(count), shape))
        signs = case.rng.choice([-1, 1], shape)
        return numpy_oracle.to_stored(signs * magnitudes, dtype, quantization)
    if name == "MEAN" and dtype == "int64":
        return values // count  # The sum stays within 64 bits.
    return values


def reduction(case, name, dtype, rescale=True, odd_axes=False, ranks=(2, 5)):
    product = name == "REDUCE_PROD"
    shape = case.shape(case.between(*ranks), most_elements=600 if product else 6000)
    axes = _random_axes(case, len(shape), odd_axes)
    keep_dims = case.chance(0.5)
    count = math.prod(shape) // math.prod(layers.reduced_shape(shape, axes, keep_dims))

    given = case.quantization(dtype, -2, 2) if product else case.input_quantization(dtype)
    values = _values_to_reduce(case, name, shape, dtype, count, given)
    x = case.feed(values, given)
    result = numpy_oracle.reduce(name, numpy_oracle.to_real(values, given), axes, keep_dims)

    # Converters often leave a MEAN with its input's quantisation.
    keeps_quantization = not rescale or (name == "MEAN" and case.chance(0.3))
    quantization = given if keeps_quantization else _covering(case, dtype, result)
    axes_tensor = _axes_tensor(case, axes, odd_axes)
    y = layers.reduce(case.graph, name, x, axes, quantization, keep_dims, axes_tensor)
    return y, numpy_oracle.to_stored(result, dtype, quantization)


def arg_extreme(case, name, dtype, odd_axes=False, ranks=(2, 5)):
    shape = case.shape(case.between(*ranks))
    values = random_values(case.rng, shape, dtype)
    if case.chance(0.5):  # Few distinct values make ties.
        values = case.rng.choice(values.ravel()[:4], shape)
    x = case.feed(values, case.input_quantization(dtype))
    axis = case.between(-len(shape) if odd_axes else 0, len(shape) - 1)
    index_dtype = case.pick("int32", "int64") if odd_axes else "int32"
    axis_tensor = _axes_tensor(case, [axis], odd_axes)
    y = layers.arg_extreme(case.graph, name, x, axis, index_dtype, axis_tensor)
    return y, numpy_oracle.arg_extreme(name, values, axis).astype(index_dtype)
