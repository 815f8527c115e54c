"""Random tensors in each of TFLM_DECODE's three forms."""

import numpy as np

from modelkit.tensors import Quantization, random_values
from sequence_case import STEPS, generator

LOOK_UP, HUFFMAN, PRUNED = range(3)


def _bits(codes):
    """Packs pairs of a code and its length, and pads them to whole words as TFLM's tools do."""
    text = "".join(format(code, f"0{length}b") for code, length in codes)
    return np.packbits([int(bit) for bit in text.ljust(-(-len(text) // 32) * 32, "0")])


def with_header(kind, widths, stride, table):
    return np.frombuffer(
        bytes([kind, 1, 0, 0, 1, widths, stride, *[0] * 9]) + table.tobytes(), "u1"
    )


def look_up(case, shape, dtype, axis):
    """The values, their stream, and their header and tables. `axis` may be None."""
    width = case.between(1, 7)
    stride = case.between(1, 2**width)
    tables = random_values(case.rng, (1 if axis is None else shape[axis], stride), dtype)
    indices = case.rng.integers(0, stride, shape)
    values = tables[0 if axis is None else np.indices(shape)[axis], indices]
    # Older tools leave the axis to the quantisation.
    stated = 0 if case.chance(0.5) else 15 if axis is None else axis
    stream = _bits((index, width) for index in indices.ravel())
    return values, stream, with_header(LOOK_UP, stated << 4 | width, stride, tables)


def pruned(case, shape, dtype, _axis, zero_point=0):
    kept = case.rng.random(shape) < 0.4
    values = np.where(kept, random_values(case.rng, shape, dtype), np.array(zero_point, dtype))
    stream = _bits((int(bit), 1) for bit in kept.ravel())
    return values, stream, with_header(PRUNED, 0, 0, values[kept])


def huffman(case, shape, dtype, _axis):
    """Symbol k is k ones and a zero. Each table decodes `width` bits, and its last leads on."""
    width, levels = case.between(1, 4), case.between(1, 3)
    entry = "uint16" if dtype == "int8" and case.chance(0.5) else "uint32"
    value_bits = 8 * np.dtype(entry).itemsize - 5
    symbols = random_values(case.rng, (width * levels,), dtype)
    table = []
    for level in range(levels):
        for pattern in range(2**width - 1):
            ones = format(pattern, f"0{width}b").index("0")
            symbol = int(symbols[level * width + ones].view(f"u{symbols.itemsize}"))
            table.append((16 + ones + 1) << value_bits | symbol)
        table.append((width - 1) << value_bits | 1)
    indices = case.rng.integers(0, len(symbols), shape)
    stream = _bits(((1 << int(k) + 1) - 2, int(k) + 1) for k in indices.ravel())
    widths = (width - 1) << 4 | (entry == "uint32")
    return symbols[indices], stream, with_header(HUFFMAN, widths, 0, np.array(table, entry))


def decoded(case, pairs, outputs):
    inputs = [case.graph.constant(array) for pair in pairs for array in pair]
    case.graph.operator_with_outputs("TFLM_DECODE", inputs, outputs)
    return outputs


def decode(case, dtype):
    pairs, outputs, case.expected = [], [], []
    for _ in range(case.between(1, 2)):
        shape = (case.between(2, 5), case.between(1, 6), case.between(6, 9))
        axis = case.pick(None, 0, 2) if dtype != "float32" else None
        form = case.pick(look_up, pruned, *[huffman] * (dtype in ("int8", "int16")))
        zero_point = case.between(-9, 9) if form is pruned and dtype == "int8" else 0
        values, *pair = form(case, shape, dtype, axis, *[zero_point] * (form is pruned))
        scales = 0.5 if axis is None else (0.5,) * shape[axis]
        quantization = Quantization(scales, zero_point, axis or 0) if dtype != "float32" else None
        pairs.append(pair)
        outputs.append(case.graph.tensor(shape, dtype, quantization))
        case.expected.append(np.stack([values] * STEPS))
    case.random_input((1,), "int8")  # The command counts the steps by it.
    return decoded(case, pairs, outputs)


GENERATORS = {
    ("TFLM_DECODE", dtype): generator(decode, dtype)
    for dtype in ("float32", "int8", "int16", "int32", "int64")
}
