"""What a caller needs to know about an existing model in order to run it."""

from typing import Any

from modelkit import wheels
from modelkit.tensors import Tensor


def _main_subgraph(model: bytes) -> Any:
    return wheels.schema().Model.GetRootAs(model).Subgraphs(0)


def _describe(subgraph: Any, index: int) -> Tensor:
    names = {
        code: name for name, code in vars(wheels.schema().TensorType).items() if name.isupper()
    }
    table = subgraph.Tensors(index)
    shape = tuple(table.Shape(axis) for axis in range(table.ShapeLength()))
    return Tensor(index, shape, names[table.Type()].lower())


def inputs_of(model: bytes) -> list[Tensor]:
    """The inputs' shapes and types, without their quantisation."""
    subgraph = _main_subgraph(model)
    return [_describe(subgraph, subgraph.Inputs(i)) for i in range(subgraph.InputsLength())]


def outputs_of(model: bytes) -> list[Tensor]:
    """The outputs' stored shapes and types, without their quantisation."""
    subgraph = _main_subgraph(model)
    return [_describe(subgraph, subgraph.Outputs(i)) for i in range(subgraph.OutputsLength())]


def operator_count(model: bytes) -> int:
    return int(_main_subgraph(model).OperatorsLength())
