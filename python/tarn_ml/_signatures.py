"""LiteRT's way to call a model by the names of its inputs and outputs."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tarn_ml import _native
from tarn_ml._arguments import Array
from tarn_ml._stored import port_details
from tarn_ml._tensors import TensorInfo

if TYPE_CHECKING:
    from tarn_ml._interpreter import Interpreter


class SignatureRunner:
    """One signature of an interpreter's model. All its signatures share their variables."""

    def __init__(
        self, interpreter: "Interpreter | None" = None, signature_key: str | None = None
    ) -> None:
        if interpreter is None:
            raise ValueError("give an interpreter, or call its get_signature_runner")
        known = _native.signatures(interpreter._model)
        if signature_key is None and len(known) == 1:
            (signature_key,) = known
        if signature_key is None or signature_key not in known:
            raise ValueError(f"name one of the model's signatures, which are {list(known)}")
        subgraph, self._inputs, self._outputs = known[signature_key]
        self._owner = interpreter
        self._interpreter = interpreter._for_signature(signature_key, subgraph)

    def __call__(self, **kwargs: ArrayLike) -> dict[str, Array]:
        """One inference. An input of another shape than before is resized."""
        if kwargs.keys() != self._inputs.keys():
            raise ValueError(f"the inputs are {list(self._inputs)}, not {list(kwargs)}")
        own = self._interpreter
        for name, value in kwargs.items():
            own.resize_tensor_input(self._inputs[name], np.shape(value))
        own.allocate_tensors()
        for name, value in kwargs.items():
            own.set_tensor(self._inputs[name], value)
        self._owner._invoke_signature(own)
        return {name: own.get_tensor(index) for name, index in self._outputs.items()}

    def get_input_details(self) -> dict[str, dict[str, Any]]:
        return _details(self._inputs, self._interpreter.inputs)

    def get_output_details(self) -> dict[str, dict[str, Any]]:
        return _details(self._outputs, self._interpreter.outputs)


def _details(names: dict[str, int], ports: tuple[TensorInfo, ...]) -> dict[str, dict[str, Any]]:
    return {name: port_details(p) for name, i in names.items() for p in ports if p.index == i}
