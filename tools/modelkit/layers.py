"""Appends operators to a graph, working out their output shapes.

`quantization` is the output's. Where it may be left out, it is then the input's.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from modelkit.graph import Graph, Options
from modelkit.tensors import Quantization, Shape, Tensor


@dataclass(frozen=True)
class Window:
    """The geometry of a pool or a convolution. Pairs are (height, width)."""

    size: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    padding: str = "VALID"
    dilation: tuple[int, int] = (1, 1)

    def extent(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilation[axis] + 1

    def output_size(self, axis: int, input_size: int) -> int:
        positions = input_size if self.padding == "SAME" else input_size - self.extent(axis) + 1
        return math.ceil(positions / self.stride[axis])

    def output_shape(self, input_shape: Shape, channels: int) -> Shape:
        batch, height, width, _ = input_shape
        return batch, self.output_size(0, height), self.output_size(1, width), channels


def _window_fields(window: Window, activation: str) -> dict[str, object]:
    return {
        "padding": window.padding,
        "strideH": window.stride[0],
        "strideW": window.stride[1],
        "fusedActivationFunction": activation,
    }


def pool(
    graph: Graph,
    name: str,
    x: Tensor,
    window: Window,
    quantization: Quantization | None = None,
    activation: str = "NONE",
) -> Tensor:
    fields = _window_fields(window, activation)
    fields["filterHeight"], fields["filterWidth"] = window.size
    shape = window.output_shape(x.shape, x.shape[3])
    output = graph.tensor(shape, x.dtype, quantization or x.quantization)
    return graph.operator(name, [x], output, Options("Pool2DOptions", fields))


def reduced_shape(shape: Shape, axes: Iterable[int], keep_dims: bool) -> Shape:
    reduced = {axis % len(shape) for axis in axes}
    if keep_dims:
        return tuple(1 if axis in reduced else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in reduced)


def reduce(
    graph: Graph,
    name: str,
    x: Tensor,
    axes: Iterable[int],
    quantization: Quantization | None = None,
    keep_dims: bool = False,
    axes_tensor: Tensor | None = None,
) -> Tensor:
    """`axes` set the output's shape. They are stored as int32 unless `axes_tensor` is given."""
    axes = list(axes)
    inputs = [x, axes_tensor or graph.constant(np.array(axes, np.int32))]
    shape = reduced_shape(x.shape, axes, keep_dims)
    output = graph.tensor(shape, x.dtype, quantization or x.quantization)
    return graph.operator(name, inputs, output, Options("ReducerOptions", {"keepDims": keep_dims}))


def arg_extreme(
    graph: Graph,
    name: str,
    x: Tensor,
    axis: int,
    index_dtype: str = "int32",
    axis_tensor: Tensor | None = None,
) -> Tensor:
    table = {"ARG_MAX": "ArgMaxOptions", "ARG_MIN": "ArgMinOptions"}[name]
    inputs = [x, axis_tensor or graph.constant(np.array([axis], np.int32))]
    output = graph.tensor(reduced_shape(x.shape, [axis], keep_dims=False), index_dtype)
    return graph.operator(name, inputs, output, Options(table, {"outputType": index_dtype.upper()}))


def convolution(
    graph: Graph,
    name: str,
    x: Tensor,
    parameters: tuple[Tensor, *tuple[Tensor | None, ...]],
    window: Window,
    quantization: Quantization | None = None,
    activation: str = "NONE",
) -> Tensor:
    """CONV_2D or DEPTHWISE_CONV_2D. `parameters` are the weights, then the bias if any."""
    fields = _window_fields(window, activation)
    fields["dilationHFactor"], fields["dilationWFactor"] = window.dilation
    if name == "DEPTHWISE_CONV_2D":
        table, channels = "DepthwiseConv2DOptions", parameters[0].shape[3]
        fields["depthMultiplier"] = channels // x.shape[3]
    else:
        table, channels = "Conv2DOptions", parameters[0].shape[0]
    shape = window.output_shape(x.shape, channels)
    output = graph.tensor(shape, x.dtype, quantization or x.quantization)
    return graph.operator(name, [x, *parameters], output, Options(table, fields))


def fully_connected(
    graph: Graph,
    x: Tensor,
    parameters: tuple[Tensor, *tuple[Tensor | None, ...]],
    quantization: Quantization | None = None,
    activation: str = "NONE",
    keep_num_dims: bool = False,
) -> Tensor:
    units, depth = parameters[0].shape
    leading = x.shape[:-1] if keep_num_dims else (math.prod(x.shape) // depth,)
    fields = {"fusedActivationFunction": activation, "keepNumDims": keep_num_dims}
    output = graph.tensor((*leading, units), x.dtype, quantization or x.quantization)
    options = Options("FullyConnectedOptions", fields)
    return graph.operator("FULLY_CONNECTED", [x, *parameters], output, options)


def binary(
    graph: Graph,
    name: str,
    a: Tensor,
    b: Tensor,
    quantization: Quantization | None = None,
    activation: str = "NONE",
) -> Tensor:
    """ADD or MUL."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    output = graph.tensor(shape, a.dtype, quantization or a.quantization)
    options = Options(f"{name.title()}Options", {"fusedActivationFunction": activation})
    return graph.operator(name, [a, b], output, options)


def softmax(graph: Graph, x: Tensor, beta: float = 1.0, dtype: str | None = None) -> Tensor:
    dtype = dtype or x.dtype
    # The format fixes these, so that the type's range is 0..1.
    fixed = {"int8": Quantization(2.0**-8, -128), "int16": Quantization(2.0**-16, -32768)}
    output = graph.tensor(x.shape, dtype, fixed.get(dtype))
    return graph.operator("SOFTMAX", [x], output, Options("SoftmaxOptions", {"beta": beta}))


def reshape(graph: Graph, x: Tensor, shape: Shape, in_options: bool = False) -> Tensor:
    """`shape` may hold one -1. Old converters put it in the options, and new ones in a tensor."""
    output = graph.tensor(np.empty(x.shape).reshape(shape).shape, x.dtype, x.quantization)
    if in_options:
        options = Options("ReshapeOptions", {"newShape": list(shape)})
        return graph.operator("RESHAPE", [x], output, options)
    return graph.operator("RESHAPE", [x, graph.constant(np.array(shape, np.int32))], output)


def quantize(graph: Graph, x: Tensor, dtype: str, quantization: Quantization) -> Tensor:
    return graph.operator("QUANTIZE", [x], graph.tensor(x.shape, dtype, quantization))


def dequantize(graph: Graph, x: Tensor) -> Tensor:
    return graph.operator("DEQUANTIZE", [x], graph.tensor(x.shape, "float32"))


def leaky_relu(
    graph: Graph, x: Tensor, alpha: float, quantization: Quantization | None = None
) -> Tensor:
    output = graph.tensor(x.shape, x.dtype, quantization or x.quantization)
    return graph.operator("LEAKY_RELU", [x], output, Options("LeakyReluOptions", {"alpha": alpha}))
