"""Writes the trained network as an int8 model that takes one step at a time.

A layer that looks back keeps its input's last rows in a variable, which is read, joined to the new
rows, sliced and assigned. That is the form that converters give streaming models.
"""

import numpy as np

import front_end
from modelkit import layers
from modelkit.graph import Graph, Options
from modelkit.tensors import Array, Quantization, Tensor
from network import FRAMES_IN_A_STEP, LAYERS, Layer, Parameters, activations

# Past this a logit's probability is 0 or 1 in int8, so a wider range would only be coarser.
_LARGEST_LOGIT = 8


def _covering(values: Array) -> Quantization:
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    scale = (high - low) / 255
    return Quantization(scale, round(-low / scale) - 128)


def _with_history(graph: Graph, setup: Graph, name: str, x: Tensor, rows: int) -> Tensor:
    assert x.quantization
    new, channels = x.shape[1], x.shape[3]
    kept = (1, rows - new, 1, channels)
    silence = setup.constant(np.full(kept, x.quantization.zero_point, "int8"), x.quantization)
    setup.operator_with_outputs("ASSIGN_VARIABLE", [setup.handle(name), silence], [])

    handle = graph.handle(name)
    old, tail = (graph.tensor(kept, "int8", x.quantization) for _ in range(2))
    window = graph.tensor((1, rows, 1, channels), "int8", x.quantization)
    graph.operator("READ_VARIABLE", [handle], old)
    graph.operator("CONCATENATION", [old, x], window, Options("ConcatenationOptions", {"axis": 1}))
    bounds = [graph.constant(np.array(each, "int32")) for each in ((0, new, 0, 0), kept)]
    graph.operator("SLICE", [window, *bounds], tail)
    graph.operator_with_outputs("ASSIGN_VARIABLE", [handle, tail], [])
    return window


def _quantized(
    graph: Graph, layer: Layer, x: Tensor, weights: Array, biases: Array
) -> tuple[Tensor, Tensor]:
    assert x.quantization
    axis = 0 if layer.operator == "CONV_2D" else 3
    scales = np.abs(weights).max(tuple({0, 1, 2, 3} - {axis}), keepdims=True) / 127
    bias_scales = scales.ravel() * x.quantization.scales
    return (
        graph.constant(
            np.rint(weights / scales).astype("int8"), Quantization(tuple(scales.ravel()), 0, axis)
        ),
        graph.constant(
            np.rint(biases / bias_scales).astype("int32"), Quantization(tuple(bias_scales))
        ),
    )


def build(parameters: Parameters, calibration: Array) -> bytes:
    """`calibration` has a row of real features for each frame."""
    outputs = [np.asarray(y) for y in activations(parameters, calibration[None, :, None])]
    outputs[-1] = np.array([-_LARGEST_LOGIT, _LARGEST_LOGIT])

    graph, setup = Graph(), Graph()
    call = Options("CallOnceOptions", {"initSubgraphIndex": setup.giving()})
    graph.operator_with_outputs("CALL_ONCE", [], [], call)
    x = graph.input((1, FRAMES_IN_A_STEP, 1, front_end.CHANNELS), "int8", front_end.QUANTIZATION)
    for index, (layer, own, output) in enumerate(zip(LAYERS, parameters, outputs, strict=True)):
        if layer.rows > layer.stride:
            x = _with_history(graph, setup, f"history{index}", x, layer.rows)
        window = layers.Window((layer.rows, 1))
        if layer.operator == "MAX_POOL_2D":
            x = layers.pool(graph, layer.operator, x, window)
        else:
            stored = _quantized(graph, layer, x, *own)
            x = layers.convolution(
                graph, layer.operator, x, stored, window, _covering(output), layer.activation
            )
    score = graph.tensor((1, 1), "int8", Quantization(1 / 256, -128))
    return graph.serialize(graph.operator("LOGISTIC", [layers.reshape(graph, x, (1, 1))], score))
