"""The interpreter: Tarn's own `run`, and LiteRT's methods on top of it."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from tarn_ml import _native
from tarn_ml._arguments import Array, choice, int32
from tarn_ml._tensors import TensorInfo, checked_input, litert_details

_MAX_ITERATIONS = 1_000_000
_NEEDS_SHAPE = "has free axes"  # The loader's words.


def backends() -> list[str]:
    """The back ends that this processor supports, fastest first."""
    return _native.backends()


class Interpreter:
    """A loaded model. It can be pickled, with its state, and threads can share it through `run`.

    Give the model as a path or as bytes. If it can't run, ValueError lists every problem.
    `signature` names the one to run. An inference fails after `max_iterations` turns of its loops,
    unless that is 0. `num_threads` is there for LiteRT's scripts: an inference takes one thread.
    """

    # What an interpreter that an earlier release pickled has.
    _signature: str | None = None
    _max_iterations = _MAX_ITERATIONS
    _input_shapes: tuple[tuple[int, ...], ...] = ()

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | bytearray | memoryview | None = None,
        *,
        plan: Literal["speed", "memory"] = "speed",
        backend: str | None = None,
        num_threads: int | None = None,
        signature: str | None = None,
        max_iterations: SupportsIndex = _MAX_ITERATIONS,
    ) -> None:
        if isinstance(model_path, bytes | bytearray | memoryview):
            raise TypeError("the first argument is a path: give a model's bytes as model_content")
        if model_path is not None and model_content is None:
            self._model = Path(model_path).read_bytes()
        elif model_content is not None and model_path is None:
            self._model = bytes(memoryview(model_content))
        else:
            raise ValueError("give either model_path or model_content")
        self._plan = plan
        self._backend = backend
        self._signature = signature
        self._max_iterations = int32(max_iterations, "max_iterations")
        if self._max_iterations < 0:
            raise ValueError("max_iterations can't be negative")
        self._load()

    def _new_engine(self) -> _native.Engine:
        plan = choice(_native.Plan, self._plan, "plan")
        return _native.Engine(self._model, plan, self._backend, self._signature, self._input_shapes)

    def _load(self) -> None:
        """A model that can't take its inputs' stored shapes waits for resize_tensor_input."""
        try:
            self._loaded: _native.Engine | None = self._new_engine()
            described = self._loaded.tensors()
        except ValueError as error:
            if _NEEDS_SHAPE not in str(error):
                raise
            self._loaded = None
            described = _native.stored_tensors(self._model, self._signature)
        self._inputs, self._outputs = (
            tuple(
                TensorInfo(name, index, shape, np.dtype(dtype), quantization, free_axes)
                for name, index, shape, dtype, quantization, free_axes in tensors
            )
            for tensors in described
        )
        # LiteRT's methods work on these, by index. NumPy owns them, so no view can dangle.
        self._values = {t.index: np.zeros(t.shape, t.dtype) for t in self._inputs + self._outputs}
        self._has_outputs = False

    @property
    def _engine(self) -> _native.Engine:
        if self._loaded is None:
            self._loaded = self._new_engine()
        return self._loaded

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_loaded"}
        state["saved_state"] = self.save_state() if self._loaded is not None else None
        # Or else copy.copy would leave two interpreters with one set of tensors.
        return state | {"_values": {index: array.copy() for index, array in self._values.items()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._loaded = None
        if (saved := vars(self).pop("saved_state", None)) is not None:
            self.restore_state(saved)

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        return self._outputs

    @property
    def backend(self) -> str:
        """The name of the back end in use."""
        return self._engine.backend

    @property
    def arena_bytes(self) -> int:
        """On this machine. `tarn inspect --target` gives a device's."""
        return self._engine.arena_bytes

    def run(self, *inputs: ArrayLike) -> list[Array]:
        """One inference, from an array for each input to a new array for each output."""
        if len(inputs) != len(self._inputs):
            raise ValueError(f"the model has {len(self._inputs)} input(s), not {len(inputs)}")
        return self._engine.run(
            list(map(checked_input, self._inputs, inputs)), self._max_iterations
        )

    def save_state(self) -> bytes:
        """What the model remembers. The bytes suit any plan, signature, machine or device."""
        return self._engine.save_state()

    def restore_state(self, state: bytes | bytearray | memoryview) -> None:
        """Goes on from what `save_state` gave. After a ValueError, nothing has changed."""
        self._engine.restore_state(bytes(memoryview(state)))

    # The rest is LiteRT's interface.

    def reset_all_variables(self) -> None:
        """Gives the model the state that it had when it was loaded."""
        self._engine.reset()

    def allocate_tensors(self) -> None:
        """Loading has allocated them. It only fails if an input still needs its shape."""
        self._loaded = self._engine

    def get_input_details(self) -> list[dict[str, Any]]:
        return [litert_details(tensor) for tensor in self._inputs]

    def get_output_details(self) -> list[dict[str, Any]]:
        return [litert_details(tensor) for tensor in self._outputs]

    def resize_tensor_input(
        self, input_index: SupportsIndex, tensor_size: Iterable[SupportsIndex], strict: bool = False
    ) -> None:
        """Loads the model again, with other sizes for free axes. Its state starts anew."""
        tensor = _find(self._inputs, input_index, "input")
        shape = tuple(int32(size, "a dimension") for size in tensor_size)
        if shape == tensor.shape:
            return
        fixed = [axis for axis in range(len(tensor.shape)) if axis not in tensor.free_axes]
        if len(shape) != len(tensor.shape) or any(shape[i] != tensor.shape[i] for i in fixed):
            raise ValueError(
                f"input {tensor.name!r} can't go from {tensor.shape} to {shape}: its axes {fixed} "
                "are fixed. Run one item at a time, or convert the model with that shape"
            )
        before = self._input_shapes
        shapes = [*before, *[()] * (len(self._inputs) - len(before))]
        shapes[self._inputs.index(tensor)] = shape
        self._input_shapes = tuple(shapes)
        try:
            self._load()
        except ValueError:
            self._input_shapes = before
            raise

    def set_tensor(self, tensor_index: SupportsIndex, value: ArrayLike) -> None:
        """Copies an input in. It stays until it is set again, and starts as zeros."""
        tensor = _find(self._inputs, tensor_index, "input")
        self._values[tensor.index][...] = checked_input(tensor, value)

    def invoke(self) -> None:
        self._has_outputs = False
        inputs = [self._values[tensor.index] for tensor in self._inputs]
        results = self._engine.run(inputs, self._max_iterations)
        for tensor, result in zip(self._outputs, results, strict=True):
            self._values[tensor.index][...] = result
        self._has_outputs = True

    def get_tensor(self, tensor_index: SupportsIndex) -> Array:
        """A copy of an input or an output."""
        tensor = _find(self._inputs + self._outputs, tensor_index, "input or output")
        if not self._has_outputs and tensor not in self._inputs:
            raise RuntimeError("there are no outputs yet: call invoke first")
        return self._values[tensor.index].copy()

    def tensor(self, tensor_index: SupportsIndex) -> Callable[[], Array]:
        """A function that gives a view of an input or an output. The view is safe to keep."""
        tensor = _find(self._inputs + self._outputs, tensor_index, "input or output")
        return self._values[tensor.index].view


def _find(tensors: tuple[TensorInfo, ...], index: SupportsIndex, what: str) -> TensorInfo:
    number = int32(index, "a tensor's index")
    for tensor in tensors:
        if tensor.index == number:
            return tensor
    known = [tensor.index for tensor in tensors]
    raise ValueError(f"tensor {number} is no {what} of the model: those are {known}")
