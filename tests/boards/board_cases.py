"""The models that run on every board."""

import json

import numpy as np
from firmware import ROOT, Firmware

import graph_cases
import layer_cases
import pooling_cases
from modelkit import reading
from modelkit.tensors import random_values
from random_case import Case

DEMO = ROOT / "examples/digit_reader/digit_reader.tflite"

# A function that fills a Case, its arguments, and how many seeds it gets.
_KINDS = (
    (graph_cases.network, ("int8",), 5),
    (graph_cases.network, ("int8", True), 1),
    (graph_cases.network, ("float32",), 2),
    (pooling_cases.pool, ("AVERAGE_POOL_2D", "int16"), 1),
    (pooling_cases.pool, ("MAX_POOL_2D", "uint8"), 1),
    (pooling_cases.pool, ("L2_POOL_2D", "int8"), 1),
    (pooling_cases.reduction, ("MEAN", "int8"), 1),
    (pooling_cases.reduction, ("SUM", "int64"), 1),
    (pooling_cases.reduction, ("REDUCE_PROD", "int8"), 1),
    (pooling_cases.arg_extreme, ("ARG_MAX", "int8"), 1),
    (layer_cases.fully_connected, ("int8",), 1),
)


def _generate(name, function, arguments, seed):
    case = Case(name, seed)
    result = function(case, *arguments)
    if isinstance(result, tuple):  # NumPy's result comes second.
        result = result[0]
    outputs = result if isinstance(result, list) else [result]
    return case.graph.serialize(*outputs), case.inputs


def _models():
    demo = DEMO.read_bytes()
    rng = np.random.default_rng(0)
    yield "demo", (demo, [random_values(rng, x.shape, x.dtype) for x in reading.inputs_of(demo)])
    for function, arguments, seeds in _KINDS:
        name = "-".join([function.__name__, *map(str, arguments)])
        for seed in range(seeds):
            yield f"{name}-{seed}", _generate(name, function, arguments, seed)


# Each name has a model and its inputs.
MODELS = dict(_models())


def report(tarn, command, *arguments):
    """The JSON of a `tarn inspect` or `tarn bench` that must succeed."""
    done = tarn(command, *arguments, "--json")
    if "counted by a QEMU plug-in" in done.stderr:
        Firmware(arguments[arguments.index("--target") + 1]).skip_without_plugin("counter")
    assert done.returncode == 0, f"{done.args}: {done.stderr}"
    return json.loads(done.stdout)
