"""Runs models on TensorFlow Lite Micro's reference kernels."""

from collections.abc import Sequence
from typing import Any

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
