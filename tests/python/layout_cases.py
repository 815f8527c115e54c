"""Random models of each layout operator, with what NumPy gives for them."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from modelkit.graph import Options
from modelkit.tensors import Quantization, random_values
from random_case import ALL_TYPES, Case, GeneratedCase


class LayoutCase(GeneratedCase):
    """`plain` keeps to the forms that TFLM and LiteRT take: low ranks, int32 lists, no empties."""

    def __init__(self, rng, dtype, plain=False):
        super().__init__(rng)
        self.dtype = dtype
        self.plain = plain
        self.shared_quantization = self.input_quantization(dtype)
        self.zero = self.shared_quantization.zero_point if self.shared_quantization else 0

    def any_shape(self, fewest=1):
        rank = self.between(fewest, 4 if self.plain else 7)
        shape = list(self.shape(rank, 600))
        if rank > 1 and self.chance(0.4):
            shape[0] = 1
        return tuple(shape)

    def data(self, shape, constant=False):
        values = random_values(self.rng, shape, self.dtype)
        add = self.graph.constant if constant else self.feed
        return add(values, self.shared_quantization), values

    def numbers(self, values, wide=True):
        dtype = "int64" if wide and not self.plain and self.chance(0.3) else "int32"
        return self.graph.constant(np.asarray(values, dtype))

    def axis(self, rank):
        return self.between(-rank, rank - 1)

    def add(self, name, inputs, results, options=None):
        results = [np.asarray(y) for y in (results if isinstance(results, list) else [results])]
        tensors = [
            self.graph.tensor(
                y.shape, y.dtype.name, self.shared_quantization if y.dtype == self.dtype else None
            )
            for y in results
        ]
        self.graph.operator_with_outputs(name, inputs, tensors, options)
        self.outputs += tensors
        self.expected += results


def concatenation(case, name):
    shape = case.any_shape()
    axis = case.axis(len(shape))
    pieces = []
    for index in range(case.between(1 if not case.plain else 2, 6)):
        sizes = list(shape)
        sizes[axis] = case.between(1 if case.plain or index == 0 else 0, 5)
        pieces.append(case.data(tuple(sizes), constant=index > 0 and case.chance(0.2)))
    tensors, values = zip(*pieces, strict=True)
    options = Options("ConcatenationOptions", {"axis": axis})
    case.add(name, tensors, np.concatenate(values, axis), options)


def pack(case, name):
    shape = case.any_shape(0 if not case.plain else 1)[: 3 if case.plain else 7]
    axis = case.axis(len(shape) + 1)
    tensors, values = zip(*(case.data(shape) for _ in range(case.between(1, 5))), strict=True)
    options = Options("PackOptions", {"valuesCount": len(values), "axis": axis})
    case.add(name, tensors, np.stack(values, axis), options)


def unpack(case, name):
    shape = tuple(min(size, 5) for size in case.any_shape())
    x, values = case.data(shape)
    axis = case.axis(len(shape))
    options = Options("UnpackOptions", {"num": shape[axis], "axis": axis})
    case.add(name, [x], list(np.moveaxis(values, axis, 0)), options)


def split(case, name):
    shape = list(case.any_shape())
    axis = case.axis(len(shape))
    count = case.between(1, 4)
    sizes = [case.between(1, 4) for _ in range(count)]
    if name == "SPLIT":
        sizes = sizes[:1] * count
    shape[axis] = sum(sizes)
    x, values = case.data(tuple(shape))
    parts = np.split(values, np.cumsum(sizes)[:-1], axis)
    if name == "SPLIT":
        case.add(
            name, [case.numbers(axis), x], parts, Options("SplitOptions", {"numSplits": count})
        )
        return
    if not case.plain and case.chance(0.5):
        sizes[case.axis(count)] = -1
    inputs = [x, case.numbers(sizes), case.numbers(axis)]
    case.add(name, inputs, parts, Options("SplitVOptions", {"numSplits": count}))


def pad(case, name):
    shape = tuple(min(size, 9) for size in case.any_shape()[:5])
    x, values = case.data(shape)
    symmetric = case.chance(0.5)
    most = [min(size - (not symmetric), 2) if name == "MIRROR_PAD" else 2 for size in shape]
    amounts = [[case.between(0, n) * case.chance(0.7) for _ in range(2)] for n in most]
    inputs = [x, case.numbers(amounts)]
    if name == "MIRROR_PAD":
        result = np.pad(values, amounts, "symmetric" if symmetric else "reflect")
        case.add(name, inputs, result, Options("MirrorPadOptions", {"mode": int(symmetric)}))
        return
    value = case.zero
    if name == "PADV2":
        tensor, value = case.data((1,), constant=case.chance(0.5))
        inputs.append(tensor)
    case.add(name, inputs, np.pad(values, amounts, constant_values=value))


def transpose(case, name):
    x, values = case.data(case.any_shape())
    order = case.rng.permutation(values.ndim)
    stored = order - (0 if case.plain else values.ndim * case.rng.integers(2, size=values.ndim))
    case.add(name, [x, case.numbers(stored)], values.transpose(order))


def slice_(case, name):
    x, values = case.data(case.any_shape())
    begin = [case.between(0, size - 1) * case.chance(0.7) for size in values.shape]
    sizes = [case.between(1, n - first) for n, first in zip(values.shape, begin, strict=True)]
    result = values[tuple(slice(b, b + n) for b, n in zip(begin, sizes, strict=True))]
    if case.chance(0.3):
        case.add(name, [x, case.feed(np.int32(begin)), case.numbers(sizes)], result)
        return
    ends = zip(begin, sizes, values.shape, strict=True)
    sizes = [-1 if b + n == size and case.chance(0.5) else n for b, n, size in ends]
    case.add(name, [x, case.numbers(begin), case.numbers(sizes)], result)


def _slice_entry(case, size):
    if case.chance(0.2):
        return case.axis(size)
    first, last = sorted(case.between(0, size - 1) for _ in range(2))
    if case.chance(0.25):
        ends, step = [last, first - 1 - size], -case.between(1, 3)
    else:
        ends, step = [first - size * case.chance(0.3), last + 1], case.pick(1, 1, 1, 2, 3, 50)
    if not case.plain and case.chance(0.3):
        ends = [case.between(-size - 3, size + 3) for _ in ends]
    return slice(*(None if case.chance(0.3) else end for end in ends), step)


def strided_slice(case, name):
    x, values = case.data(case.any_shape())
    entries = [_slice_entry(case, size) for size in values.shape]
    if not case.plain:
        first = case.between(0, len(entries))
        last = case.between(first, len(entries))
        entries = case.pick(entries, entries[:last], [*entries[:first], ..., *entries[last:]])
        if case.chance(0.4):
            entries.insert(case.between(0, len(entries)), None)
    names = ("beginMask", "endMask", "ellipsisMask", "newAxisMask", "shrinkAxisMask")
    masks = dict.fromkeys(names, 0)
    rows = []
    for bit, entry in enumerate(entries):
        if isinstance(entry, slice):
            masks["beginMask"] |= (entry.start is None) << bit
            masks["endMask"] |= (entry.stop is None) << bit
            rows.append((entry.start or 0, entry.stop or 0, entry.step))
        else:
            masks[{...: "ellipsisMask", None: "newAxisMask"}.get(entry, "shrinkAxisMask")] |= (
                1 << bit
            )
            rows.append((entry, entry + 1, 1) if isinstance(entry, int) else (0, 0, 1))
    lists = [case.numbers(column) for column in np.reshape(rows, (-1, 3)).T]
    case.add(name, [x, *lists], values[tuple(entries)], Options("StridedSliceOptions", masks))


def squeeze(case, name):
    x, values = case.data(tuple(1 if case.chance(0.4) else size for size in case.any_shape()))
    ones = [axis for axis, size in enumerate(values.shape) if size == 1 and case.chance(0.6)]
    axes = [axis - values.ndim * case.chance(0.5) for axis in ones]
    result = values.squeeze(tuple(axes) or None)
    case.add(name, [x], result, Options("SqueezeOptions", {"squeezeDims": axes}))


def expand_dims(case, name):
    x, values = case.data(case.any_shape())
    axis = case.axis(values.ndim + 1)
    case.add(name, [x, case.numbers(axis)], np.expand_dims(values, axis))


def reshape(case, name):
    x, values = case.data(case.any_shape())
    result = values.reshape(values.shape[-1], -1)
    case.add(name, [x, case.numbers([values.shape[-1], -1], wide=False)], result)


def _indices(case, values):
    dtype = "int32" if case.plain else case.pick("int16", "int32", "int64")
    return (case.graph.constant if case.chance(0.3) else case.feed)(np.asarray(values, dtype))


def gather(case, name):
    x, values = case.data(case.any_shape()[:5])
    axis = case.between(0, values.ndim - 1)
    batches = case.between(0, min(axis, 2)) * case.chance(0.5)
    picks = case.shape(case.between(int(case.plain), 2), 12)
    indices = case.rng.integers(values.shape[axis], size=values.shape[:batches] + picks)
    parts = [values[b].take(indices[b], axis - batches) for b in np.ndindex(values.shape[:batches])]
    result = np.reshape(parts, values.shape[:axis] + picks + values.shape[axis + 1 :])
    fields = {"axis": axis - values.ndim * case.chance(0.3), "batchDims": batches}
    case.add(name, [x, _indices(case, indices)], result, Options("GatherOptions", fields))


def gather_nd(case, name):
    x, values = case.data(case.any_shape()[:5])
    indexed = values.shape[: case.between(1, values.ndim)]
    indices = case.rng.integers(indexed, size=(*case.shape(case.between(0, 2), 12), len(indexed)))
    case.add(name, [x, _indices(case, indices)], values[tuple(np.moveaxis(indices, -1, 0))])


def embedding_lookup(case, name):
    shape = case.any_shape(2)
    indices = case.rng.integers(shape[0], size=case.between(1, 9))
    if case.dtype != "hybrid":
        table, values = case.data(shape, constant=True)
    else:
        stored = random_values(case.rng, shape, "int8")
        scales = np.float32(
            case.rng.uniform(0.01, 0.1, 1 if case.plain else case.pick(1, shape[0]))
        )
        table = case.graph.constant(stored, Quantization(tuple(scales)))
        values = (stored.T * scales).T
    case.add(name, [case.feed(np.int32(indices)), table], values[indices])


def tile(case, name):
    x, values = case.data(case.any_shape()[:5])
    times = [case.pick(1, 1, 2, 3) for _ in values.shape]
    case.add(name, [x, case.numbers(times)], np.tile(values, times))


def _broadcast_of(case, shape):
    return tuple(1 if case.chance(0.4) else size for size in shape)[
        case.between(0, len(shape) - 1) :
    ]


def broadcast_to(case, name):
    shape = case.any_shape()
    x, values = case.data(_broadcast_of(case, shape))
    case.add(name, [x, case.numbers(shape)], np.broadcast_to(values, shape))


def broadcast_args(case, name):
    shape = case.any_shape()
    shapes = [np.asarray(_broadcast_of(case, shape), case.dtype) for _ in range(2)]
    case.data((1,))  # A model needs an input.
    result = np.asarray(np.broadcast_shapes(*shapes), case.dtype)
    case.add(name, [case.graph.constant(each) for each in shapes], result)


def reverse(case, name):
    x, values = case.data(case.any_shape())
    axes = [axis for axis in range(values.ndim) if case.chance(0.5)]
    if case.plain:
        axes = [case.between(0, values.ndim - 1)]
    case.add(name, [x, case.numbers(axes)], np.flip(values, axes))


def depth_and_space(case, name):
    block = case.between(1, 3)
    n, h, w, c = (case.between(1, most) for most in (2, 4, 4, 5))
    deep, wide = (n, h, w, block * block * c), (n, h * block, w * block, c)
    if name == "SPACE_TO_DEPTH":
        x, values = case.data(wide)
        result = values.reshape(n, h, block, w, block, c).swapaxes(2, 3).reshape(deep)
    else:
        x, values = case.data(deep)
        result = values.reshape(n, h, w, block, block, c).swapaxes(2, 3).reshape(wide)
    table = f"{name.title().replace('_', '')}Options"
    case.add(name, [x], result, Options(table, {"blockSize": block}))


def batch_and_space(case, name):
    blocks = [case.between(1, 3) for _ in range(case.pick(1, 2, 2))]
    counts = [case.between(3, 6) for _ in blocks]
    margins = [[case.between(0, block) for _ in range(2)] for block in blocks]
    n, c = case.between(1, 2), case.between(1, 5)
    padded = (n, *np.multiply(blocks, counts), c)
    inside = (slice(None), *(slice(a, -b or None) for a, b in margins))
    phases = [
        (slice(None), *(slice(p, None, b) for p, b in zip(phase, blocks, strict=True)))
        for phase in np.ndindex(*blocks)
    ]
    whole = np.full(padded, case.zero, case.dtype)
    if name == "SPACE_TO_BATCH_ND":
        x, whole[inside] = case.data(whole[inside].shape)
        result = np.concatenate([whole[phase] for phase in phases])
    else:
        x, values = case.data((n * math.prod(blocks), *counts, c))
        for phase, part in zip(phases, np.split(values, len(phases)), strict=True):
            whole[phase] = part
        result = whole[inside]
    case.add(name, [x, case.numbers(blocks), case.numbers(margins)], result)


def _resized_axis(values, dtype, axis, size, nearest, corners, centers):
    old = values.shape[axis]
    ends = corners and size > 1
    if nearest:
        scale = np.float32(old - ends) / np.float32(size - ends)
        at = (np.arange(size, dtype="float32") + np.float32(centers / 2)) * scale
        return values.take(np.minimum((np.float64(at) + corners / 2).astype(int), old - 1), axis)
    scale = (old - ends) / (size - ends)
    half = scale / 2
    if dtype in ("int8", "int16"):  # These step in 1,024ths.
        scale = math.floor(scale * 1024 + 0.5) / 1024
        half = math.floor(scale * 512) / 1024
    at = np.arange(size) * scale + centers * (half - 0.5)
    return np.apply_along_axis(lambda line: np.interp(at, np.arange(old), line), axis, values)


def resize(case, name):
    x, values = case.data(tuple(case.between(1, most) for most in (2, 9, 9, 5)))
    size = [case.pick(2 * old, case.between(1, 20)) for old in values.shape[1:3]]
    nearest = name == "RESIZE_NEAREST_NEIGHBOR"
    corners, centers = case.pick((False, False), (True, False), (False, True), (nearest, True))
    for axis in (1, 2):
        values = _resized_axis(values, case.dtype, axis, size[axis - 1], nearest, corners, centers)
    if not nearest and case.dtype != "float32":
        values = np.trunc(values + np.copysign(0.5, values))
    values = values.astype(case.dtype)
    fields = {"alignCorners": corners, "halfPixelCenters": centers}
    table = f"{name.title().replace('_', '')}Options"
    case.add(name, [x, case.numbers(size)], values, Options(table, fields))


def shape_(case, name):
    x, values = case.data(case.any_shape())
    wide = not case.plain and case.chance(0.5)
    options = Options("ShapeOptions", {"outType": 4 if wide else 2})
    case.add(name, [x], np.asarray(values.shape, "int64" if wide else "int32"), options)


def fill(case, name):
    shape = case.any_shape()
    tensor, value = case.data((), constant=bool(case.inputs) and case.chance(0.5))
    case.add(name, [case.numbers(shape), tensor], np.full(shape, value))


def zeros_like(case, name):
    x, values = case.data(case.any_shape())
    case.add(name, [x], np.zeros_like(values))


# Each adds one operator and its inputs to a case: builder(case, operator).
BUILDERS = {
    "BATCH_TO_SPACE_ND": batch_and_space,
    "BROADCAST_ARGS": broadcast_args,
    "BROADCAST_TO": broadcast_to,
    "CONCATENATION": concatenation,
    "DEPTH_TO_SPACE": depth_and_space,
    "EMBEDDING_LOOKUP": embedding_lookup,
    "EXPAND_DIMS": expand_dims,
    "FILL": fill,
    "GATHER": gather,
    "GATHER_ND": gather_nd,
    "MIRROR_PAD": pad,
    "PACK": pack,
    "PAD": pad,
    "PADV2": pad,
    "RESHAPE": reshape,
    "RESIZE_BILINEAR": resize,
    "RESIZE_NEAREST_NEIGHBOR": resize,
    "REVERSE_V2": reverse,
    "SHAPE": shape_,
    "SLICE": slice_,
    "SPACE_TO_BATCH_ND": batch_and_space,
    "SPACE_TO_DEPTH": depth_and_space,
    "SPLIT": split,
    "SPLIT_V": split,
    "SQUEEZE": squeeze,
    "STRIDED_SLICE": strided_slice,
    "TILE": tile,
    "TRANSPOSE": transpose,
    "UNPACK": unpack,
    "ZEROS_LIKE": zeros_like,
}
_TYPES = {
    "BROADCAST_ARGS": ("int32", "int64"),
    "EMBEDDING_LOOKUP": (*ALL_TYPES, "hybrid"),
    "RESIZE_BILINEAR": ALL_TYPES[:4],
}


def generate(name, dtype, rng, count=1, plain=False):
    case = LayoutCase(rng, dtype, plain)
    for _ in range(count):
        BUILDERS[name](case, name)
    return case


GENERATORS: dict[tuple[str, str], Callable[[np.random.Generator], Case]] = {
    (name, dtype): partial(generate, name, dtype)
    for name in BUILDERS
    for dtype in _TYPES.get(name, ALL_TYPES)
}
