"""A model that is run for several steps. Each of its inputs' values has a first axis of steps."""

from functools import partial

import numpy as np

from comparison import assert_tarn_gives
from modelkit.graph import Options
from modelkit.tensors import random_values
from random_case import BuiltCase

STEPS = 9


class SequenceCase(BuiltCase):
    """If TFLM is no oracle, its builder sets `expected`."""

    def feed(self, values, quantization=None):
        self.inputs.append(values)
        return self.graph.input(values.shape[1:], values.dtype.name, quantization)

    def random_input(self, shape, dtype):
        return super().random_input((STEPS, *shape), dtype)

    def spread_input(self, shape, dtype):
        """Integers of every magnitude, with a loudness for each step, and no quantisation."""
        bits = 8 * np.dtype(dtype).itemsize
        shifts = self.rng.integers(0, bits, (STEPS, *[1] * len(shape))).astype(dtype)
        return self.feed(random_values(self.rng, (STEPS, *shape), dtype) >> shifts)

    def custom(self, name, inputs, outputs, **options):
        """`outputs` are pairs of a shape and a type."""
        tensors = [self.graph.tensor(*output) for output in outputs]
        self.graph.operator_with_outputs(name, inputs, tensors, Options("custom", options))
        return tensors


def generator(build, *arguments):
    return partial(SequenceCase, build, arguments)


def assert_sequence_gives(tarn, case, expected, **tolerances):
    assert_tarn_gives(tarn, case.model(), case.inputs, expected, flags=["--sequence"], **tolerances)
