"""The graphs of published kinds of network, as converters write them, with random int8 weights."""

import numpy as np

import layer_cases
from modelkit import layers
from modelkit.graph import Options
from modelkit.layers import Window
from modelkit.tensors import Quantization
from random_case import Case
from random_weights import parameters


class Network:
    def __init__(self, *shape):
        self.case = Case("real graph", 0)
        self.graph = self.case.graph
        self.input = self.case.random_input(shape, "int8")

    def finish(self, *outputs):
        """The model and its inputs."""
        return self.graph.serialize(*outputs), self.case.inputs

    def add(self, name, inputs, shape, options=None, quantization=None):
        output = self.graph.tensor(tuple(shape), "int8", quantization or inputs[0].quantization)
        return self.graph.operator(name, inputs, output, options)

    def numbers(self, values):
        return self.graph.constant(np.array(values, np.int32))

    def convolve(self, x, channels, size=(1, 1), stride=(1, 1), padding="SAME", name="CONV_2D"):
        return layer_cases.convolve(self.case, name, x, Window(size, stride, padding), channels)

    def dense(self, x, units):
        weights = parameters(self.case, x, (units, x.shape[1]), 0)
        return layers.fully_connected(self.graph, x, weights, self.case.quantization("int8"))

    def binary(self, name, a, b):
        return layers.binary(self.graph, name, a, b, self.case.quantization("int8"))

    def logistic(self, x):
        return self.add("LOGISTIC", [x], x.shape, quantization=Quantization(2.0**-8, -128))

    def max_pool(self, x, size, stride):
        return layers.pool(self.graph, "MAX_POOL_2D", x, Window(size, stride, "SAME"))

    def reshape(self, x, *shape):
        return layers.reshape(self.graph, x, shape)

    def slice(self, x, axis, begin, end):
        starts, ends = [0] * len(x.shape), list(x.shape)
        starts[axis], ends[axis] = begin, end
        lists = [self.numbers(each) for each in (starts, ends, [1] * len(ends))]
        shape = np.subtract(ends, starts).tolist()
        return self.add("STRIDED_SLICE", [x, *lists], shape, Options("StridedSliceOptions", {}))

    def concatenate(self, pieces, axis=-1):
        """The pieces are first given the scale of the first."""
        shared = pieces[0].quantization
        pieces = [
            x if x.quantization == shared else layers.quantize(self.graph, x, "int8", shared)
            for x in pieces
        ]
        shape = list(pieces[0].shape)
        shape[axis] = sum(x.shape[axis] for x in pieces)
        options = Options("ConcatenationOptions", {"axis": axis})
        return self.add("CONCATENATION", pieces, shape, options)


class Yolo(Network):
    """The blocks that YOLOv5 and YOLOv8 are made of."""

    def unit(self, x, channels, size=1, stride=1):
        """A convolution and a SiLU."""
        padding = "SAME"
        if stride > 1:
            edge = (size - 1) // 2
            _, height, width, depth = x.shape
            amounts = self.numbers([[0, 0], [edge, edge], [edge, edge], [0, 0]])
            x = self.add("PAD", [x, amounts], (1, height + 2 * edge, width + 2 * edge, depth))
            padding = "VALID"
        x = self.convolve(x, channels, (size, size), (stride, stride), padding)
        return self.binary("MUL", x, self.logistic(x))

    def bottleneck(self, x, first_size, shortcut):
        y = self.unit(self.unit(x, x.shape[3], first_size), x.shape[3], 3)
        return self.binary("ADD", x, y) if shortcut else y

    def c2f(self, x, channels, count=1, shortcut=False):
        x, half = self.unit(x, channels), channels // 2
        pieces = [self.slice(x, 3, 0, half), self.slice(x, 3, half, channels)]
        for _ in range(count):
            pieces.append(self.bottleneck(pieces[-1], 3, shortcut))
        return self.unit(self.concatenate(pieces), channels)

    def c3(self, x, channels, count=1, shortcut=False):
        y = self.unit(x, channels // 2)
        for _ in range(count):
            y = self.bottleneck(y, 1, shortcut)
        return self.unit(self.concatenate([y, self.unit(x, channels // 2)]), channels)

    def backbone(self, block, first_size, counts):
        """The features at 1/8, 1/16 and 1/32 of the picture's size."""
        x, features = self.unit(self.input, 16, first_size, 2), []
        for channels, count in zip((32, 64, 128, 256), counts, strict=True):
            x = block(self.unit(x, channels, 3, 2), channels, count, shortcut=True)
            features.append(x)
        pools = [self.unit(x, 128)]
        for _ in range(3):
            pools.append(self.max_pool(pools[-1], (5, 5), (1, 1)))
        return features[1], features[2], self.unit(self.concatenate(pools), 256)

    def up_and_join(self, x, skip):
        size = self.numbers(skip.shape[1:3])
        options = Options("ResizeNearestNeighborOptions", {})
        x = self.add("RESIZE_NEAREST_NEIGHBOR", [x, size], (*skip.shape[:3], x.shape[3]), options)
        return self.concatenate([x, skip])

    def down_and_join(self, x, skip):
        return self.concatenate([self.unit(x, x.shape[3], 3, 2), skip])


def yolov8n(size, classes=1):
    """Up to where the boxes are decoded."""
    net = Yolo(1, size, size, 3)
    p3, p4, p5 = net.backbone(net.c2f, 3, (1, 2, 2, 1))
    middle = net.c2f(net.up_and_join(p5, p4), 128)
    scales = [net.c2f(net.up_and_join(middle, p3), 64)]
    scales.append(net.c2f(net.down_and_join(scales[0], middle), 128))
    scales.append(net.c2f(net.down_and_join(scales[1], p5), 256))
    pieces = []
    for x in scales:
        heads = [net.convolve(net.unit(net.unit(x, 64, 3), 64, 3), n) for n in (64, classes)]
        pieces.append(net.reshape(net.concatenate(heads), 1, -1, 64 + classes))
    return net.finish(net.concatenate(pieces, 1))


def yolov5n(size, classes=80):
    net = Yolo(1, size, size, 3)
    p3, p4, p5 = net.backbone(net.c3, 6, (1, 2, 3, 1))
    top = net.unit(p5, 128)
    middle = net.unit(net.c3(net.up_and_join(top, p4), 128), 64)
    scales = [net.c3(net.up_and_join(middle, p3), 64)]
    scales.append(net.c3(net.down_and_join(scales[0], middle), 128))
    scales.append(net.c3(net.down_and_join(scales[1], top), 256))
    pieces, fields = [], 5 + classes
    for x in scales:
        x = net.reshape(net.convolve(x, 3 * fields), 1, -1, 3, fields)
        parts = [net.logistic(net.slice(x, 3, *ends)) for ends in ((0, 2), (2, 4), (4, fields))]
        grid = net.case.random_constant((1, x.shape[1], 1, 2), "int8")
        parts[0] = net.binary("ADD", parts[0], grid)
        parts[1] = net.binary("MUL", parts[1], parts[1])
        pieces.append(net.reshape(net.concatenate(parts), 1, -1, fields))
    return net.finish(net.concatenate(pieces, 1))


def conv1d(steps=1024):
    """Keras makes time the width for its convolutions, and the height for its pools."""
    net = Network(1, steps, 3)
    x = net.input
    for channels in (16, 32):
        x = net.reshape(x, 1, 1, -1, x.shape[-1])
        x = net.convolve(x, x.shape[3], (1, 5), name="DEPTHWISE_CONV_2D")
        x = net.convolve(x, channels, (1, 3))
        x = net.binary("MUL", x, net.case.random_constant((channels,), "int8"))
        x = net.max_pool(net.reshape(x, 1, -1, 1, channels), (2, 1), (2, 1))
    return net.finish(layers.reduce(net.graph, "MEAN", x, [1, 2]))


def row_tiles(count=6):
    """A picture that its author cut into strips, to save memory."""
    net = Network(1, 16 * count, 128, 1)
    strips = [net.slice(net.input, 1, 16 * i, 16 * i + 16) for i in range(count)]
    pieces = [net.max_pool(net.convolve(x, 4, (3, 3), (2, 2)), (4, 4), (4, 4)) for x in strips]
    return net.finish(net.concatenate(pieces, 1))


def unrolled_cell(steps=32, units=32):
    """A gated recurrent cell, written out once for each step."""
    net = Network(steps, units)
    state = net.slice(net.input, 0, 0, 1)
    for step in range(1, steps):
        both = net.dense(net.slice(net.input, 0, step, step + 1), 2 * units)
        gate = net.logistic(net.binary("ADD", net.slice(both, 1, 0, units), state))
        state = net.binary("MUL", gate, net.slice(both, 1, units, 2 * units))
    return net.finish(state)
