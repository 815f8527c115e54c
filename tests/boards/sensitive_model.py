"""A model whose results change if a compiler takes liberties with floats, and broken copies."""

import struct

import numpy as np
from board_cases import MODELS

import elementwise_cases as cases
from elementwise_cases import ElementwiseCase
from modelkit import layers
from modelkit.graph import Options
from modelkit.layers import Window
from modelkit.merging import side_by_side
from modelkit.tensors import Quantization, random_values

# Each stands once in the file, so that its bytes can be replaced.
SCALE, ALPHA, BETA = 0.0123456, 0.234567, 1.345678


def _quantize_near_ties(case, dtype, scale):
    """A product with the reciprocal rounds many of these the other way."""
    ties = ((np.arange(-120, 120) + 0.5) * np.float32(scale)).astype(np.float32)
    values = np.concatenate([np.nextafter(ties, -np.inf), ties, np.nextafter(ties, np.inf)])
    result = layers.quantize(case.graph, case.feed(values), dtype, Quantization(scale))
    case.outputs.append(result)


def _apply(case, name, values, scales, fields=None):
    x = case.feed(values, Quantization(scales[0]))
    result = case.graph.tensor(values.shape, values.dtype.name, Quantization(scales[1]))
    options = Options(cases.table_name(name), fields) if fields else None
    case.outputs.append(case.graph.operator(name, [x], result, options))


def _resize(case):
    x = case.feed(random_values(case.rng, (1, 5, 7, 8), "uint8"), Quantization(1))
    inputs = [x, case.graph.constant(np.int32([15, 21]))]
    result = case.graph.tensor((1, 15, 21, 8), "uint8", Quantization(1))
    options = Options("ResizeBilinearOptions", {"alignCorners": True})
    case.outputs.append(case.graph.operator("RESIZE_BILINEAR", inputs, result, options))


def _operators():
    case = ElementwiseCase(np.random.default_rng(0))
    for dtype in ("int8", "int16"):
        _quantize_near_ties(case, dtype, 0.0437)
    # One int16 result in a few hundred changes with the last bit of a float.
    signed, positive = (np.arange(low, 32768, 11).astype(np.int16) for low in (-32768, 1))
    _apply(case, "EXP", signed, (2.1e-5, 6.1e-5))
    _apply(case, "GELU", signed, (9.3e-5, 9.7e-5), {"approximate": False})
    _apply(case, "HARD_SWISH", signed, (9.3e-5, 9.7e-5))
    _apply(case, "LOG", positive, (1.7e-4, 1.1e-4))
    _apply(case, "RSQRT", positive, (1.7e-4, 4.3e-5))
    _apply(case, "LEAKY_RELU", signed, (SCALE, 0.0117), {"alpha": ALPHA})
    _apply(case, "SOFTMAX", signed[:5600].reshape(-1, 4), (0.01, 2**-15), {"beta": BETA})
    _resize(case)
    # Floats only have to be close. The pool starts from an infinity, and e^x rounds by adding.
    x = case.feed(random_values(case.rng, (1, 6, 6, 7), "float32"))
    x = layers.pool(case.graph, "MAX_POOL_2D", x, Window((2, 2)))
    case.outputs.append(layers.softmax(case.graph, x))
    return case.model(), case.inputs


def _build():
    parts = [MODELS["demo"], _operators()]
    return side_by_side([model for model, _ in parts]), [x for _, inputs in parts for x in inputs]


MODEL, INPUTS = _build()


def _with(old, new):
    old, new = struct.pack("<f", old), struct.pack("<f", new)
    assert MODEL.count(old) == 1
    return MODEL.replace(old, new)


# Each file has words that its refusal must contain.
BROKEN = [
    *((_with(SCALE, value), "scale") for value in (np.nan, np.inf, -1, 0)),
    *((_with(ALPHA, value), "alpha must be finite") for value in (np.nan, -np.inf)),
    *((_with(BETA, value), "beta must be finite") for value in (np.nan, np.inf, -1)),
]
