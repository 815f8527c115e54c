"""A model under construction with its input values, and the random choices that fill it."""

import math
import os
import zlib

import numpy as np

from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import QUANTIZED_TYPES, Quantization, random_values

ALL_TYPES = ("float32", "int8", "uint8", "int16", "int32", "int64", "bool")
SEEDS = int(os.environ.get("TARN_SEEDS", "12"))  # Random cases of each kind.

# Few channels, and counts on both sides of the vector widths.
CHANNEL_COUNTS = (1, 1, 2, 3, 3, 4, 5, 8, 8, 13, 16, 17, 24, 31, 32, 33, 64, 67)


def rng_for(*words):
    return np.random.default_rng(zlib.crc32(" ".join(map(str, words)).encode()))


class Case:
    """The same name and seed always give the same case, whichever other tests run."""

    def __init__(self, name, seed):
        self.rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
        self.graph = Graph()
        self.inputs = []

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def activation(self):
        return self.pick("NONE", "NONE", "NONE", "RELU", "RELU6", "RELU_N1_TO_1")

    def shape(self, rank, most_elements=6000):
        shape = [self.pick(1, 2, 3, 4, 5, 7, 9, 16, 33, 70, 130) for _ in range(rank)]
        while math.prod(shape) > most_elements:
            axis = self.rng.integers(rank)
            shape[axis] = (shape[axis] + 1) // 2
        return tuple(shape)

    def window(self, largest, dilated=False):
        def pair(*choices):
            first = self.pick(*choices)
            return first, first if self.chance(0.6) else self.pick(*choices)

        size = pair(1, 2, 3, 3, self.between(1, largest), self.between(1, largest))
        dilation = pair(1, 2, 3) if dilated and self.chance(0.4) else (1, 1)
        return Window(size, pair(1, 1, 1, 2, 2, 3, 5), self.pick("SAME", "VALID"), dilation)

    def image_shape(self, window):
        """A shape that `window` fits. With SAME padding, the window may be the larger."""
        height, width = (
            self.between(window.extent(axis) if window.padding == "VALID" else 1, most)
            for axis, most in enumerate((window.extent(0) + 12, window.extent(1) + 24))
        )
        return self.pick(1, 1, 2, 3), height, width, self.pick(*CHANNEL_COUNTS)

    def quantization(self, dtype, low=-4.0, high=4.0):
        """Covers roughly low..high and zero, so that few values saturate. None if not quantised."""
        if dtype not in QUANTIZED_TYPES:
            return None
        limits = np.iinfo(dtype)
        low = min(low, 0.0) * self.rng.uniform(0.9, 1.6)
        high = max(high, 0.0) * self.rng.uniform(0.9, 1.6)
        if dtype == "int16":
            return Quantization((max(-low, high) or 1.0) / limits.max)
        scale = ((high - low) or 1.0) / (limits.max - limits.min)
        return Quantization(scale, limits.min + round(-low / scale))

    def input_quantization(self, dtype):
        """Mostly around zero, sometimes with the zero point at an end of the type's range."""
        ranges = ((-3, 3), (-3, 3), (-1, 4), (0, 4), (-4, 0))
        return self.quantization(dtype, *self.pick(*ranges))

    def feed(self, values, quantization=None):
        self.inputs.append(values)
        return self.graph.input(values.shape, values.dtype.name, quantization)

    def random_input(self, shape, dtype):
        return self.feed(random_values(self.rng, shape, dtype), self.input_quantization(dtype))

    def random_constant(self, shape, dtype):
        return self.graph.constant(random_values(self.rng, shape, dtype), self.quantization(dtype))


class GeneratedCase(Case):
    """It draws from `rng`, and collects its outputs and, where it knows them, their values."""

    def __init__(self, rng):
        super().__init__("", 0)
        self.rng = rng
        self.outputs = []
        self.expected = []

    def model(self):
        return self.graph.serialize(*self.outputs)


class BuiltCase(GeneratedCase):
    """`build(case, *arguments)` returns its output, or a list of them."""

    def __init__(self, build, arguments, rng):
        super().__init__(rng)
        outputs = build(self, *arguments)
        self.outputs = outputs if isinstance(outputs, list) else [outputs]
