"""Loads a case on each engine, giving loops that can be timed."""

import itertools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import cases
from cases import Case
from harness import Harness, LoadedModel
from modelkit import reading, tflm, wheels

TITLES = {
    "tarn": "Tarn",
    "portable": "Tarn portable",
    "tflm": "TFLM",
    "xnnpack": "LiteRT XNNPACK",
    "litert": "LiteRT plain",
    "floor": "floor",
}

_TFLM_ARENA_BYTES = 64 << 20

# Repeats something a given number of times, and returns the nanoseconds that all of them took.
Loop = Callable[[int], float]


@dataclass(frozen=True)
class Runner:
    inference: Loop
    overhead: Loop | None = None  # The part of `inference` that is only the cost of calling it.
    keep_alive: object = None  # What the loops point into but don't own, such as a model's bytes.


def _python_loop(call: Callable[[], object]) -> Loop:
    def loop(count: int) -> float:
        start = time.perf_counter_ns()
        for _ in itertools.repeat(None, count):
            call()
        return time.perf_counter_ns() - start

    return loop


def _native(interpreter: Any) -> Any:
    """The C++ object under either peer's Python class. It is the cheapest way to call them."""
    return interpreter._interpreter


def _litert_interpreter(case: Case, xnnpack: bool, threads: int) -> Any:
    litert = wheels.litert()
    resolvers = litert.OpResolverType
    resolver = resolvers.AUTO if xnnpack else resolvers.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = litert.Interpreter(
        model_content=case.model, num_threads=threads, experimental_op_resolver_type=resolver
    )
    interpreter.allocate_tensors()
    indices = [details["index"] for details in interpreter.get_input_details()]
    inputs = dict(zip(indices, case.inputs(), strict=True))
    for index, values in inputs.items():
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    if not all(np.array_equal(interpreter.get_tensor(i), values) for i, values in inputs.items()):
        raise RuntimeError("LiteRT overwrote an input, so repeated runs would drift")
    return interpreter


def _litert(case: Case, xnnpack: bool, threads: int) -> Runner:
    interpreters = [
        _litert_interpreter(case, xnnpack, threads),
        _litert_interpreter(cases.trivial(), xnnpack, 1),
    ]
    busy, idle = map(_native, interpreters)
    return Runner(_python_loop(busy.Invoke), _python_loop(idle.Invoke), interpreters)


def _tflm(case: Case) -> Runner:
    inputs, trivial = case.inputs(), cases.trivial()
    busy = _native(tflm.load(case.model, inputs, _TFLM_ARENA_BYTES))
    idle = _native(tflm.load(trivial.model, trivial.inputs()))
    if reading.operator_count(case.model) == 1:
        return Runner(_python_loop(busy.Invoke), _python_loop(idle.Invoke), trivial)

    # Later layers reuse the inputs' memory, and floats left there could drift to NaN or denormals.
    # So both loops set the inputs each time, and the cost of that is subtracted too.
    def refill_then(invoke: Callable[[], object]) -> None:
        for index, values in enumerate(inputs):
            busy.SetInputTensor(values, index)
        invoke()

    inference, overhead = (_python_loop(partial(refill_then, i.Invoke)) for i in (busy, idle))
    return Runner(inference, overhead, trivial)


def _floor(case: Case, harness: Harness) -> Runner:
    input_bytes, output_bytes = (
        sum(math.prod(tensor.shape) * np.dtype(tensor.dtype).itemsize for tensor in tensors)
        for tensors in (reading.inputs_of(case.model), reading.outputs_of(case.model))
    )
    return Runner(partial(harness.time_floor, input_bytes, output_bytes))


def import_wheel(engine: str) -> None:
    """Raises MissingWheelError if the engine needs a wheel that is not installed."""
    if engine == "tflm":
        wheels.tflm()
    elif engine in ("xnnpack", "litert"):
        wheels.litert()


def load(engine: str, case: Case, harness: Harness) -> Runner:
    """Raises if the engine refuses the model. A peer may also abort the process."""
    if engine in ("tarn", "portable"):
        return Runner(LoadedModel(harness, case.model, case.inputs(), engine == "portable").time)
    if engine in ("xnnpack", "litert"):
        return _litert(case, xnnpack=engine == "xnnpack", threads=harness.threads)
    return _tflm(case) if engine == "tflm" else _floor(case, harness)
