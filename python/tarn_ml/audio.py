"""The stages of an audio front end, with no model. They give what the Signal operators would.

Each takes one frame, as a vector. Any integers will do, if they fit the stage's type.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tarn_ml import _native
from tarn_ml._arguments import Array, int32, packed

__all__ = [
    "auto_scale",
    "energy",
    "filter_bank",
    "irfft",
    "logarithm",
    "pcan",
    "rfft",
    "square_root",
    "subtract_noise",
    "window",
]

_MAX_ELEMENTS = 2**27


def window(samples: ArrayLike, weights: ArrayLike, shift: int) -> NDArray[np.int16]:
    """(sample * weight) >> shift, saturated."""
    return _native.window(
        _vector(samples, "int16", "samples"),
        _vector(weights, "int16", "weights"),
        int32(shift, "shift"),
    )


def auto_scale(samples: ArrayLike) -> tuple[NDArray[np.int16], int]:
    """Shifts the samples left as far as the loudest allows. Also returns how far that is."""
    return _native.auto_scale(_vector(samples, "int16", "samples"))


def rfft(samples: ArrayLike, length: int) -> Array:
    """length / 2 + 1 pairs of a real and an imaginary part, in the samples' type.

    That is float32, int16 or int32. Integer results are divided by the length.
    """
    return _transform(samples, length, inverse=False)


def irfft(spectrum: ArrayLike, length: int) -> Array:
    """The inverse of `rfft`. It divides by the length in every type."""
    return _transform(spectrum, length, inverse=True)


def energy(spectrum: ArrayLike) -> NDArray[np.uint32]:
    """The squared magnitude of each pair."""
    pairs = _vector(spectrum, "int16", "spectrum")
    if pairs.size % 2:
        raise ValueError("the spectrum must be pairs of a real and an imaginary part")
    return _native.energy(pairs)


def filter_bank(
    energies: ArrayLike,
    *,
    weights: ArrayLike,
    unweights: ArrayLike,
    frequency_starts: ArrayLike,
    weight_starts: ArrayLike,
    widths: ArrayLike,
) -> NDArray[np.uint64]:
    """Channel c is the sum of band c times its unweights, and band c + 1 times its weights."""
    return _native.filter_bank(
        _vector(energies, "uint32", "energies"),
        _vector(weights, "int16", "weights"),
        _vector(unweights, "int16", "unweights"),
        _vector(frequency_starts, "int16", "frequency_starts"),
        _vector(weight_starts, "int16", "weight_starts"),
        _vector(widths, "int16", "widths"),
    )


def square_root(energies: ArrayLike, bits: int = 0) -> NDArray[np.uint32]:
    """The nearest root, shifted right by the bits that `auto_scale` gave."""
    return _native.square_root(_vector(energies, "uint64", "energies"), int32(bits, "bits"))


def subtract_noise(
    signal: ArrayLike,
    estimates: ArrayLike,
    *,
    smoothing: int,
    one_minus_smoothing: int,
    alternate_smoothing: int,
    alternate_one_minus_smoothing: int,
    min_signal_remaining: int,
    smoothing_bits: int,
    spectral_subtraction_bits: int,
    clamping: bool = False,
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Returns the signal less its noise, and the estimates for the next frame. They start at 0."""
    fractions = [
        smoothing,
        one_minus_smoothing,
        alternate_smoothing,
        alternate_one_minus_smoothing,
        min_signal_remaining,
    ]
    return _native.subtract_noise(
        _vector(signal, "uint32", "signal"),
        _vector(estimates, "uint32", "estimates"),
        _vector(fractions, "uint32", "the fractions").tolist(),
        int32(smoothing_bits, "smoothing_bits"),
        int32(spectral_subtraction_bits, "spectral_subtraction_bits"),
        bool(clamping),
    )


def pcan(
    signal: ArrayLike, estimates: ArrayLike, gains: ArrayLike, snr_shift: int
) -> NDArray[np.uint32]:
    """Scales each channel by the gain that a table of 125 gives its noise, and compresses it."""
    return _native.pcan(
        _vector(signal, "uint32", "signal"),
        _vector(estimates, "uint32", "estimates"),
        _vector(gains, "int16", "gains"),
        int32(snr_shift, "snr_shift"),
    )


def logarithm(
    signal: ArrayLike, input_correction_bits: int, output_scale: int
) -> NDArray[np.int16]:
    """output_scale * log(signal << input_correction_bits), saturated."""
    return _native.logarithm(
        _vector(signal, "uint32", "signal"),
        int32(input_correction_bits, "input_correction_bits"),
        int(_vector([output_scale], "uint32", "output_scale")[0]),
    )


def _vector(values: ArrayLike, dtype: str, what: str) -> Array:
    array = np.asarray(values)
    if array.ndim != 1 or array.size > _MAX_ELEMENTS:
        raise ValueError(f"{what} must be a vector of at most 2^27, not of shape {array.shape}")
    if array.dtype.name != dtype and array.size:
        limits = np.iinfo(dtype)
        is_whole = array.dtype.kind in "iu"
        if not is_whole or int(array.min()) < limits.min or int(array.max()) > limits.max:
            raise ValueError(f"{what} must be integers that fit {dtype}")
    return packed(array.astype(dtype, copy=False))


@lru_cache(maxsize=8)
def _prepared(dtype: str, length: int, inverse: bool) -> _native.Fft:
    return _native.Fft(np.zeros(0, dtype), max(length, 0), inverse)


def _transform(values: ArrayLike, length: int, *, inverse: bool) -> Array:
    array = np.asarray(values)
    dtype = array.dtype.name
    if dtype not in ("float32", "int16", "int32"):
        raise ValueError(f"the array is {dtype}, but must be one of float32, int16, int32")
    fft = _prepared(dtype, int32(length, "length"), inverse)
    return fft.run(_vector(array, dtype, "the array"))
