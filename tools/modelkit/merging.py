"""Puts several models into one, so that one run of a slow engine tests them all."""

from collections.abc import Sequence
from typing import Any

import flatbuffers

from modelkit import wheels


def _shifted(indices: Any, by: int) -> list[int]:
    return [int(index) + by if index >= 0 else int(index) for index in indices]


def side_by_side(models: Sequence[bytes]) -> bytes:
    """Its inputs are those of all the models, in order, and so are its outputs."""
    schema = wheels.schema()
    whole, *others = (schema.ModelT.InitFromPackedBuf(model, 0) for model in models)
    graph = whole.subgraphs[0]
    graph.inputs, graph.outputs = list(graph.inputs), list(graph.outputs)
    for other in others:
        part = other.subgraphs[0]
        first_tensor = len(graph.tensors)
        for tensor in part.tensors:
            tensor.buffer += len(whole.buffers)
        for operator in part.operators:
            operator.opcodeIndex += len(whole.operatorCodes)
            operator.inputs = _shifted(operator.inputs, first_tensor)
            operator.outputs = _shifted(operator.outputs, first_tensor)
        graph.inputs += _shifted(part.inputs, first_tensor)
        graph.outputs += _shifted(part.outputs, first_tensor)
        graph.tensors += part.tensors
        graph.operators += part.operators
        whole.buffers += other.buffers
        whole.operatorCodes += other.operatorCodes
    builder = flatbuffers.Builder()
    builder.Finish(whole.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
