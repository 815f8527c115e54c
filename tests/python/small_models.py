"""Models whose results are plain to see, for tests of the command."""

from pathlib import Path

from modelkit import layers, wheels
from modelkit.graph import Graph

DEMO_FOLDER = Path(__file__).resolve().parents[2] / "examples/digit_reader"
DEMO = DEMO_FOLDER / "digit_reader.tflite"
SEVEN = DEMO_FOLDER / "pictures/digit_7.png"
NAME_FIELD = 10  # Its place in a tensor's table of fields.


def identity(tarn, shape, dtype="float32", quantization=None):
    """Writes a model whose output is its input, and returns its name."""
    graph = Graph()
    x = graph.input(shape, dtype, quantization)
    return tarn.write("m.tflite", graph.serialize(layers.reshape(graph, x, shape)))


def with_first_tensor_named(model, name):
    """The same model, with any bytes as the name of tensor 0."""
    table = wheels.schema().Model.GetRootAs(model).Subgraphs(0).Tensors(0)._tab
    link = table.Pos + table.Offset(NAME_FIELD)
    # A string is its length, its bytes and a zero. The new one goes at the end of the file.
    model += bytes(-len(model) % 4)
    offset = (len(model) - link).to_bytes(4, "little")
    return (
        model[:link] + offset + model[link + 4 :] + len(name).to_bytes(4, "little") + name + b"\0"
    )
