"""Small models with state or loops, whose results are plain to see, and the wake word example's."""

from pathlib import Path

import numpy as np

from modelkit import layers
from modelkit.graph import Graph
from state_cases import assign, call_once, counted_loop, int32, like, read

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/wake_word"
FRONT_END = EXAMPLE / "front_end.tflite"
WAKE_WORD = EXAMPLE / "hey_tarn.tflite"
SPEECH = EXAMPLE / "sample.wav"

FIRST_TOTAL = 100


def running_total(shape=(2,)):
    """Adds each input to a total, and gives that. Its signature "double" doubles the total."""
    adding, doubling = Graph(), Graph()
    call_once(adding, "total", np.full(shape, FIRST_TOTAL, "float32"))
    x = adding.input(shape, "float32")
    total = layers.binary(adding, "ADD", read(adding, "total", x), x)
    assign(adding, "total", total)
    old = read(doubling, "total", doubling.input(shape, "float32"))
    doubled = layers.binary(doubling, "ADD", old, old)
    assign(doubling, "total", doubled)
    return adding.serialize(total, signatures={"double": doubling.giving(doubled)})


def counter():
    """Takes as many turns of a loop as its input says, and gives three times that."""
    graph = Graph()
    count = graph.input((), "int32")

    def add_three(turn, _, total):
        return [turn.operator("ADD", [total, int32(turn, 3)], like(turn, total))]

    return graph.serialize(*counted_loop(graph, count, [int32(graph, 0)], add_three))


def row_by_row(rows=4, width=3, row_count=1):
    """Writes row i as the input times i, as a Keras layer's loop with return_sequences does."""
    graph = Graph()
    x = graph.input((row_count, width), "float32")

    def write_row(turn, index, table, row):
        def list_of(first, second):
            pieces = [layers.reshape(turn, first, (1,)), int32(turn, [second])]
            return turn.operator("CONCATENATION", pieces, turn.tensor((2,), "int32"))

        def open_slice(start, size):
            piece = turn.open_tensor(table.shape, "float32", (0,))
            return turn.operator("SLICE", [table, start, size], piece)

        factor = turn.operator("CAST", [index], turn.tensor((), "float32"))
        following = turn.operator("ADD", [index, int32(turn, 1)], like(turn, index))
        pieces = [
            open_slice(int32(turn, [0, 0]), list_of(index, -1)),
            layers.binary(turn, "MUL", row, factor),
            open_slice(list_of(following, 0), int32(turn, [-1, -1])),
        ]
        return [turn.operator("CONCATENATION", pieces, like(turn, table)), row]

    count = graph.input((), "int32")
    table = graph.constant(np.full((rows, width), -1, "float32"))
    return graph.serialize(counted_loop(graph, count, [table, x], write_row)[0])
