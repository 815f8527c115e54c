"""How loading grows with the number of operators. `make load-growth` prints the table."""

import tempfile
from pathlib import Path

import numpy as np
from board_cases import report
from firmware import BINARY

from modelkit import layers
from modelkit.graph import Graph, Options
from modelkit.layers import Window
from modelkit.tensors import Quantization
from tarn_command import Tarn

COUNTS = (100, 1000, 10_000)
PLANS = ("speed", "memory")
_SAME = Window((3, 3), padding="SAME")


def _start():
    """A graph, its input, and a function that adds the n-th of a mix of layers."""
    graph = Graph()
    weights = graph.constant(np.ones((2, 3, 3, 2), np.int8), Quantization([0.01, 0.02]))

    def layer(n, x):
        if n % 3 == 0:
            return layers.convolution(graph, "CONV_2D", x, (weights,), _SAME)
        return (
            layers.pool(graph, "MAX_POOL_2D", x, _SAME)
            if n % 3 == 1
            else layers.leaky_relu(graph, x, 0.5)
        )

    return graph, graph.input((1, 8, 8, 2), "int8", Quantization(0.1)), layer


def chain(count):
    graph, x, layer = _start()
    for n in range(count):
        x = layer(n, x)
    return graph.serialize(x)


def fan_out(count):
    """Every operator reads the input, and writes an output of the model."""
    graph, x, layer = _start()
    return graph.serialize(*(layer(n, x) for n in range(count)))


def fan_out_and_in(count):
    """Half of the steps read the input, and the others join their results."""
    graph, x, layer = _start()
    branches = [layer(n, x) for n in range(count // 2)]
    joined = graph.tensor((len(branches), *x.shape[1:]), x.dtype, x.quantization)
    options = Options("ConcatenationOptions", {"axis": 0})
    return graph.serialize(graph.operator("CONCATENATION", branches, joined, options))


GRAPHS = (chain, fan_out, fan_out_and_in)


def measure(tarn, graph):
    """For each plan, the instructions that a Cortex-M4 takes to load each of COUNTS."""
    counts = {plan: [] for plan in PLANS}
    for count in COUNTS:
        options = (tarn.write("m.tflite", graph(count)), "--target", "cortex-m4")
        for plan in PLANS:
            counts[plan].append(
                report(tarn, "bench", *options, "--plan", plan)["load_instructions"]
            )
    return counts


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for each in GRAPHS:
            for name, totals in measure(Tarn(BINARY, Path(folder)), each).items():
                cells = [f"{total // n:,}" for total, n in zip(totals, COUNTS, strict=True)]
                print("|", " | ".join([each.__name__.replace("_", " "), name, *cells]), "|")
