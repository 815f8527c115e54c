"""Tensors, their quantisation and random values for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]

QUANTIZED_TYPES = ("int8", "uint8", "int16")


@dataclass(frozen=True)
class Quantization:
    """real value = scale * (stored value - zero_point). Several scales run along `axis`."""

    scale: float | tuple[float, ...]
    zero_point: int = 0
    axis: int = 0

    @property
    def scales(self) -> Array:
        """The scales as a model file holds them."""
        return np.atleast_1d(np.asarray(self.scale, np.float32))


@dataclass(frozen=True)
class Tensor:
    index: int
    shape: Shape
    dtype: str  # NumPy's name.
    quantization: Quantization | None = None
    open_axes: Shape = ()


def random_values(rng: np.random.Generator, shape: Shape, dtype: str) -> Array:
    """Integers from the type's whole range, or floats of about unit size."""
    if dtype == "bool":
        return np.asarray(rng.random(shape) < 0.5)
    if np.dtype(dtype).kind == "f":
        # Off centre, so that a long sum doesn't cancel to something below its rounding error.
        return np.asarray(rng.normal(0.25, 1.5, shape), dtype)
    limits = np.iinfo(dtype)
    drawn_as = dtype if dtype == "uint64" else "int64"
    return np.asarray(rng.integers(limits.min, limits.max, shape, drawn_as, endpoint=True), dtype)
