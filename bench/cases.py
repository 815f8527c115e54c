"""The models to time: files that the user names, or a generated set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from modelkit import layers, reading
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import QUANTIZED_TYPES, Array, Quantization, Shape, Tensor, random_values

_DEMO_MODEL = Path(__file__).resolve().parents[1] / "examples/digit_reader/digit_reader.tflite"


@dataclass(frozen=True)
class Case:
    name: str
    model: bytes

    def inputs(self) -> list[Array]:
        """Random, and the same for every engine."""
        rng = np.random.default_rng(0)
        return [random_values(rng, x.shape, x.dtype) for x in reading.inputs_of(self.model)]


def from_paths(paths: Sequence[Path]) -> Iterator[Case]:
    for path in paths:
        for file in sorted(path.glob("*.tflite")) if path.is_dir() else [path]:
            yield Case(file.stem, file.read_bytes())


def _dimensions(shape: Shape) -> str:
    return "x".join(map(str, shape))


def _quantization(dtype: str, scale: float) -> Quantization | None:
    zero_points = {"int8": -3, "uint8": 125, "int16": 0}
    return Quantization(scale, zero_points[dtype]) if dtype in QUANTIZED_TYPES else None


def _start(shape: Shape, dtype: str) -> tuple[Graph, Tensor]:
    graph = Graph()
    return graph, graph.input(shape, dtype, _quantization(dtype, 0.05))


def pool(name: str, dtype: str, shape: Shape, size: int, stride: int) -> Case:
    """`shape` is height, width and channels. Windows that overlap get SAME padding."""
    graph, x = _start((1, *shape), dtype)
    window = Window((size, size), (stride, stride), "SAME" if stride < size else "VALID")
    label = f"{name.removesuffix('_2D').lower()} {dtype} {_dimensions(shape)}"
    model = graph.serialize(layers.pool(graph, name, x, window))
    return Case(f"{label} window {size} stride {stride}", model)


def reduction(name: str, dtype: str, shape: Shape, axes: Sequence[int]) -> Case:
    graph, x = _start(shape, dtype)
    if name.startswith("ARG_"):
        y = layers.arg_extreme(graph, name, x, axes[0])
    else:
        scale = {"MEAN": 0.02, "SUM": 0.9}.get(name, 0.05)
        y = layers.reduce(graph, name, x, axes, _quantization(dtype, scale))
    label = f"{name.lower()} {dtype} {_dimensions(shape)} axes {','.join(map(str, axes))}"
    return Case(label, graph.serialize(y))


def trivial() -> Case:
    """As near to no work as a model can be: timing it gives the cost of calling an engine."""
    graph, x = _start((1, 1), "float32")
    return Case("trivial", graph.serialize(layers.reshape(graph, x, (1,))))


def generated() -> Iterator[Case]:
    for name in ("MAX_POOL_2D", "AVERAGE_POOL_2D"):
        for shape in ((90, 120, 1), (60, 80, 3), (40, 44, 8), (14, 18, 72)):
            yield pool(name, "int8", shape, size=2, stride=2)
            yield pool(name, "int8", shape, size=3, stride=1)
        yield pool(name, "int8", (28, 28, 24), size=3, stride=2)
        yield pool(name, "int8", (28, 28, 24), size=9, stride=1)
        for dtype in ("uint8", "int16", "float32"):
            yield pool(name, dtype, (30, 26, 20), size=3, stride=2)
        yield pool(name, "float32", (60, 80, 3), size=2, stride=2)
    yield pool("L2_POOL_2D", "float32", (30, 26, 20), size=2, stride=2)

    for name in ("MEAN", "REDUCE_MAX"):
        for dtype in ("int8", "float32"):
            for axis in range(3):
                yield reduction(name, dtype, (24, 30, 40), [axis])
        for channels in (1, 3, 8):
            yield reduction(name, "int8", (1, 60, 50, channels), [1, 2])
        yield reduction(name, "int8", (1, 60, 50, 3), [3])
    for dtype in ("int8", "uint8", "int16", "int32", "int64", "float32"):
        yield reduction("SUM", dtype, (1, 120, 56), [1])
    yield reduction("REDUCE_MIN", "int16", (1, 120, 56), [2])
    yield reduction("REDUCE_ANY", "bool", (1, 120, 56), [1])
    yield reduction("ARG_MAX", "int8", (1, 40, 40, 21), [3])
    yield reduction("ARG_MAX", "float32", (4, 1000), [1])
    yield from from_paths([_DEMO_MODEL])
