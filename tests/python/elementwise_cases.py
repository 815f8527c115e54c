"""Random models of each elementwise operator, in each type that Tarn has for it.

A type label is the operands' type. For an operator that converts, it is "from to to".
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

import elementwise_oracle as oracle
from modelkit.graph import Options
from modelkit.tensors import QUANTIZED_TYPES, Quantization, random_values
from numpy_oracle import to_real, to_stored
from random_case import ALL_TYPES, Case, GeneratedCase

COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
SPECIAL_FLOATS = np.array([np.nan, np.inf, -np.inf, 0, -0.0, 1, -2.5, 1e-30, 100, -100, 3e38], "f")

# The format fixes these, because the operators' ranges are fixed.
FIXED_OUTPUTS = {
    ("LOGISTIC", "int8"): Quantization(2.0**-8, -128),
    ("LOGISTIC", "int16"): Quantization(2.0**-15),
    ("TANH", "int8"): Quantization(2.0**-7),
    ("TANH", "int16"): Quantization(2.0**-15),
    ("SOFTMAX", "int8"): Quantization(2.0**-8, -128),
    ("SOFTMAX", "int8 to int16"): Quantization(2.0**-16, -32768),
    ("SOFTMAX", "int16"): Quantization(2.0**-15),
    ("LOG_SOFTMAX", "int8"): Quantization(2.0**-4, 127),
    ("L2_NORMALIZATION", "int8"): Quantization(2.0**-7),
}


class ElementwiseCase(GeneratedCase):
    """It also has its outputs, and what real arithmetic gives for each."""

    def __init__(self, rng):
        super().__init__(rng)
        self.operators = []
        self._values = {}

    def operand(self, values, quantization=None, constant=False):
        values = np.asarray(values)
        add = self.graph.constant if constant else self.feed
        tensor = add(values, quantization)
        self._values[tensor.index] = values
        return tensor

    def real(self, tensor):
        return to_real(self._values[tensor.index], tensor.quantization)

    def covering(self, dtype, real):
        """A quantisation for most of these values."""
        finite = np.asarray(real, float)[np.isfinite(real)]
        ends = np.percentile(finite, (1, 99)) if finite.size else (0, 0)
        return self.quantization(dtype, min(ends[0], -0.01), max(ends[1], 0.01))

    def finish(self, name, inputs, real, dtype, quantization=None, options=None):
        output = self.graph.tensor(np.shape(real), dtype, quantization)
        self.operators.append(name)
        self.outputs.append(self.graph.operator(name, inputs, output, options))
        self.expected.append(to_stored(real, dtype, quantization))
        return output

    def values(self, shape, dtype):
        """Plain integers are often small, so that they tie and don't always wrap."""
        if dtype in ("int32", "int64") and self.chance(0.7):
            most = self.pick(3, 40, 30000)
            return np.asarray(self.rng.integers(-most, most, shape, endpoint=True), dtype)
        return random_values(self.rng, shape, dtype)

    def broadcast_shapes(self, count, most_rank):
        full = self.shape(self.pick(4, self.between(0, most_rank)), 3000)
        shapes = [full] * count
        for side in range(count):
            if self.chance(0.4):
                shape = tuple(1 if self.chance(0.5) else size for size in full)
                shapes[side] = shape[self.pick(0, self.between(0, len(shape))) :]
        return shapes


def table_name(name):
    return name.title().replace("_", "") + "Options"


def in_short_ratio(quantization, to=None):
    """Nearly the same, with a scale that is an 8-bit fraction times the other's.

    TFLM used to round the ratios behind SUB, RELU, LEAKY_RELU and ABS to floats, as Tarn does. Its
    newest wheels keep doubles, and agree wherever floats are exact.
    """
    if quantization is None:
        return None
    base = to.scale if to else 1.0
    fraction, exponent = math.frexp(quantization.scale / base)
    scale = base * math.ldexp(round(fraction * 256), exponent - 8)
    return Quantization(scale, quantization.zero_point)


def binary(case, name, dtype, most_rank=4):
    shapes = case.broadcast_shapes(2, most_rank)
    values = [case.values(shape, dtype) for shape in shapes]
    scales = [case.input_quantization(dtype) for _ in shapes]
    reach = {"ADD": 7, "SUB": 7, "MUL": 14, "DIV": 5}.get(name, 30)
    quantization = case.quantization(dtype, 0 if reach == 30 else -reach, reach)
    if name == "SUB" and quantization:
        larger = int(scales[1].scale > scales[0].scale)
        quantization = in_short_ratio(quantization)
        scales[larger] = in_short_ratio(scales[larger], quantization)
        scales[1 - larger] = in_short_ratio(scales[1 - larger], scales[larger])
    if name in ("MAXIMUM", "MINIMUM") or (name in COMPARISONS and case.chance(0.5)):
        scales[1] = scales[0]
    if name in COMPARISONS and dtype != "bool" and case.chance(0.5):
        values = [(v // 64 if v.dtype.kind in "iu" else np.rint(v)).astype(dtype) for v in values]
    if name in ("DIV", "FLOOR_DIV", "FLOOR_MOD"):
        zero = scales[1].zero_point if scales[1] else 0
        values[1] = np.where(values[1] == zero, zero ^ 5, values[1]).astype(dtype)
    if name == "DIV" and dtype == "int8":
        # TFLM shifts by over 31 bits for the smallest quotients.
        near = abs(values[0].astype(int) - scales[0].zero_point) < 64
        values[0] = np.where(near, values[0] ^ -128, values[0]).astype(dtype)
    constant = case.pick(None, None, 0, 1)
    a, b = (case.operand(values[i], scales[i], constant == i) for i in range(2))

    real = oracle.compute(name, case.real(a), case.real(b))
    if real.dtype == bool:
        return case.finish(name, [a, b], real, "bool")
    if name in ("MAXIMUM", "MINIMUM"):
        return case.finish(name, [a, b], real, dtype, scales[0])
    options = None
    if name in ("ADD", "SUB", "MUL", "DIV"):
        # TFLM skips the activation of an int32 ADD.
        activation = "NONE" if (name, dtype) == ("ADD", "int32") else case.activation()
        fields = {"fusedActivationFunction": activation}
        if name in ("ADD", "SUB"):
            fields["potScaleInt16"] = False
        options = Options(table_name(name), fields)
        real = oracle.activated(real, activation)
    return case.finish(name, [a, b], real, dtype, quantization, options)


def prelu(case, _name, label):
    dtype, _, alpha_dtype = label.partition(" by ")
    alpha_dtype = alpha_dtype or dtype
    shape = case.shape(case.pick(4, case.between(1, 4)), 3000)
    alpha_shape = tuple(1 if case.chance(0.5) else size for size in shape)[case.pick(0, 1, -1) :]
    x = case.operand(case.values(shape, dtype), case.input_quantization(dtype))
    slopes = case.quantization(alpha_dtype, case.pick(-1, 0), 1)
    alpha = case.operand(case.values(alpha_shape, alpha_dtype), slopes, case.chance(0.7))
    real = oracle.compute("PRELU", case.real(x), case.real(alpha))
    return case.finish("PRELU", [x, alpha], real, dtype, case.covering(dtype, real))


def add_n(case, name, dtype):
    shape = case.shape(case.between(1, 5), 2000)
    quantization = case.quantization(dtype)
    terms = [
        case.operand(case.values(shape, dtype), quantization, i > 0 and case.chance(0.2))
        for i in range(case.pick(2, 3, 4, 7))
    ]
    real = np.sum([case.real(term) for term in terms], 0, case.real(terms[0]).dtype)
    if quantization:
        real -= quantization.zero_point * quantization.scale  # As TFLM does.
    return case.finish(name, terms, real, dtype, case.covering(dtype, real))


def select(case, name, dtype, most_rank=5):
    shapes = case.broadcast_shapes(3, most_rank)
    if name == "SELECT":
        full = case.shape(case.between(1, most_rank), 3000)
        shapes = [case.pick(full, full, full[:1], ()), full, full]
    quantization = case.input_quantization(dtype)
    condition = case.operand(case.values(shapes[0], "bool"))
    x, y = (case.operand(case.values(s, dtype), quantization, case.chance(0.3)) for s in shapes[1:])
    chosen = case.real(condition)
    if name == "SELECT":
        chosen = chosen.reshape(chosen.shape + (1,) * (len(x.shape) - chosen.ndim))
    real = np.where(chosen, case.real(x), case.real(y))
    return case.finish(name, [condition, x, y], real, dtype, quantization)


def every_value(dtype):
    limits = np.iinfo(dtype)
    return np.arange(limits.min, limits.max + 1).astype(dtype)


def unary(case, name, dtype, exhaustive=False):
    shape = case.shape(case.pick(4, case.between(0, 5)), 3000)
    values = every_value(dtype) if exhaustive else case.values(shape, dtype)
    reach = case.pick(0.3, 1, 3, 3, 8) * (3 if exhaustive and case.chance(0.2) else 1)
    quantization = case.quantization(dtype, -reach * case.pick(1, 1, 0.25), reach)
    if name in ("LOG", "SQRT", "RSQRT"):
        quantization = case.quantization(dtype, 0, reach)
        zero = quantization.zero_point if quantization else 0
        values = np.where(values < zero, -1 - values if quantization else -values, values)
    if name in ("FLOOR", "CEIL", "ROUND") and case.chance(0.5):
        values = np.rint(values * 4) / 2
    values = np.asarray(values, dtype)

    fields = {}
    if name == "LEAKY_RELU":
        fields = {"alpha": case.pick(0, 1, 13, 19, 64, 109, -16, -96) / 64}
    if name == "GELU":
        fields = {"approximate": case.chance(0.5)}
    reached = oracle.compute(name, to_real(values, quantization), **fields)
    output = FIXED_OUTPUTS.get((name, dtype)) or case.covering(dtype, reached)
    if name in ("RELU", "LEAKY_RELU", "ABS"):
        output = in_short_ratio(output)
        quantization = in_short_ratio(quantization, output)
    x = case.operand(values, quantization)
    real = oracle.compute(name, case.real(x), **fields)
    # TFLM never rescales a RELU6.
    if name == "RELU6" or (name in ("RELU", "RELU_N1_TO_1", "ABS") and case.chance(0.3)):
        output = quantization
    options = Options(table_name(name), fields) if fields else None
    return case.finish(name, [x], real, dtype, output, options)


def normalization(case, name, label):
    dtype, output_dtype = label.split(" to ")[0], label.split(" to ")[-1]
    # TFLM aborts when the exponentials of an int8 row add up to about 512, so rows stay shorter.
    shape = (*case.shape(case.between(0, 3), 24), case.pick(1, 2, 3, 10, 17, 64, 250))
    reach = case.pick(0.5, 3, 8, 30)
    values = case.values(shape, dtype) * (reach if dtype == "float32" else 1)
    x = case.operand(values.astype(dtype), case.quantization(dtype, -reach, reach))
    fields = {"beta": case.pick(1.0, 1.0, 0.4, 2.5)} if name == "SOFTMAX" else {}
    options = Options("L2NormOptions" if name == "L2_NORMALIZATION" else table_name(name), fields)
    real = oracle.compute(name, case.real(x), **fields)
    return case.finish(name, [x], real, output_dtype, FIXED_OUTPUTS.get((name, label)), options)


def cumulative_sum(case, name, dtype):
    shape = case.shape(case.between(1, 5), 2000)
    x = case.operand(case.values(shape, dtype), case.quantization(dtype))
    axis = case.between(-len(shape), len(shape) - 1)
    fields = {"exclusive": case.chance(0.5), "reverse": case.chance(0.5)}
    real = oracle.cumulative_sum(case.real(x), axis, **fields)
    if x.quantization:
        real = real - x.quantization.zero_point * x.quantization.scale  # As TFLM does.
    inputs = [x, case.operand(np.int32(axis), constant=case.chance(0.7))]
    options = Options("CumsumOptions", fields)
    return case.finish(name, inputs, real, dtype, case.covering(dtype, real), options)


def cast(case, name, label):
    dtype, output_dtype = label.split(" to ")
    values = case.values(case.shape(case.between(0, 4), 500), dtype)
    if dtype == "float32":
        # Out of the output's range, C++ defines no result for other engines to give.
        values = np.clip(values * 20, 0 if output_dtype == "uint8" else -127, 127).astype(dtype)
    x = case.operand(np.where(case.values(values.shape, "bool"), values, 0).astype(dtype))
    return case.finish(name, [x], case.real(x), output_dtype)


def convert(case, name, label, exhaustive=False):
    """QUANTIZE and DEQUANTIZE."""
    dtype, output_dtype = label.split(" to ")
    wide = Quantization(case.rng.uniform(0.7, 1.4) * case.pick(1e-4, 1e-7), case.pick(0, 0, 1000))
    quantization = wide if dtype == "int32" else case.input_quantization(dtype)
    values = random_values(case.rng, case.shape(case.between(1, 4), 3000), dtype)
    if exhaustive:
        values = every_value(dtype)
    if dtype == "int32":
        values = np.asarray(values // round(wide.scale * 2**31 / 4), dtype)
    x = case.operand(values, quantization)
    output = case.quantization(output_dtype, -3, 3)
    if output_dtype == "int32":
        output = wide
    if {dtype, output_dtype} == {"int8", "uint8"} and case.chance(0.5):
        moved = 128 if output_dtype == "uint8" else -128
        output = Quantization(quantization.scale, quantization.zero_point + moved)
    return case.finish(name, [x], case.real(x), output_dtype, output)


def _pairs(sources, targets):
    return [f"{a} to {b}" for a in sources for b in targets]


def _rows():
    """A builder, its operators, the types that TFLM has for them, and the types that it lacks."""
    f, q8, q16, i32, i64 = "float32", "int8", "int16", "int32", "int64"
    yield binary, ("ADD", "SUB", "MUL", "SQUARED_DIFFERENCE"), (f, q8, q16, i32), (i64,)
    yield binary, ("DIV",), (f, q8, i32), (q16, i64)
    yield binary, ("MAXIMUM", "MINIMUM"), (f, q8, q16, i32, i64), ("uint8",)
    yield binary, ("FLOOR_DIV", "FLOOR_MOD"), (f,), (i32, i64)
    yield binary, COMPARISONS, (f, q8, i32, i64), ("uint8", q16)
    yield binary, ("EQUAL", "NOT_EQUAL", "LOGICAL_AND", "LOGICAL_OR"), ("bool",), ()
    yield prelu, ("PRELU",), (f, q8, "int16 by int8"), (q16,)
    yield add_n, ("ADD_N",), (f, q8), (i32, i64)
    yield select, ("SELECT",), (), ALL_TYPES
    yield select, ("SELECT_V2",), (f, q8, q16), ("uint8", i32, i64, "bool")
    yield unary, ("RELU", "RELU6", "LEAKY_RELU", "LOGISTIC", "TANH"), (f, q8, q16), ()
    yield unary, ("RELU_N1_TO_1", "GELU"), (), (f, q8, q16)
    yield unary, ("ELU", "HARD_SWISH", "RSQRT"), (f, q8), (q16,)
    yield unary, ("EXP", "LOG", "SQRT"), (f,), (q8, q16)
    yield unary, ("ABS",), (f, q8, q16), (i32, i64)
    yield unary, ("NEG",), (f,), (i32, i64)
    yield unary, ("SQUARE", "SIN", "COS", "FLOOR", "CEIL", "ROUND"), (f,), ()
    yield unary, ("LOGICAL_NOT",), ("bool",), ()
    yield normalization, ("SOFTMAX",), (f, q8, "int8 to int16", q16), ()
    yield normalization, ("LOG_SOFTMAX", "L2_NORMALIZATION"), (f, q8), ()
    yield cumulative_sum, ("CUMSUM",), (f, q8), (i32, i64)
    shared = _pairs((f, q8, q16, i32, "bool"), (f, q8, q16, i32))
    yield cast, ("CAST",), shared, [p for p in _pairs(ALL_TYPES, ALL_TYPES) if p not in shared]
    yield convert, ("DEQUANTIZE",), _pairs(QUANTIZED_TYPES, [f]), ()
    shared = [*_pairs((f, q8, q16, i32), (q8, q16)), *_pairs((q8, q16), [i32])]
    others = [*_pairs((f, "uint8", q16), ["uint8"]), "uint8 to int16"]
    yield convert, ("QUANTIZE",), [*shared, "int8 to uint8", "uint8 to int8"], others


# Each adds one operator and its inputs to a case: builder(case, operator, type label).
BUILDERS = {
    (name, label): builder
    for builder, names, shared, others in _rows()
    for name in names
    for label in (*shared, *others)
}
IN_TFLM = {(name, label) for _, names, shared, _ in _rows() for name in names for label in shared}


def _generate(key, rng):
    case = ElementwiseCase(rng)
    BUILDERS[key](case, *key)
    return case


GENERATORS: dict[tuple[str, str], Callable[[np.random.Generator], Case]] = {
    key: partial(_generate, key) for key in BUILDERS
}
