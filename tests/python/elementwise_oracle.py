"""The elementwise operators in real arithmetic: dequantise, compute in doubles, round, saturate."""

import math

import numpy as np

from numpy_oracle import ACTIVATION_RANGES


def _truncating_divide(a, b):
    return a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


def _log_softmax(x):
    x = x - x.max(-1, keepdims=True)
    return x - np.log(np.exp(x).sum(-1, keepdims=True))


def gelu(x, approximate=False):
    if approximate:
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * np.vectorize(math.erfc, otypes=[float])(-x / math.sqrt(2))


def cumulative_sum(x, axis, exclusive, reverse):
    x = np.flip(x, axis) if reverse else x
    sums = np.cumsum(x, axis, x.dtype) - (x if exclusive else 0)
    return np.flip(sums, axis) if reverse else sums


def activated(x, activation):
    low, high = ACTIVATION_RANGES[activation]
    return (
        np.where(x < low, low, np.where(x > high, high, x))
        if x.dtype.kind == "f"
        else (x if activation == "NONE" else np.clip(x, low, None if high == np.inf else high))
    )


FUNCTIONS = {
    "ADD": np.add,
    "SUB": np.subtract,
    "MUL": np.multiply,
    "DIV": _truncating_divide,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "SQUARED_DIFFERENCE": lambda a, b: np.square(a - b),
    "FLOOR_DIV": np.floor_divide,
    "FLOOR_MOD": np.mod,
    "PRELU": lambda x, alpha: np.where(x >= 0, x, x * alpha),
    "EQUAL": np.equal,
    "NOT_EQUAL": np.not_equal,
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
    "LOGICAL_AND": np.logical_and,
    "LOGICAL_OR": np.logical_or,
    "LOGICAL_NOT": np.logical_not,
    "RELU": lambda x: activated(x, "RELU"),
    "RELU6": lambda x: activated(x, "RELU6"),
    "RELU_N1_TO_1": lambda x: activated(x, "RELU_N1_TO_1"),
    "LEAKY_RELU": lambda x, alpha: np.where(x > 0, x, x * np.float32(alpha)),
    "ELU": lambda x: np.where(x < 0, np.expm1(np.minimum(x, 0)), x),
    "GELU": gelu,
    "HARD_SWISH": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "LOGISTIC": lambda x: 1 / (1 + np.exp(-x)),
    "TANH": np.tanh,
    "EXP": np.exp,
    "LOG": np.log,
    "SQRT": np.sqrt,
    "RSQRT": lambda x: 1 / np.sqrt(x),
    "SQUARE": np.square,
    "ABS": np.abs,
    "NEG": np.negative,
    "SIN": np.sin,
    "COS": np.cos,
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "ROUND": np.rint,
    "SOFTMAX": lambda x, beta: np.exp(_log_softmax(x * beta)),
    "LOG_SOFTMAX": _log_softmax,
    "L2_NORMALIZATION": lambda x: x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-6),
}


def compute(name, *reals, **options):
    with np.errstate(all="ignore"):
        return np.asarray(FUNCTIONS[name](*reals, **options))
