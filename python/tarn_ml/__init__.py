"""Runs .tflite models with the results that TensorFlow Lite Micro gives on a device."""

from tarn_ml import audio
from tarn_ml._interpreter import Interpreter, OpResolverType, backends
from tarn_ml._kernels import (
    argmax,
    argmin,
    max_pool_indices,
    pool,
    power,
    reduce,
    reduce_segments,
    reduce_window,
    sign,
    top_k,
    unpool,
)
from tarn_ml._signatures import SignatureRunner
from tarn_ml._tensors import TensorInfo

__all__ = [
    "Interpreter",
    "OpResolverType",
    "SignatureRunner",
    "TensorInfo",
    "argmax",
    "argmin",
    "audio",
    "backends",
    "max_pool_indices",
    "pool",
    "power",
    "reduce",
    "reduce_segments",
    "reduce_window",
    "sign",
    "top_k",
    "unpool",
]

__version__ = "0.1.0"
