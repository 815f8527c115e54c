"""Writes an array in the format's sparse form."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modelkit import wheels
from modelkit.tensors import Array, Shape


def encode(values: Array, compressed: Sequence[bool], block: Shape) -> tuple[Any, Array]:
    """The tensor's sparsity table, and the values that it keeps."""
    schema = wheels.schema()
    rank, plain = values.ndim, values.ndim - len(block)
    pairs = zip(values.shape[plain:], block, strict=True)
    split = [size for whole, each in pairs for size in (whole // each, each)]
    order = [*range(plain), *range(plain, plain + len(split), 2)]
    order += range(plain + 1, plain + len(split), 2)
    nodes = values.reshape(*values.shape[:plain], *split).transpose(order)[np.newaxis]

    table = schema.SparsityParametersT()
    table.traversalOrder = list(range(len(order)))
    table.blockMap = list(range(plain, rank))
    table.dimMetadata = []
    for is_compressed in [*compressed, *[False] * len(block)]:
        level = schema.DimensionMetadataT()
        if is_compressed:
            kept = nodes.any(axis=tuple(range(2, nodes.ndim)))
            level.format = schema.DimensionType.SPARSE_CSR
            level.arraySegmentsType = schema.SparseIndexVector.Int32Vector
            level.arraySegments = schema.Int32VectorT()
            level.arraySegments.values = [0, *np.cumsum(kept.sum(axis=1))]
            level.arrayIndicesType = schema.SparseIndexVector.Uint8Vector
            level.arrayIndices = schema.Uint8VectorT()
            level.arrayIndices.values = np.nonzero(kept)[1].astype("u1")
            nodes = nodes[kept]
        else:
            level.denseSize = nodes.shape[1]
            nodes = nodes.reshape(-1, *nodes.shape[2:])
        table.dimMetadata.append(level)
    return table, nodes
