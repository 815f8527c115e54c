"""Models whose results are plain to see, for tests of the command."""

from pathlib import Path

import flatbuffers
import numpy as np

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


def packed(model):
    """The file of a schema.ModelT."""
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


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


def in_floats(model):
    """A quantised model's float form, whose constants have the same real values."""
    schema = wheels.schema()
    types = {schema.TensorType.INT8: "int8", schema.TensorType.INT32: "int32"}
    root = schema.ModelT.InitFromPackedBuf(model)
    for tensor in root.subgraphs[0].tensors:
        quantization, tensor.quantization = tensor.quantization, None
        if quantization is None or quantization.scale is None:
            continue
        buffer = root.buffers[tensor.buffer]
        if buffer.data is not None:
            stored = buffer.data.view(types[tensor.type]).reshape(tensor.shape)
            channels_last = np.moveaxis(stored, quantization.quantizedDimension, -1)
            real = (channels_last - quantization.zeroPoint) * quantization.scale
            real = np.moveaxis(real, -1, quantization.quantizedDimension)
            buffer.data = np.frombuffer(real.astype("float32").tobytes(), "uint8")
        tensor.type = schema.TensorType.FLOAT32
    return packed(root)
