"""The interpreter: Tarn's own `run`, and LiteRT's methods on top of it."""

import copy
import enum
import math
import os
import struct
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from tarn_ml import _native
from tarn_ml._arguments import Array, choice, int32
from tarn_ml._signatures import SignatureRunner
from tarn_ml._stored import port_details, stored_tensors
from tarn_ml._tensors import TensorInfo, checked_input

_MAX_ITERATIONS = 1_000_000
_MAX_THREADS = 16
_MAX_ELEMENTS = 1 << 30
_NEEDS_SHAPE = "has free axes"  # The loader's words.


class OpResolverType(enum.Enum):
    """LiteRT's choices of kernels. Tarn takes any, and its results are the same."""

    AUTO = 0
    BUILTIN = 1
    BUILTIN_REF = 2
    BUILTIN_WITHOUT_DEFAULT_DELEGATES = 3


class ModelNotFoundError(FileNotFoundError, ValueError):
    """LiteRT's scripts expect a ValueError."""


def _read_model(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except FileNotFoundError as error:
        raise ModelNotFoundError(error.errno, error.strerror, error.filename) from None


def backends() -> list[str]:
    """The back ends that this processor supports, fastest first."""
    return _native.backends()


class Interpreter:
    """A loaded model. It can be pickled, with its state, and threads can share it through `run`.

    Give the model as a path or as bytes. If it can't run, ValueError lists every problem.
    `signature` names the one to run. An inference fails after `max_iterations` turns of its loops,
    unless that is 0. The arguments before `plan` are LiteRT's. Of the experimental ones only
    `experimental_preserve_all_tensors` has an effect. An inference takes `num_threads`, up to 16,
    and gives the same bytes with any.
    """

    # What an interpreter that an earlier release pickled has.
    _signature: str | None = None
    _max_iterations = _MAX_ITERATIONS
    _input_shapes: tuple[tuple[int, ...], ...] = ()
    _preserves_all = False
    _threads = 1
    # With _preserves_all, the state and the inputs that the last `invoke` began with.
    _last_start: tuple[bytes, list[Array]] | None = None
    # One for each other signature that has a runner.
    _others: tuple["Interpreter", ...] = ()

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | bytearray | memoryview | None = None,
        experimental_delegates: Iterable[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: enum.Enum = OpResolverType.AUTO,
        experimental_preserve_all_tensors: bool = False,
        experimental_disable_delegate_clustering: bool = False,
        experimental_default_delegate_latest_features: bool = False,
        experimental_compress_quantization_zero_points: bool = False,
        experimental_disable_delegate_node_fusion: bool = False,
        experimental_force_delegate_node_profiling: bool = False,
        *,
        plan: Literal["speed", "memory"] = "speed",
        backend: str | None = None,
        signature: str | None = None,
        max_iterations: SupportsIndex = _MAX_ITERATIONS,
    ) -> None:
        if isinstance(model_path, bytes | bytearray | memoryview):
            raise TypeError("the first argument is a path: give a model's bytes as model_content")
        if model_path is not None and model_content is None:
            self._model = _read_model(model_path)
        elif model_content is not None and model_path is None:
            self._model = bytes(memoryview(model_content))
        else:
            raise ValueError("give either model_path or model_content")
        self._preserves_all = experimental_preserve_all_tensors
        # LiteRT takes -1 for its default, which is 1.
        threads = 1 if num_threads is None else int32(num_threads, "num_threads")
        self._threads = min(max(threads, 1), _MAX_THREADS)
        self._plan = plan
        self._backend = backend
        self._signature = signature
        self._max_iterations = int32(max_iterations, "max_iterations")
        if self._max_iterations < 0:
            raise ValueError("max_iterations can't be negative")
        self._load()

    def _new_engine(self, *extra_outputs: int) -> _native.Engine:
        plan = choice(_native.Plan, self._plan, "plan")
        return _native.Engine(
            self._model,
            plan,
            self._backend,
            self._signature,
            self._input_shapes,
            extra_outputs,
            self._threads,
        )

    def _load(self, may_wait: bool = False) -> None:
        """A model that can't take its inputs' shapes may wait for resize_tensor_input."""
        try:
            self._loaded: _native.Engine | None = self._new_engine()
            described = self._loaded.tensors()
        except ValueError as error:
            if not may_wait and _NEEDS_SHAPE not in str(error):
                raise
            self._loaded = None
            described = _native.stored_ports(self._model, self._signature)
        inputs, self._outputs = (
            tuple(
                TensorInfo(name, index, shape, np.dtype(dtype), quantization, free_axes)
                for name, index, shape, dtype, quantization, free_axes in tensors
            )
            for tensors in described
        )
        given = dict(enumerate(self._input_shapes))
        self._inputs = tuple(
            replace(t, shape=given.get(i) or t.shape) for i, t in enumerate(inputs)
        )
        # LiteRT's methods work on these, by index. NumPy owns them, so no view can dangle.
        self._values = {t.index: np.zeros(t.shape, t.dtype) for t in self._inputs + self._outputs}
        self._last_start = None

    @property
    def _engine(self) -> _native.Engine:
        if self._loaded is None:
            self._loaded = self._new_engine()
        return self._loaded

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_loaded"}
        state["saved_state"] = self.save_state() if self._loaded is not None else None
        # Or else copy.copy would leave two interpreters with one set of tensors.
        state["_values"] = {index: array.copy() for index, array in self._values.items()}
        state["_others"] = tuple(map(copy.copy, self._others))
        return state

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
        for other in self._others:
            other.reset_all_variables()

    def allocate_tensors(self) -> None:
        """Loading has allocated them. It only fails if an input still needs its shape."""
        self._loaded = self._engine

    def get_input_details(self) -> list[dict[str, Any]]:
        return [port_details(tensor) for tensor in self._inputs]

    def get_output_details(self) -> list[dict[str, Any]]:
        return [port_details(tensor) for tensor in self._outputs]

    def get_tensor_details(self, subgraph_index: SupportsIndex = 0) -> list[dict[str, Any]]:
        """Every tensor of a subgraph. All but inputs and outputs have their stored shapes."""
        subgraph = self._subgraph(subgraph_index)
        ports = self._inputs + self._outputs if subgraph == self._subgraph() else ()
        shapes = {port.index: port.shape for port in ports}
        return [
            replace(tensor, shape=shapes.get(tensor.index, tensor.shape)).details()
            for tensor in stored_tensors(self._model, subgraph)
        ]

    def num_subgraphs(self) -> int:
        return _native.subgraph_count(self._model)

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        return {
            name: {"inputs": sorted(inputs), "outputs": sorted(outputs)}
            for name, (_, inputs, outputs) in _native.signatures(self._model).items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        """The key may be left out if the model has one signature."""
        return SignatureRunner(self, signature_key)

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
            # Several inputs are resized one by one, and may disagree until the last.
            is_possible = min(shape) >= 0 and math.prod(shape) <= _MAX_ELEMENTS
            self._load(may_wait=len(shapes) > 1 and is_possible)
        except ValueError:
            self._input_shapes = before
            raise

    def set_tensor(self, tensor_index: SupportsIndex, value: ArrayLike) -> None:
        """Copies an input in. It stays until it is set again, and starts as zeros."""
        tensor = _find(self._inputs, tensor_index, "input")
        self._values[tensor.index][...] = checked_input(tensor, value)

    def invoke(self) -> None:
        inputs = [self._values[tensor.index] for tensor in self._inputs]
        if self._preserves_all:
            self._last_start = self.save_state(), [values.copy() for values in inputs]
        results = self._engine.run(inputs, self._max_iterations)
        for tensor, result in zip(self._outputs, results, strict=True):
            self._values[tensor.index][...] = result

    def get_tensor(self, tensor_index: SupportsIndex, subgraph_index: SupportsIndex = 0) -> Array:
        """A copy of an input, an output or a constant. Outputs start as zeros.

        With experimental_preserve_all_tensors, it also gives any other tensor of the last `invoke`,
        by running that inference again.
        """
        index = int32(tensor_index, "a tensor's index")
        is_own = subgraph_index == 0 or self._subgraph(subgraph_index) == self._subgraph()
        if is_own and index in self._values:
            return self._values[index].copy()
        subgraph = self._subgraph(subgraph_index)
        found = [t for t in stored_tensors(self._model, subgraph) if t.index == index]
        if not found:
            raise ValueError(f"tensor {index} is no input or output, nor any other of the model")
        if (constant := found[0].constant(self._model)) is not None:
            return constant
        if not is_own:
            raise ValueError(f"of subgraph {subgraph}'s tensors, only constants can be read")
        if not self._preserves_all:
            raise ValueError(
                f"tensor {index} is not kept: give experimental_preserve_all_tensors=True"
            )
        if self._last_start is None:
            return np.zeros(found[0].shape, found[0].dtype)
        state, inputs = self._last_start
        engine = self._new_engine(index)
        engine.restore_state(state)
        return engine.run(inputs, self._max_iterations)[-1]

    def tensor(self, tensor_index: SupportsIndex) -> Callable[[], Array]:
        """A function that gives a view of an input or an output. The view is safe to keep."""
        tensor = _find(self._inputs + self._outputs, tensor_index, "input or output")
        return self._values[tensor.index].view

    def _subgraph(self, index: SupportsIndex = 0) -> int:
        """0 stands for the one that this interpreter runs."""
        number = int32(index, "a subgraph's index")
        if number != 0 or self._signature is None:
            return number
        return _native.signatures(self._model)[self._signature][0]

    # These serve SignatureRunner. Each signature has an interpreter of its own, and they pass
    # their variables on as saved state.

    def _for_signature(self, name: str, subgraph: int) -> "Interpreter":
        for known in (self, *self._others):
            if known._subgraph() == subgraph:
                return known
        new = Interpreter(
            model_content=self._model,
            num_threads=self._threads,
            plan=self._plan,
            backend=self._backend,
            signature=name,
            max_iterations=self._max_iterations,
        )
        for known in self._others:
            known._pass_state_to(new)
        self._others += (new,)
        return new

    def _invoke_signature(self, chosen: "Interpreter") -> None:
        self._pass_state_to(chosen)
        chosen.invoke()
        for other in (self, *self._others):
            chosen._pass_state_to(other)

    def _pass_state_to(self, other: "Interpreter") -> None:
        if other is self or self._loaded is None or other._loaded is None:
            return
        # A restore refuses state that has none of its variables, as another model's.
        state = self.save_state()
        if _variable_keys(state) & _variable_keys(other.save_state()):
            other.restore_state(state)


def _variable_keys(state: bytes) -> set[int]:
    """docs/state.md gives the format."""
    header, entry = struct.Struct("<4s2i"), struct.Struct("<Qi")
    keys, offset = set(), header.size
    while offset < len(state):
        key, size = entry.unpack_from(state, offset)
        keys.add(key)
        offset += entry.size + size
    return keys


def _find(tensors: tuple[TensorInfo, ...], index: SupportsIndex, what: str) -> TensorInfo:
    number = int32(index, "a tensor's index")
    for tensor in tensors:
        if tensor.index == number:
            return tensor
    known = [tensor.index for tensor in tensors]
    raise ValueError(f"tensor {number} is no {what} of the model: those are {known}")
