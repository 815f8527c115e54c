"""Collects tensors and operators, and writes them as a .tflite file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import flatbuffers
import numpy as np
from flatbuffers import flexbuffers

from modelkit import sparsity, wheels
from modelkit.tensors import Array, Quantization, Shape, Tensor

_SCHEMA_VERSION = 3
_ABSENT_TENSOR = -1
_LARGEST_DEPRECATED_CODE = 127  # The older of the two operator code fields is one signed byte.
_ENUM_FIELDS = {
    "fusedActivationFunction": "ActivationFunctionType",
    "outputType": "TensorType",
    "padding": "Padding",
}


@dataclass(frozen=True)
class Options:
    """An options table and its fields, named as in the schema. Enum values go by name too.

    A subgraph's index is given as the Subgraph itself. The table "custom" is a FlexBuffer map,
    and "struct" is its fields' values as int32, in order.
    """

    table: str
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class _Operator:
    name: str
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    options: Options | None


@dataclass(frozen=True, eq=False)
class Subgraph:
    graph: "Graph"
    outputs: Sequence[Tensor]


class Graph:
    def __init__(self) -> None:
        self.inputs: list[Tensor] = []
        self._tensors: list[Tensor] = []
        self._constants: dict[int, Array] = {}
        self._variables: set[int] = set()
        self._sparsities: dict[int, Any] = {}
        self._operators: list[_Operator] = []

    def tensor(self, shape: Shape, dtype: str, quantization: Quantization | None = None) -> Tensor:
        tensor = Tensor(len(self._tensors), tuple(map(int, shape)), dtype, quantization)
        self._tensors.append(tensor)
        return tensor

    def open_tensor(
        self, shape: Shape, dtype: str, axes: Shape, quantization: Quantization | None = None
    ) -> Tensor:
        """The file leaves the sizes of `axes` open, and stores 1 for them, as converters do."""
        self._tensors.append(Tensor(len(self._tensors), shape, dtype, quantization, axes))
        return self._tensors[-1]

    def input(self, shape: Shape, dtype: str, quantization: Quantization | None = None) -> Tensor:
        self.inputs.append(self.tensor(shape, dtype, quantization))
        return self.inputs[-1]

    def variable(
        self, shape: Shape, dtype: str, quantization: Quantization | None = None
    ) -> Tensor:
        """It keeps its values from one inference to the next."""
        tensor = self.tensor(shape, dtype, quantization)
        self._variables.add(tensor.index)
        return tensor

    def handle(self, name: str) -> Tensor:
        """For READ_VARIABLE and ASSIGN_VARIABLE."""
        options = Options("VarHandleOptions", {"container": "", "sharedName": name})
        return self.operator("VAR_HANDLE", [], self.tensor((), "resource"), options)

    def constant(self, values: Array, quantization: Quantization | None = None) -> Tensor:
        tensor = self.tensor(values.shape, values.dtype.name, quantization)
        self._constants[tensor.index] = values
        return tensor

    def int4_constant(self, values: Array, quantization: Quantization) -> Tensor:
        """Stores two values in a byte, the first in its low half."""
        tensor = self.tensor(values.shape, "int4", quantization)
        halves = np.append(values.ravel(), [0] * (values.size % 2)).astype(np.uint8) & 15
        self._constants[tensor.index] = halves[::2] | halves[1::2] << 4
        return tensor

    def sparse_constant(
        self,
        values: Array,
        compressed: Sequence[bool],
        block: Shape = (),
        quantization: Quantization | None = None,
    ) -> Tensor:
        """`compressed` has a flag for each axis. `block` has a size for each of the last axes."""
        tensor = self.tensor(values.shape, values.dtype.name, quantization)
        self._sparsities[tensor.index], self._constants[tensor.index] = sparsity.encode(
            values, compressed, block
        )
        return tensor

    def operator(
        self,
        name: str,
        inputs: Sequence[Tensor | None],
        output: Tensor,
        options: Options | None = None,
    ) -> Tensor:
        """Appends an operator and returns its output. A name that isn't built in is custom."""
        self.operator_with_outputs(name, inputs, [output], options)
        return output

    def operator_with_outputs(
        self,
        name: str,
        inputs: Sequence[Tensor | None],
        outputs: Sequence[Tensor],
        options: Options | None = None,
    ) -> None:
        self._operators.append(_Operator(name, inputs, outputs, options))

    def giving(self, *outputs: Tensor) -> Subgraph:
        return Subgraph(self, outputs)

    def serialize(
        self, *outputs: Tensor, signatures: Mapping[str, Subgraph] | None = None
    ) -> bytes:
        """This is the first subgraph. Those that it calls follow, and those of `signatures`."""
        schema = wheels.schema()
        subgraphs = [self.giving(*outputs), *(signatures or {}).values()]
        for subgraph in subgraphs:  # The list grows as it is read.
            options = [op.options.fields for op in subgraph.graph._operators if op.options]
            for value in (value for fields in options for value in fields.values()):
                if isinstance(value, Subgraph) and value not in subgraphs:
                    subgraphs.append(value)
        names = sorted({op.name for each in subgraphs for op in each.graph._operators})

        model = schema.ModelT()
        model.version = _SCHEMA_VERSION
        model.operatorCodes = [_code_table(name) for name in names]
        model.buffers = [schema.BufferT()]  # Buffer 0 stands for no data.
        model.subgraphs = [
            each.graph._subgraph_table(each.outputs, names, subgraphs, model.buffers)
            for each in subgraphs
        ]
        if signatures:
            model.signatureDefs = [schema.SignatureDefT() for _ in signatures]
            for table, (name, subgraph) in zip(
                model.signatureDefs, signatures.items(), strict=True
            ):
                table.signatureKey, table.subgraphIndex = name, subgraphs.index(subgraph)
                ports = model.subgraphs[table.subgraphIndex]
                table.inputs = _signature_ports("input", ports.inputs)
                table.outputs = _signature_ports("output", ports.outputs)

        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _subgraph_table(
        self,
        outputs: Sequence[Tensor],
        names: list[str],
        subgraphs: list[Subgraph],
        buffers: list[Any],
    ) -> Any:
        table = wheels.schema().SubGraphT()
        table.tensors = [_tensor_table(tensor) for tensor in self._tensors]
        table.operators = [
            _operator_table(op, names.index(op.name), subgraphs) for op in self._operators
        ]
        table.inputs = [tensor.index for tensor in self.inputs]
        table.outputs = [tensor.index for tensor in outputs]
        for index in self._variables:
            table.tensors[index].isVariable = True
        for index, parameters in self._sparsities.items():
            table.tensors[index].sparsity = parameters
        for index, values in self._constants.items():
            table.tensors[index].buffer = len(buffers)
            buffers.append(_AlignedBuffer(values.tobytes()))
        return table


@dataclass(frozen=True)
class _AlignedBuffer:
    """Stands in for the schema's buffer class, which ignores the format's 16-byte alignment."""

    data: bytes

    def Pack(self, builder: Any) -> Any:  # noqa: N802 (the generated code calls this name)
        schema = wheels.schema()
        builder.Prep(16, len(self.data))
        vector = builder.CreateByteVector(self.data)
        schema.BufferStart(builder)
        schema.BufferAddData(builder, vector)
        return schema.BufferEnd(builder)


def _tensor_table(tensor: Tensor) -> Any:
    schema = wheels.schema()
    table = schema.TensorT()
    table.name = f"tensor{tensor.index}"
    table.shape = list(tensor.shape)
    if tensor.open_axes:
        axes = list(enumerate(tensor.shape))
        table.shape = [1 if axis in tensor.open_axes else size for axis, size in axes]
        table.shapeSignature = [-1 if axis in tensor.open_axes else size for axis, size in axes]
    table.type = getattr(schema.TensorType, tensor.dtype.upper())
    if tensor.quantization:
        scales = tensor.quantization.scales
        table.quantization = schema.QuantizationParametersT()
        table.quantization.scale = scales
        table.quantization.zeroPoint = np.full(len(scales), tensor.quantization.zero_point, "int64")
        table.quantization.quantizedDimension = tensor.quantization.axis
    return table


def _signature_ports(prefix: str, tensors: Sequence[int]) -> list[Any]:
    ports = [wheels.schema().TensorMapT() for _ in tensors]
    for number, (port, tensor) in enumerate(zip(ports, tensors, strict=True)):
        port.name, port.tensorIndex = f"{prefix}_{number}", tensor
    return ports


def _code_table(name: str) -> Any:
    schema = wheels.schema()
    table = schema.OperatorCodeT()
    table.builtinCode = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
    table.deprecatedBuiltinCode = min(table.builtinCode, _LARGEST_DEPRECATED_CODE)
    if table.builtinCode == schema.BuiltinOperator.CUSTOM:
        table.customCode = name
    return table


def _operator_table(operator: _Operator, code_index: int, subgraphs: list[Subgraph]) -> Any:
    schema = wheels.schema()
    table = schema.OperatorT()
    table.opcodeIndex = code_index
    table.inputs = [tensor.index if tensor else _ABSENT_TENSOR for tensor in operator.inputs]
    table.outputs = [tensor.index for tensor in operator.outputs]
    if operator.options and operator.options.table == "custom":
        table.customOptions = np.frombuffer(flexbuffers.Dumps(dict(operator.options.fields)), "u1")
    elif operator.options and operator.options.table == "struct":
        table.customOptions = np.array(list(operator.options.fields.values()), "<i4").view("u1")
    elif operator.options:
        union = (
            "builtinOptions"
            if hasattr(schema.BuiltinOptions, operator.options.table)
            else "builtinOptions2"
        )
        numbers = schema.BuiltinOptions if union == "builtinOptions" else schema.BuiltinOptions2
        options = getattr(schema, f"{operator.options.table}T")()
        setattr(table, f"{union}Type", getattr(numbers, operator.options.table))
        setattr(table, union, options)
        for name, value in operator.options.fields.items():
            if not hasattr(options, name):
                raise AttributeError(f"{operator.options.table} has no field {name}")
            if name in _ENUM_FIELDS and not isinstance(value, list):
                value = getattr(getattr(schema, _ENUM_FIELDS[name]), str(value))
            if isinstance(value, Subgraph):
                value = subgraphs.index(value)
            setattr(options, name, value)
    return table
