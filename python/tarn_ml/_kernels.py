"""Pooling and reduction with no model. They give what the model's operators would."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tarn_ml import _native
from tarn_ml._arguments import Array, choice, int32, packed

_ScaleAndZero = tuple[float, int]

_TYPES = ("float32", "int8", "uint8", "int16", "int32", "int64", "bool")
_QUANTIZED_TYPES = ("int8", "uint8", "int16")
_MAX_BYTES = 2**30


def pool(
    kind: Literal["average", "max", "l2"],
    values: ArrayLike,
    window: int | Sequence[int],
    stride: int | Sequence[int] | None = None,
    *,
    padding: Literal["valid", "same"] = "valid",
    activation: Literal["none", "relu", "relu_n1_to_1", "relu6"] = "none",
    quantization: _ScaleAndZero | None = None,
    output_quantization: _ScaleAndZero | None = None,
) -> Array:
    """Pools a [batch, height, width, channels] array.

    `window` and `stride` are one number or (height, width), and the stride defaults to the window.
    A quantisation is (scale, zero point), and the output's defaults to the input's.
    """
    array = _array(values)
    return _native.pool(
        choice(_native.Pool, kind, "kind"),
        array,
        *_geometry(window, stride, padding),
        choice(_native.Activation, activation, "activation"),
        *_quantizations(array, quantization, output_quantization),
    )


def reduce(
    kind: Literal["mean", "sum", "max", "min", "prod", "all", "any"],
    values: ArrayLike,
    axis: int | Sequence[int] | None = None,
    *,
    keepdims: bool = False,
    quantization: _ScaleAndZero | None = None,
    output_quantization: _ScaleAndZero | None = None,
) -> Array:
    """Reduces one axis, several, or by default all. The result has the input's type.

    A quantisation is (scale, zero point), and the output's defaults to the input's.
    """
    array = _array(values)
    return _native.reduce(
        choice(_native.Reduction, kind, "kind"),
        array,
        _integers(range(array.ndim) if axis is None else axis, "axis"),
        bool(keepdims),
        *_quantizations(array, quantization, output_quantization),
    )


def reduce_window(
    kind: Literal["mean", "sum", "max", "min"],
    values: ArrayLike,
    window: Sequence[int],
    stride: Sequence[int] | None = None,
    *,
    dilation: Sequence[int] | None = None,
    padding: Sequence[tuple[int, int]] | None = None,
    quantization: _ScaleAndZero | None = None,
    output_quantization: _ScaleAndZero | None = None,
) -> Array:
    """A pool of one to three dimensions, along any axes. Each list has an entry for every axis.

    The stride defaults to the window. Padding is (before, after), and no part of any result.
    """
    array = _array(values)
    ones = [1] * array.ndim
    pads = [_integers(pair, "padding") for pair in padding or [(0, 0)] * array.ndim]
    lists = (
        _integers(window, "window"),
        _integers(window if stride is None else stride, "stride"),
        _integers(ones if dilation is None else dilation, "dilation"),
    )
    if any(len(each) != array.ndim for each in (*lists, pads)) or any(len(p) != 2 for p in pads):
        raise ValueError(f"each list needs {array.ndim} entries, and the padding's are pairs")
    axes = [(*sizes, *pair) for *sizes, pair in zip(*lists, pads, strict=True)]
    return _native.reduce_window(
        choice(_native.Reduction, kind, "kind"),
        array,
        axes,
        *_quantizations(array, quantization, output_quantization),
    )


def max_pool_indices(
    values: ArrayLike,
    window: int | Sequence[int],
    stride: int | Sequence[int] | None = None,
    *,
    padding: Literal["valid", "same"] = "valid",
) -> NDArray[np.int32]:
    """Where in its window each of a max pool's results lies, counting cells row by row."""
    return _native.max_pool_indices(_array(values), *_geometry(window, stride, padding))


def unpool(
    pooled: ArrayLike,
    indices: ArrayLike,
    shape: Sequence[int],
    window: int | Sequence[int],
    stride: int | Sequence[int] | None = None,
    *,
    padding: Literal["valid", "same"] = "valid",
    zero_point: int = 0,
) -> Array:
    """Puts pooled values back at such indices, among zeros. `shape` is that of the pool's input."""
    return _native.unpool(
        _array(pooled),
        _int32_array(indices, "indices"),
        _integers(shape, "a dimension"),
        *_geometry(window, stride, padding),
        int32(zero_point, "the zero point"),
    )


def power(values: ArrayLike, exponent: float) -> NDArray[np.float32]:
    """With a pool between two of these, it makes an Lp or generalised-mean pool."""
    return _native.power(_array(values), float(exponent))


def sign(values: ArrayLike) -> NDArray[np.float32]:
    """-1, 0 or 1. A NaN gives 0."""
    return _native.sign(_array(values))


def top_k(values: ArrayLike, k: int) -> tuple[Array, NDArray[np.int32]]:
    """The `k` largest values along the last axis, the largest first, and where they are."""
    array = _array(values)
    indices = _native.top_k(array, int32(k, "k"))
    return np.take_along_axis(array, indices, -1), indices


def reduce_segments(
    kind: Literal["sum", "max", "min", "prod"], values: ArrayLike, ids: ArrayLike, segments: int
) -> Array:
    """Reduces the slices along the first axis that have the same id. Negative ids are left out."""
    return _native.reduce_segments(
        choice(_native.Reduction, kind, "kind"),
        _array(values),
        _int32_array(ids, "ids"),
        int32(segments, "segments"),
    )


def argmax(values: ArrayLike, axis: int) -> NDArray[np.int64]:
    """Where along `axis` the largest value is. The first wins a tie."""
    return _native.arg_extreme(_native.Extreme["max"], _array(values), int32(axis, "axis"))


def argmin(values: ArrayLike, axis: int) -> NDArray[np.int64]:
    """Where along `axis` the smallest value is. The first wins a tie."""
    return _native.arg_extreme(_native.Extreme["min"], _array(values), int32(axis, "axis"))


def _array(values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.dtype.name not in _TYPES:
        raise ValueError(f"the array is {array.dtype}, but must be one of {', '.join(_TYPES)}")
    if array.nbytes > _MAX_BYTES:  # Before a broadcast view is copied out.
        raise ValueError("the array is too large: the limit is 1 GiB")
    return packed(array)


def _int32_array(values: ArrayLike, what: str) -> Array:
    array = np.asarray(values)
    if array.size != 0 and (array.dtype.kind not in "iu" or (array != array.astype("i4")).any()):
        raise ValueError(f"the {what} must be integers that fit int32")
    return np.require(array, np.int32, ("C", "A"))


def _geometry(
    window: int | Sequence[int], stride: int | Sequence[int] | None, padding: str
) -> tuple[tuple[int, int], tuple[int, int], _native.Padding]:
    return (
        _pair(window, "window"),
        _pair(window if stride is None else stride, "stride"),
        choice(_native.Padding, padding, "padding"),
    )


def _integers(given: int | Iterable[int], what: str) -> list[int]:
    return [int32(item, what) for item in (given if isinstance(given, Iterable) else [given])]


def _pair(given: int | Sequence[int], what: str) -> tuple[int, int]:
    numbers = _integers(given, what)
    if len(numbers) not in (1, 2):
        raise ValueError(f"{what} must be one number or (height, width), not {given!r}")
    return numbers[0], numbers[-1]


def _quantizations(
    array: Array, given: _ScaleAndZero | None, output: _ScaleAndZero | None
) -> tuple[_ScaleAndZero, _ScaleAndZero]:
    if (given is not None or output is not None) and array.dtype.name not in _QUANTIZED_TYPES:
        raise ValueError(f"{array.dtype} takes no quantisation")
    given = (1.0, 0) if given is None else given
    return _scale_and_zero(given), _scale_and_zero(given if output is None else output)


def _scale_and_zero(given: _ScaleAndZero) -> _ScaleAndZero:
    try:
        scale, zero_point = given
    except (TypeError, ValueError):
        raise TypeError(f"a quantisation is (scale, zero point), not {given!r}") from None
    return float(scale), int32(zero_point, "the zero point")
