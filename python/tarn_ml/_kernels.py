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
_MOST_BYTES = 2**30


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
        _pair(window, "window"),
        _pair(window if stride is None else stride, "stride"),
        choice(_native.Padding, padding, "padding"),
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
    if array.nbytes > _MOST_BYTES:  # Before a broadcast view is copied out.
        raise ValueError("the array is too large: the limit is 1 GiB")
    return packed(array)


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
