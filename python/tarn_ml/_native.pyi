from collections.abc import Sequence
from enum import Enum
from typing import Any, TypeAlias

from numpy.typing import NDArray

# The Python files look these enums' members up by name.
class Plan(Enum): ...  # type: ignore[misc]
class Pool(Enum): ...  # type: ignore[misc]
class Padding(Enum): ...  # type: ignore[misc]
class Activation(Enum): ...  # type: ignore[misc]
class Reduction(Enum): ...  # type: ignore[misc]
class Extreme(Enum): ...  # type: ignore[misc]

_ScaleAndZero: TypeAlias = tuple[float, int]
# The name, the index in the file, the shape, the type's name and the quantisation.
_Tensor: TypeAlias = tuple[str, int, tuple[int, ...], str, _ScaleAndZero | None]

class Engine:
    def __init__(
        self, model: bytes, plan: Plan, backend: str | None, signature: str | None, /
    ) -> None: ...
    @property
    def backend(self) -> str: ...
    @property
    def arena_bytes(self) -> int: ...
    def tensors(self) -> tuple[list[_Tensor], list[_Tensor]]: ...
    def run(self, inputs: Sequence[NDArray[Any]], max_iterations: int, /) -> list[NDArray[Any]]: ...
    def reset(self) -> None: ...
    def save_state(self) -> bytes: ...
    def restore_state(self, state: bytes, /) -> None: ...

def backends() -> list[str]: ...
def pool(
    kind: Pool,
    values: NDArray[Any],
    window: tuple[int, int],
    stride: tuple[int, int],
    padding: Padding,
    activation: Activation,
    quantization: _ScaleAndZero,
    output_quantization: _ScaleAndZero,
    /,
) -> NDArray[Any]: ...
def reduce(
    kind: Reduction,
    values: NDArray[Any],
    axes: Sequence[int],
    keep_dims: bool,
    quantization: _ScaleAndZero,
    output_quantization: _ScaleAndZero,
    /,
) -> NDArray[Any]: ...
def arg_extreme(kind: Extreme, values: NDArray[Any], axis: int, /) -> NDArray[Any]: ...
