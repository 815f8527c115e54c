"""Any tensor of a model's file, as LiteRT describes it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tarn_ml import _native
from tarn_ml._arguments import Array
from tarn_ml._tensors import TensorInfo


@dataclass(frozen=True)
class StoredTensor:
    name: str
    index: int
    shape: tuple[int, ...]
    free_axes: tuple[int, ...]
    type_name: str  # NumPy's, or "int4".
    scales: list[float]
    zero_points: list[int]
    quantized_dimension: int = 0
    offset: int | None = None  # Of a constant's bytes in the file.

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("int8" if self.type_name == "int4" else self.type_name)

    def constant(self, model: bytes) -> Array | None:
        if self.offset is None:
            return None
        count = math.prod(self.shape)
        if self.type_name != "int4":
            return np.frombuffer(model, self.dtype, count, self.offset).reshape(self.shape).copy()
        pairs = np.frombuffer(model, np.int8, (count + 1) // 2, self.offset)
        return np.stack([pairs << 4 >> 4, pairs >> 4], axis=1).ravel()[:count].reshape(self.shape)

    def details(self) -> dict[str, Any]:
        signature = [-1 if i in self.free_axes else size for i, size in enumerate(self.shape)]
        zero_points = self.zero_points or [0] * len(self.scales)
        return {
            "name": self.name,
            "index": self.index,
            "shape": np.array(self.shape, np.int32),
            "shape_signature": np.array(signature, np.int32),
            "dtype": self.dtype.type,
            "quantization": (self.scales[0], zero_points[0]) if len(self.scales) == 1 else (0.0, 0),
            "quantization_parameters": {
                "scales": np.array(self.scales, np.float32),
                "zero_points": np.array(zero_points, np.int32),
                "quantized_dimension": self.quantized_dimension,
                "block_size": 0,
            },
            "sparsity_parameters": {},
        }


def stored_tensors(model: bytes, subgraph: int) -> list[StoredTensor]:
    return [StoredTensor(*fields) for fields in _native.stored_tensors(model, subgraph)]


def port_details(port: TensorInfo) -> dict[str, Any]:
    quantized = [port.quantization] if port.quantization else []
    scales, zero_points = [scale for scale, _ in quantized], [zero for _, zero in quantized]
    return StoredTensor(
        port.name, port.index, port.shape, port.free_axes, port.dtype.name, scales, zero_points
    ).details()
