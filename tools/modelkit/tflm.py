"""Runs models on TensorFlow Lite Micro's reference kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modelkit import reading, wheels
from modelkit.isolation import call_isolated
from modelkit.tensors import Array


def load(model: bytes, inputs: Sequence[Array], arena_bytes: int = 4 << 20) -> Any:
    """An interpreter that is ready to invoke. It may abort the process."""
    interpreter = wheels.tflm().Interpreter.from_bytes(model, arena_size=arena_bytes)
    for index, values in enumerate(inputs):
        interpreter.set_input(values, index)
    return interpreter


def run(model: bytes, inputs: Sequence[Array]) -> list[Array]:
    """The model's outputs. Raises IsolatedCallError if TFLM refuses or aborts."""
    wheels.tflm()  # Here, so that a missing wheel raises its own error.

    def infer() -> list[Array]:
        interpreter = load(model, inputs)
        interpreter.invoke()
        return [interpreter.get_output(i) for i in range(len(reading.outputs_of(model)))]

    return call_isolated(infer)


def run_sequence(model: bytes, inputs: Sequence[Array]) -> list[Array]:
    """The same, where each array has a first axis of steps, and the model's state carries on."""
    wheels.tflm()

    def infer() -> list[Array]:
        interpreter = load(model, [])
        steps = []
        for step in range(len(inputs[0])):
            for index, values in enumerate(inputs):
                interpreter.set_input(np.array(values[step]), index)
            interpreter.invoke()
            steps.append([interpreter.get_output(i) for i in range(len(reading.outputs_of(model)))])
        return [np.stack(each) for each in zip(*steps, strict=True)]

    return call_isolated(infer)
