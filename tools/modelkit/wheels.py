"""Late imports of the optional wheels, so that a missing one only stops what needs it."""

import functools
import importlib
from typing import Any


class MissingWheelError(Exception):
    """A wheel that has builds for few platforms is not installed."""


def _load(module: str, wheel: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingWheelError(f"the {wheel} wheel is not installed") from error


def tflm() -> Any:
    return _load("tflite_micro.python.tflite_micro.runtime", "tflite-micro")


def litert() -> Any:
    return _load("ai_edge_litert.interpreter", "ai-edge-litert")


@functools.cache
def schema() -> Any:
    """The classes generated from the .tflite schema. Both wheels have them."""
    try:
        return tflm().schema_fb
    except MissingWheelError:
        return _load("ai_edge_litert.schema_py_generated", "tflite-micro or ai-edge-litert")
