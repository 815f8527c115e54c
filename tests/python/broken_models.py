"""Files that must be refused, each with a pattern for its cause, and odd ones that must load."""

import gzip
import io
import struct
import zipfile

import numpy as np

from modelkit import layers, wheels
from modelkit.graph import Graph, Options
from modelkit.layers import Window
from modelkit.tensors import Quantization
from small_models import packed

# Indices in sound_model(), whose operators are CONV_2D, AVERAGE_POOL_2D, MEAN and ADD.
IMAGE, WEIGHTS, BIAS, CONVOLVED, POOLED, AXES, MEAN, SUM = range(8)
CONVOLUTION, POOL, REDUCTION, ADDITION = range(4)
IMAGE_VALUES = np.random.default_rng(0).integers(-128, 128, (1, 6, 6, 2), np.int8)


def sound_model():
    graph = Graph()
    x = graph.input(IMAGE_VALUES.shape, "int8", Quantization(0.05, 3))
    values = np.arange(-12, 12, dtype=np.int8).reshape(3, 2, 2, 2)
    weights = graph.constant(values, Quantization([0.01, 0.02, 0.03]))
    bias = graph.constant(np.int32([5, 0, -5]))
    x = layers.convolution(graph, "CONV_2D", x, (weights, bias), Window((2, 2)))
    x = layers.pool(graph, "AVERAGE_POOL_2D", x, Window((2, 2)))
    x = layers.reduce(graph, "MEAN", x, [1, 2])
    return graph.serialize(layers.binary(graph, "ADD", x, x))


class Editor:
    """The fields of sound_model(), to be changed."""

    def __init__(self):
        self.schema = wheels.schema()
        self.model = self.schema.ModelT.InitFromPackedBuf(sound_model(), 0)
        self.graph = self.model.subgraphs[0]
        self.tensors, self.operators = self.graph.tensors, self.graph.operators

    def set(self, table, **fields):
        for name, value in fields.items():
            assert hasattr(table, name), name
            setattr(table, name, value)
        return self

    def tensor(self, index, **fields):
        return self.set(self.tensors[index], **fields)

    def quantization(self, index, **fields):
        return self.set(self.tensors[index].quantization, **fields)

    def data(self, index, values):
        return self.set(self.model.buffers[self.tensors[index].buffer], data=values.tobytes())

    def operator(self, index, **fields):
        return self.set(self.operators[index], **fields)

    def options(self, index, **fields):
        return self.set(self.operators[index].builtinOptions, **fields)

    def custom(self, name):
        code = self.model.operatorCodes[self.operators[POOL].opcodeIndex]
        return self.set(code, builtinCode=32, deprecatedBuiltinCode=32, customCode=name)

    def subgraph(self, **fields):
        return self.set(self.graph, **fields)

    def root(self, **fields):
        return self.set(self.model, **fields)

    def pack(self):
        return packed(self.model)


def _with_word(place, value):
    """`place` finds a position in the sound model, from its root table."""
    model = sound_model()
    at = place(wheels.schema().Model.GetRootAs(model))
    return model[:at] + struct.pack("<I", value) + model[at + 4 :]


def _length_of(table, slot):
    return table._tab.Vector(table._tab.Offset(slot)) - 4


def _zip(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, b"{}")
    return file.getvalue()


def _c_array():
    listing = ", ".join(f"0x{byte:02x}" for byte in sound_model())
    return f"// A licence.\n\nalignas(16) const unsigned char g_model[] = {{{listing}}};\n".encode()


def _other_options(e, kind, table):
    return e.operator(ADDITION, builtinOptionsType=kind, builtinOptions=table)


def _in_blocks(e):
    details = e.schema.CustomQuantizationT()
    return e.quantization(WEIGHTS, detailsType=1, details=details)


def _many(count, table):
    """A list of one table again and again, which takes four bytes for each."""

    class Shared:
        offset = None

        def Pack(self, builder):  # noqa: N802 (the generated code calls this name)
            self.offset = self.offset or table.Pack(builder)
            return self.offset

    return [Shared()] * count


def _sharing_a_long_list(e):
    e.operator(ADDITION, inputs=np.full(15_000, MEAN, np.int32))
    return e.subgraph(operators=e.operators[:ADDITION] + _many(15_000, e.operators[ADDITION]))


def _split_into(count):
    graph = Graph()
    # Columns, since rows would be views, which take no step.
    inputs = [graph.input((2, count), "float32")]
    parts = [graph.tensor((2,), "float32") for _ in range(count)]
    options = Options("UnpackOptions", {"num": count, "axis": 1})
    graph.operator_with_outputs("UNPACK", inputs, parts, options)
    return graph.serialize(parts[0])


def _large_tensors(count):
    graph = Graph()
    return graph.serialize(*(graph.input((1 << 29,), "int8") for _ in range(count)))


NAN, INF = float("nan"), float("inf")

# Each takes an Editor, and gives it back or gives a file.
FAULTS = {
    "empty": ("empty", lambda e: b""),
    "a few bytes": ("cut short", lambda e: sound_model()[:6]),
    "half a model": ("cut short", lambda e: sound_model()[:600]),
    "lfs pointer": ("Git LFS", lambda e: b"version https://git-lfs.github.com/spec/v1\nsize 9\n"),
    "web page": ("web page", lambda e: b"\xef\xbb\xbf\r\n\t<!DOCTYPE html>\n<html></html>"),
    "web page in flash": ("web page", lambda e: b"<html></html>".ljust(4096, b"\xff")),
    "server's reply": ("text", lambda e: b'{"error": "not found"}'),
    "zip": ("zip archive", lambda e: _zip("model.tflite")),
    "gzip": ("gzip", lambda e: gzip.compress(sound_model())),
    "keras": ("Keras", lambda e: _zip("metadata.json")),
    "keras in hdf5": ("Keras", lambda e: b"\x89HDF\r\n\x1a\n" + bytes(100)),
    "pytorch": ("PyTorch", lambda e: _zip("archive/data.pkl")),
    "onnx": ("ONNX", lambda e: b"\x08\x07\x12\x07pytorch\x1a\x032.1:\x80\x01"),
    "onnx with no producer": ("ONNX", lambda e: b"\x08\x0a\x3a\x80\x01" + bytes(128)),
    "saved model": ("SavedModel", lambda e: b"\x08\x01\x12\x80\x01" + bytes(128)),
    "c array": ("C array", lambda e: _c_array()),
    "erased flash": ("erased flash", lambda e: b"\xff" * 5000),
    "zeros": ("zeros", lambda e: bytes(5000)),
    "behind a header": ("header", lambda e: b"OTA\0\1\0\0\0" + sound_model()),
    "noise": ("identifier", lambda e: bytes(range(256))),
    "for an edge tpu": ("NPU", lambda e: e.custom("edgetpu-custom-op")),
    "for an ethos-u": ("NPU", lambda e: e.custom("ethos-u")),
    # The file's structure.
    "root past the end": ("past the end", lambda e: _with_word(lambda m: 0, 1 << 31)),
    "vtable past the end": ("past the end", lambda e: _with_word(lambda m: m._tab.Pos, 1 << 30)),
    "vector whose bytes wrap around": (
        "past the end",
        lambda e: _with_word(lambda m: _length_of(m.Subgraphs(0).Tensors(0), 4), (1 << 30) + 1),
    ),
    "string with no end": (
        "damaged",
        lambda e: _with_word(lambda m: _length_of(m.Subgraphs(0).Tensors(0), 10), 3),
    ),
    "data past the end": (
        "past the end",
        lambda e: e.set(e.model.buffers[1], data=None, offset=1 << 32, size=24),
    ),
    "weights in another file": (
        "in another file",
        lambda e: e.tensor(WEIGHTS, buffer=0, externalBuffer=1 << 31 | 1),
    ),
    "weights compressed by metadata": (
        "is compressed",
        lambda e: e.data(WEIGHTS, np.zeros(6, np.int8)).root(
            metadata=[e.schema.MetadataT(name="COMPRESSION_METADATA")]
        ),
    ),
    "another version": ("version", lambda e: e.root(version=2)),
    "no subgraph": ("subgraph", lambda e: e.root(subgraphs=[])),
    # Indices and wiring.
    "tensor index": ("index 99", lambda e: e.operator(POOL, inputs=[99])),
    "output index": ("index -7", lambda e: e.subgraph(outputs=[-7])),
    "buffer index": ("buffer 99", lambda e: e.tensor(BIAS, buffer=99)),
    "opcode index": ("opcode index is 99", lambda e: e.operator(POOL, opcodeIndex=99)),
    "no input": ("0 inputs", lambda e: e.operator(POOL, inputs=[])),
    "no output": ("no output", lambda e: e.subgraph(outputs=[])),
    "read before written": ("read before", lambda e: e.subgraph(operators=e.operators[::-1])),
    "written twice": ("written before", lambda e: e.subgraph(operators=e.operators * 2)),
    "writes its input": ("written before", lambda e: e.operator(POOL, outputs=[CONVOLVED])),
    "input listed twice": ("twice", lambda e: e.subgraph(inputs=[IMAGE, IMAGE])),
    # Shapes and types.
    "negative size": ("negative", lambda e: e.tensor(IMAGE, shape=[1, -6, 6, 2])),
    "count wraps to 0": ("too large", lambda e: e.tensor(IMAGE, shape=[1, 65536, 65536, 2])),
    "bytes wrap to 0": ("too large", lambda e: e.tensor(AXES, shape=[1 << 30])),
    "empty, with strides that wrap": ("too large", lambda e: e.tensor(AXES, shape=[0, 1 << 30])),
    "short buffer": ("its buffer has 4", lambda e: e.data(AXES, np.int32([1]))),
    "wrong rank": ("rank 4", lambda e: e.tensor(IMAGE, shape=[36, 2])),
    "wrong output shape": ("shape is stored as", lambda e: e.tensor(MEAN, shape=[1, 2])),
    "wrong output type": ("type is float32", lambda e: e.tensor(POOLED, type=0)),
    "unknown type": ("unknown type", lambda e: e.tensor(IMAGE, type=99)),
    "float axes": ("axes have the type", lambda e: e.tensor(AXES, type=0)),
    "axis past the rank": ("axis is out of range", lambda e: e.data(AXES, np.int32([1, 4]))),
    "variable": ("variable", lambda e: e.tensor(IMAGE, isVariable=True)),
    "sparse": ("sparse", lambda e: e.tensor(WEIGHTS, sparsity=e.schema.SparsityParametersT())),
    # Options.
    "no options": ("options are missing", lambda e: e.operator(POOL, builtinOptions=None)),
    "another operator's options": (
        "another operator",
        lambda e: _other_options(e, 5, e.operators[POOL].builtinOptions),
    ),
    "zero stride": ("stride", lambda e: e.options(POOL, strideW=0)),
    "zero dilation": ("dilation", lambda e: e.options(CONVOLUTION, dilationHFactor=0)),
    "negative window": ("window", lambda e: e.options(POOL, filterWidth=-2)),
    "window past the input": ("window", lambda e: e.options(POOL, filterHeight=6)),
    "unknown padding": ("padding 7", lambda e: e.options(POOL, padding=7)),
    "unknown activation": ("activation 9", lambda e: e.options(POOL, fusedActivationFunction=9)),
    # Quantisation.
    "zero scale on an input": ("scale", lambda e: e.quantization(IMAGE, scale=[0])),
    "zero scale on a result": ("scale", lambda e: e.quantization(POOLED, scale=[0], zeroPoint=[0])),
    "zero scale on weights": ("scale", lambda e: e.quantization(WEIGHTS, scale=[1, 0, 1])),
    "negative scale": ("scale", lambda e: e.quantization(MEAN, scale=[-1])),
    "nan scale": ("scale", lambda e: e.quantization(WEIGHTS, scale=[1, 1, NAN])),
    "infinite scale": ("scale", lambda e: e.quantization(SUM, scale=[INF])),
    "no scale": ("no quantisation scale", lambda e: e.tensor(SUM, quantization=None)),
    "zero point": ("zero point 128", lambda e: e.quantization(IMAGE, zeroPoint=[128])),
    "weights' zero point": ("zero point", lambda e: e.quantization(WEIGHTS, zeroPoint=[0, 1, 0])),
    "too few zero points": ("2 zero points", lambda e: e.quantization(WEIGHTS, zeroPoint=[0, 0])),
    "too few scales": ("2 scales", lambda e: e.quantization(WEIGHTS, scale=[1, 1], zeroPoint=[0])),
    "scales on another axis": ("axis 7", lambda e: e.quantization(WEIGHTS, quantizedDimension=7)),
    "custom quantisation": ("custom scheme", _in_blocks),
}

PAST_LIMITS = {
    "rank": ("limit is 8", lambda e: e.tensor(IMAGE, shape=[1] * 9)),
    "tensor": ("limit is 1 GiB", lambda e: e.tensor(IMAGE, shape=[1, 32768, 16385, 2])),
    "arena": ("limit of 1 GiB", lambda e: _large_tensors(3)),
    "operators": ("16,000 op", lambda e: e.subgraph(operators=_many(16_000, e.operators[POOL]))),
    "steps": ("16,000 op", lambda e: _split_into(16_000)),
    "operands": ("200,000 inputs and outputs", _sharing_a_long_list),
    "tensors": ("100,000 tensors", lambda e: e.subgraph(tensors=_many(100_001, e.tensors[0]))),
    "outputs": ("16,000 outputs", lambda e: e.subgraph(outputs=np.full(16_001, SUM, np.int32))),
}


def _old_style_codes(e):
    for code in e.model.operatorCodes:
        code.builtinCode = 0
    return e


def _scaled_bias(e):
    e.tensor(BIAS, quantization=e.schema.QuantizationParametersT())
    return e.quantization(BIAS, scale=[0, 1, 1], quantizedDimension=3)


def _unused_tensor(e):
    e.tensors.append(e.schema.TensorT())
    return e.tensor(-1, type=5, shape=[-1])


def _data_after_the_tables(e):
    buffer = e.model.buffers[e.tensors[WEIGHTS].buffer]
    data = bytes(buffer.data)
    return e.set(buffer, data=None, offset=4001, size=len(data)).pack().ljust(4001) + data


# These give the sound model's results.
ODDITIES = {
    "padded to a flash page": lambda e: sound_model().ljust(4096, b"\xff"),
    "old-style operator codes": _old_style_codes,
    "no names": lambda e: e.tensor(IMAGE, name=None).tensor(SUM, name=None),
    "one zero point for all channels": lambda e: e.quantization(WEIGHTS, zeroPoint=[0]),
    "nonsense scales on a bias": _scaled_bias,
    "a longer buffer than is needed": lambda e: e.data(BIAS, np.int32([5, 0, -5, 77])),
    "an unused tensor that is broken": _unused_tensor,
    "data after the tables": _data_after_the_tables,
    "options left out": lambda e: _other_options(e, 0, None),
    "an empty table of other options": lambda e: _other_options(e, 22, e.schema.PadOptionsT()),
    "an open batch": lambda e: e.tensor(MEAN, shape=[7, 3], shapeSignature=[-1, 3]),
    "a second subgraph": lambda e: e.root(subgraphs=[e.graph, e.schema.SubGraphT()]),
}


def file_of(change):
    result = change(Editor())
    return result.pack() if isinstance(result, Editor) else result
