"""Calls the library that is built from harness.cc."""

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from modelkit.tensors import Array

# Each function's result type, then its argument types.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "tarn_bench_create": (c_void_p,),
    "tarn_bench_destroy": (None, c_void_p),
    "tarn_bench_error": (c_char_p, c_void_p),
    "tarn_bench_fastest_backend": (c_char_p,),
    "tarn_bench_load": (c_bool, c_void_p, c_char_p, c_size_t, c_bool, c_int32),
    "tarn_bench_add_input": (c_bool, c_void_p, c_char_p, c_size_t),
    "tarn_bench_time": (c_double, c_void_p, c_int64),
    "tarn_bench_time_floor": (c_double, c_size_t, c_size_t, c_int64),
}


class Harness:
    def __init__(self, path: Path, threads: int = 1) -> None:
        self.threads = threads  # For each engine that can use more than one.
        self.library = ctypes.CDLL(str(path.resolve()))
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(self.library, name)
            function.restype, function.argtypes = result, arguments

    def fastest_backend(self) -> str:
        return str(self.library.tarn_bench_fastest_backend().decode())

    def time_floor(self, input_bytes: int, output_bytes: int, count: int) -> float:
        return float(self.library.tarn_bench_time_floor(input_bytes, output_bytes, count))


class LoadedModel:
    def __init__(
        self, harness: Harness, model: bytes, inputs: Sequence[Array], portable: bool
    ) -> None:
        self._library = library = harness.library
        self._bench = library.tarn_bench_create()
        weakref.finalize(self, library.tarn_bench_destroy, self._bench)
        self._check(
            library.tarn_bench_load(self._bench, model, len(model), portable, harness.threads)
        )
        for values in inputs:
            self._check(library.tarn_bench_add_input(self._bench, values.tobytes(), values.nbytes))

    def time(self, count: int) -> float:
        """Nanoseconds for `count` inferences."""
        nanoseconds = float(self._library.tarn_bench_time(self._bench, count))
        self._check(nanoseconds >= 0)
        return nanoseconds

    def _check(self, succeeded: bool) -> None:
        if not succeeded:
            raise RuntimeError(self._library.tarn_bench_error(self._bench).decode(errors="replace"))
