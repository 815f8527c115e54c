"""Pooling and reduction in real arithmetic: dequantise, compute in double, round, saturate."""

import math

import numpy as np

ACTIVATION_RANGES = {
    "NONE": (-np.inf, np.inf),
    "RELU": (0, np.inf),
    "RELU_N1_TO_1": (-1, 1),
    "RELU6": (0, 6),
}

_POOLS = {
    "AVERAGE_POOL_2D": lambda cells: cells.mean(axis=(1, 2)),
    "MAX_POOL_2D": lambda cells: cells.max(axis=(1, 2)),
    "L2_POOL_2D": lambda cells: np.sqrt(np.square(cells).mean(axis=(1, 2))),
}

_REDUCTIONS = {
    "MEAN": np.mean,
    "SUM": np.sum,
    "REDUCE_MAX": np.max,
    "REDUCE_MIN": np.min,
    "REDUCE_PROD": np.prod,
    "REDUCE_ALL": np.all,
    "REDUCE_ANY": np.any,
}


def to_real(values, quantization):
    """Doubles, except that plain integers and booleans stay as they are."""
    if quantization:
        return (values.astype(np.float64) - quantization.zero_point) * quantization.scales[0]
    return values.astype(np.float64) if values.dtype.kind == "f" else values


def to_stored(real, dtype, quantization):
    if quantization:
        limits = np.iinfo(dtype)
        steps = np.rint(np.asarray(real, np.float64) / quantization.scales[0])
        real = np.clip(steps + quantization.zero_point, limits.min, limits.max)
    with np.errstate(over="ignore"):
        return np.asarray(real).astype(dtype)


def _cells_inside(window, axis, size):
    """For each output position along one axis, the part of its window that is in the tensor."""
    count = window.output_size(axis, size)
    padding = max((count - 1) * window.stride[axis] + window.size[axis] - size, 0)
    starts = (i * window.stride[axis] - padding // 2 for i in range(count))
    return [slice(max(start, 0), start + window.size[axis]) for start in starts]


def pool(name, real, window, activation):
    result = np.empty(window.output_shape(real.shape, real.shape[3]))
    for y, rows in enumerate(_cells_inside(window, 0, real.shape[1])):
        for x, columns in enumerate(_cells_inside(window, 1, real.shape[2])):
            result[:, y, x] = _POOLS[name](real[:, rows, columns])
    return result.clip(*ACTIVATION_RANGES[activation])


def reduce(name, real, axes, keep_dims):
    """Sums and products of plain integers wrap once `to_stored` narrows them."""
    axes = tuple({axis % real.ndim for axis in axes})
    if name == "MEAN" and real.dtype.kind == "i":
        # Python's integers hold the sum exactly. The quotient is truncated toward zero.
        count = math.prod(real.shape[axis] for axis in axes)
        total = np.sum(real.astype(object), axis=axes, keepdims=keep_dims)
        divide = np.vectorize(lambda n: n // count if n >= 0 else -(-n // count), [np.int64])
        return divide(total)
    return np.asarray(_REDUCTIONS[name](real, axis=axes, keepdims=keep_dims))


def arg_extreme(name, values, axis):
    return np.asarray({"ARG_MAX": np.argmax, "ARG_MIN": np.argmin}[name](values, axis=axis))
