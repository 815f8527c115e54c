"""Each layout operator, in each type, against NumPy and against TFLM or else LiteRT."""

import contextlib
import json

import numpy as np
import pytest

from comparison import assert_same, assert_tarn_gives
from layout_cases import GENERATORS, LayoutCase, generate
from modelkit import litert, tflm
from modelkit.graph import Options
from modelkit.isolation import IsolatedCallError
from modelkit.tensors import Quantization
from random_case import SEEDS, rng_for

# Starting the engines costs more than running them, so one model holds many operators.
DRAWS = SEEDS

each_kind = pytest.mark.parametrize(("name", "dtype"), GENERATORS)


def new_case(dtype="float32"):
    return LayoutCase(rng_for(dtype), dtype, plain=True)


def check(tarn, case, **tolerances):
    assert_tarn_gives(tarn, case.model(), case.inputs, case.expected, **tolerances)


@each_kind
def test_matches_numpy(tarn, name, dtype):
    case = generate(name, dtype, rng_for(name, dtype), DRAWS)
    blends = name == "RESIZE_BILINEAR"
    check(tarn, case, float_tolerance=1e-6 * blends, steps=int(blends and dtype == "uint8"))


@each_kind
def test_matches_tflm_or_else_litert(tarn, name, dtype):
    case = generate(name, dtype, rng_for(name, dtype, "plain"), DRAWS, plain=True)
    # In SPACE_TO_BATCH_ND, TFLM pads with a field that it never sets, and not with the zero point.
    engines = [litert] if name == "SPACE_TO_BATCH_ND" else [tflm, litert]
    for engine in engines:
        with contextlib.suppress(IsolatedCallError):
            theirs = engine.run(case.model(), case.inputs)
            break
    else:
        assert dtype not in ("float32", "int8"), "one of the two must have the common types"
        pytest.skip("neither engine has this type, so NumPy is the only truth")
    steps = int((name, dtype) == ("RESIZE_BILINEAR", "uint8"))  # It blends in floats.
    ours = tarn.outputs(*tarn.write_case(case.model(), case.inputs), count=len(theirs))
    for actual, expected in zip(ours, theirs, strict=True):
        assert_same(actual, expected.reshape(actual.shape), name, steps, 1e-5)


def test_concatenation_rescales_pieces(tarn):
    case = new_case("int8")
    case.shared_quantization = Quantization(0.5, 3)
    stored = np.arange(-128, 128, dtype="int8").reshape(1, 16, 4, 4)
    pieces = [case.feed(stored, q) for q in (Quantization(1.0, -1), case.shared_quantization)]
    rescaled = np.clip((np.int32(stored) + 1) * 2 + 3, -128, 127).astype("int8")
    options = Options("ConcatenationOptions", {"axis": 3})
    case.add("CONCATENATION", pieces, np.concatenate([rescaled, stored], 3), options)
    check(tarn, case)


def test_float16_table_is_not_widened_whole(tarn):
    case = new_case()
    halves = np.arange(1 << 16, dtype="uint16").view("float16").reshape(256, 256)
    table = case.graph.tensor(halves.shape, "float32")
    case.graph.operator("DEQUANTIZE", [case.graph.constant(halves)], table)
    rows = np.int32([0, 3, 4, 123, 124, 128, 131, 251, 252])  # Subnormal to infinite, both signs.
    case.add("GATHER", [table, case.feed(rows)], np.float32(halves[rows]))
    check(tarn, case, float_tolerance=0)
    assert tarn.report("inspect", "m.tflite")["arena_bytes"] < halves.nbytes


def test_shape_arithmetic_is_folded_at_load(tarn):
    case = new_case()
    x, values = case.data((1, 6, 4, 5))
    graph = case.graph

    def integers(name, inputs, shape, options=None):
        return graph.operator(name, inputs, graph.tensor(shape, "int32"), options)

    order = case.numbers([1, 0, 2, 3])
    moved = graph.operator(
        "TRANSPOSE", [x, order], graph.open_tensor((6, 1, 4, 5), "float32", (0,))
    )
    sizes = integers("SHAPE", [moved], (4,))
    first = integers("GATHER", [sizes, case.numbers(0)], ())
    others = integers("GATHER", [sizes, case.numbers([1, 2, 3])], (3,))
    rest = integers("REDUCE_PROD", [others, case.numbers([0])], ())
    flat = integers("PACK", [first, rest], (2,), Options("PackOptions", {"valuesCount": 2}))
    # Enough of them to outgrow the loader's first guess at its room.
    for _ in range(40):
        flat = integers("TILE", [flat, case.numbers([16])], (32,))
        flat = integers("SLICE", [flat, case.numbers([6]), case.numbers([2])], (2,))
    result = graph.operator("RESHAPE", [moved, flat], graph.open_tensor((6, 20), "float32", (0, 1)))
    fed = case.feed(np.int32([7]))
    joined = integers("CONCATENATION", [flat, fed], (3,))
    expected = [values.reshape(6, 20), np.int32([6, 20]), np.int32([6, 20, 7])]
    assert_tarn_gives(tarn, graph.serialize(result, flat, joined), case.inputs, expected)
    operators = tarn.report("inspect", "m.tflite")["operators"]
    assert sum("folded at load" in json.dumps(op) for op in operators) == 85


def test_a_function_with_a_table_is_folded_too(tarn):
    case = new_case()
    graph = case.graph
    sizes = graph.operator("SHAPE", [case.data((1, 4, 9))[0]], graph.tensor((3,), "int32"))
    stored = graph.operator("CAST", [sizes], graph.tensor((3,), "int8", Quantization(1.0)))
    roots = graph.operator("SQRT", [stored], graph.tensor((3,), "int8", Quantization(0.5)))
    assert_tarn_gives(tarn, graph.serialize(roots), case.inputs, [np.int8([2, 4, 6])])
    assert tarn("inspect", "m.tflite").stdout.count("folded at load") == 3


@pytest.mark.parametrize("index", [-1, 5, 2**31 - 1, -(2**31)])
@pytest.mark.parametrize("fed", [True, False])
@pytest.mark.parametrize("name", ["GATHER", "GATHER_ND", "EMBEDDING_LOOKUP", "SLICE"])
def test_an_index_out_of_range_is_an_error(tarn, name, fed, index):
    case = new_case()
    table, _ = case.data((5, 3))
    indices = np.int32([index, 0] if name in ("GATHER_ND", "SLICE") else [0, index])
    second = (case.feed if fed else case.graph.constant)(indices)
    inputs, shape = {
        "GATHER": ([table, second], (2, 3)),
        "GATHER_ND": ([table, second], ()),
        "EMBEDDING_LOOKUP": ([second, table], (2, 3)),
        "SLICE": ([table, second, case.numbers([1, 2])], (1, 2)),
    }[name]
    case.add(name, inputs, np.zeros(shape, "float32"))
    message = tarn.refusal(*tarn.write_case(case.model(), case.inputs))
    assert "operator 0" in message
    assert "out of range" in message
