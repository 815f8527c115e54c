"""Turns what callers pass into what the native module takes, or says what is wrong with it."""

import operator
from enum import Enum
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_Choice = TypeVar("_Choice", bound=Enum)


def choice(choices: type[_Choice], name: str, what: str) -> _Choice:
    member = choices.__members__.get(name.lower()) if isinstance(name, str) else None
    if member is None:
        raise ValueError(f"{what} must be one of {', '.join(choices.__members__)}, not {name!r}")
    return member


def int32(value: SupportsIndex, what: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {value!r}") from None
    if not -(2**31) <= number < 2**31:
        raise ValueError(f"{what} is out of range: {number}")
    return number


def packed(array: Array) -> Array:
    """In row-major order and the machine's byte order. It is copied only if it must be."""
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")
