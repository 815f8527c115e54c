"""What is known of a model's inputs and outputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tarn_ml._arguments import Array, packed


@dataclass(frozen=True)
class TensorInfo:
    """One input or output. A stored value stands for scale * (value - zero point)."""

    name: str
    index: int  # Among all the tensors of the file.
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    quantization: tuple[float, int] | None  # The scale and the zero point.
    free_axes: tuple[int, ...] = ()  # The model leaves their sizes open.

    def quantize(self, real: ArrayLike) -> Array:
        """Real numbers as this tensor stores them. Halves round away from zero; ends saturate."""
        values = np.asarray(real)
        if values.dtype.kind not in "biuf":
            raise ValueError(f"only real numbers can be quantised, not {values.dtype}")
        if self.dtype.kind == "f":
            return values.astype(self.dtype)
        if self.quantization is None:
            raise ValueError(f"{self.name!r} is {self.dtype} with no scale: pass its own values")
        if np.isnan(values).any():
            raise ValueError("NaN can't be quantised")
        scale, zero_point = self.quantization
        # As the QUANTIZE operator does it: the quotient is a float32.
        with np.errstate(over="ignore"):
            steps = (values.astype(np.float32) / np.float32(scale)).astype(np.float64)
        stored = np.trunc(steps + np.copysign(0.5, steps)) + zero_point
        limits = np.iinfo(self.dtype)
        return np.asarray(np.clip(stored, limits.min, limits.max), self.dtype)

    def dequantize(self, stored: ArrayLike) -> NDArray[np.float32]:
        """The real numbers that this tensor's values stand for."""
        scale, zero_point = self.quantization or (1.0, 0)
        return np.asarray((np.asarray(stored, np.float64) - zero_point) * scale, np.float32)


def checked_input(tensor: TensorInfo, value: ArrayLike) -> Array:
    array = np.asarray(value)
    if array.shape != tensor.shape:
        advice = ". resize_tensor_input sets its free axes" if tensor.free_axes else ""
        raise ValueError(
            f"input {tensor.name!r} has the shape {tensor.shape}, not {array.shape}{advice}"
        )
    if array.dtype.newbyteorder("=") != tensor.dtype:
        real = array.dtype.kind == "f" and tensor.quantization is not None
        advice = ". TensorInfo.quantize converts real numbers" if real else ""
        raise ValueError(f"input {tensor.name!r} is {tensor.dtype}, not {array.dtype}{advice}")
    return packed(array)
