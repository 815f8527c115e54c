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
# The name, the index in the file, the shape, the type's name, the quantisation and the free axes.
_Tensor: TypeAlias = tuple[str, int, tuple[int, ...], str, _ScaleAndZero | None, tuple[int, ...]]

class Engine:
    def __init__(
        self,
        model: bytes,
        plan: Plan,
        backend: str | None,
        signature: str | None,
        input_shapes: Sequence[Sequence[int]],
        extra_outputs: Sequence[int],
        thread_count: int,
        /,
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

# The fields of a StoredTensor.
_Stored: TypeAlias = tuple[
    str, int, tuple[int, ...], tuple[int, ...], str, list[float], list[int], int, int | None
]
# The subgraph, and each input's and each output's tensor, by its name in the signature.
_Signature: TypeAlias = tuple[int, dict[str, int], dict[str, int]]

def stored_tensors(model: bytes, subgraph: int, /) -> list[_Stored]: ...
def subgraph_count(model: bytes, /) -> int: ...
def signatures(model: bytes, /) -> dict[str, _Signature]: ...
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

_Array: TypeAlias = NDArray[Any]

class Fft:
    def __init__(self, like: _Array, length: int, inverse: bool, /) -> None: ...
    def run(self, values: _Array, /) -> _Array: ...

def window(samples: _Array, weights: _Array, shift: int, /) -> _Array: ...
def auto_scale(samples: _Array, /) -> tuple[_Array, int]: ...
def energy(spectrum: _Array, /) -> _Array: ...
def filter_bank(
    energies: _Array,
    weights: _Array,
    unweights: _Array,
    frequency_starts: _Array,
    weight_starts: _Array,
    widths: _Array,
    /,
) -> _Array: ...
def square_root(energies: _Array, bits: int, /) -> _Array: ...
def subtract_noise(
    signal: _Array,
    estimates: _Array,
    fractions: Sequence[int],
    smoothing_bits: int,
    fraction_bits: int,
    clamping: bool,
    /,
) -> tuple[_Array, _Array]: ...
def pcan(signal: _Array, estimates: _Array, gains: _Array, snr_shift: int, /) -> _Array: ...
def logarithm(signal: _Array, correction_bits: int, scale: int, /) -> _Array: ...
def stored_ports(model: bytes, signature: str | None, /) -> tuple[list[_Tensor], list[_Tensor]]: ...
def max_pool_indices(
    values: NDArray[Any], window: tuple[int, int], stride: tuple[int, int], padding: Padding, /
) -> NDArray[Any]: ...
def unpool(
    pooled: NDArray[Any],
    indices: NDArray[Any],
    shape: Sequence[int],
    window: tuple[int, int],
    stride: tuple[int, int],
    padding: Padding,
    zero_point: int,
    /,
) -> NDArray[Any]: ...
def reduce_window(
    kind: Reduction,
    values: NDArray[Any],
    axes: Sequence[Sequence[int]],
    quantization: _ScaleAndZero,
    output_quantization: _ScaleAndZero,
    /,
) -> NDArray[Any]: ...
def power(values: NDArray[Any], exponent: float, /) -> NDArray[Any]: ...
def sign(values: NDArray[Any], /) -> NDArray[Any]: ...
def top_k(values: NDArray[Any], k: int, /) -> NDArray[Any]: ...
def reduce_segments(
    kind: Reduction, values: NDArray[Any], ids: NDArray[Any], segments: int, /
) -> NDArray[Any]: ...
