"""The operators and forms that public models bring, and TFLM lacks."""

import json
import zlib

import numpy as np
import pytest

import beyond_tflm_cases
from beyond_tflm_cases import GENERATORS, BeyondTflmCase, free_picture_model
from comparison import assert_tarn_gives
from modelkit import layers, litert, wheels
from modelkit.graph import Graph
from modelkit.layers import Window
from modelkit.tensors import Quantization


def assert_right(tarn, case):
    model = case.model()
    expected = case.expected or litert.run(model, case.inputs)
    assert_tarn_gives(tarn, model, case.inputs, expected, steps=case.steps)


@pytest.mark.parametrize("key", GENERATORS, ids=" ".join)
def test_random_cases(tarn, key):
    draws = 10 if key[0] == "STABLEHLO_REDUCE_WINDOW" or key[1] == "uint8" else 4
    for draw in range(draws):
        assert_right(
            tarn, GENERATORS[key](np.random.default_rng([zlib.crc32(str(key).encode()), draw]))
        )


def uint8_network(case, dtype):
    x = case.random_input((1, 19, 17, 3), dtype)
    x = beyond_tflm_cases.uint8_layer(case, "CONV_2D", x)
    first = beyond_tflm_cases.uint8_layer(case, "DEPTHWISE_CONV_2D", x)
    x = layers.pool(case.graph, "MAX_POOL_2D", first, Window((2, 2), (1, 1), "SAME"))
    x = layers.binary(case.graph, "ADD", x, first, case.quantization(dtype, -8, 8))
    return [beyond_tflm_cases.uint8_layer(case, "CONV_2D", x), x]


def test_a_uint8_network_gives_literts_bytes(tarn, seed):
    assert_right(tarn, BeyondTflmCase(uint8_network, ["uint8"], np.random.default_rng(seed)))


def test_a_uint8_layers_sums_wrap_as_int8_ones_do(tarn):
    graph = Graph()
    x = graph.input((1, 1), "uint8", Quantization(1))
    weights = graph.constant(np.full((17, 1), 128, "uint8"), Quantization(1, 0))
    bias = graph.constant(np.full(17, 2**31 - 200, "int32"), Quantization(1))
    y = layers.fully_connected(graph, x, (weights, bias), Quantization(2**25, 100))
    model = graph.serialize(y)
    # One product of 128 leaves the sum just below 2^31, and two take it round to -2^31.
    for value, expected in ((1, 100 + 64), (2, 100 - 64)):
        assert_tarn_gives(tarn, model, [np.uint8([[value]])], [np.full((1, 17), expected, "uint8")])


def test_flips_between_uint8_layers_take_no_memory(tarn):
    def arena(depth):
        graph = Graph()
        x = graph.input((1, 4000), "uint8", Quantization(0.1, 9))
        for _ in range(depth):
            offset = graph.constant(np.uint8([200]), Quantization(0.1, 9))
            x = layers.binary(graph, "ADD", x, offset, Quantization(0.2, 30))
        model = tarn.write("m.tflite", graph.serialize(x))
        done = tarn("inspect", model, "--json", "--compiled", "--target", "cortex-m4")
        return json.loads(done.stdout)["arena_bytes"]

    assert arena(6) == arena(1) < 4400


def test_powers_of_awkward_numbers(tarn):
    numbers = np.float32(
        [0, -0.0, 1, -1, 2, -2, 0.5, -0.5, 3, 17, -17, 2.5, np.inf, -np.inf, np.nan]
    )
    graph = Graph()
    x, y = graph.input((15, 1), "float32"), graph.input((15,), "float32")
    model = graph.serialize(graph.operator("POW", [x, y], graph.tensor((15, 15), "float32")))
    (result,) = tarn.outputs(*tarn.write_case(model, [numbers[:, None], numbers]))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(result, numbers[:, None] ** numbers, rtol=1e-5)


# ---- Shapes. ----


def test_the_caller_gives_a_free_input_its_shape(tarn):
    assert_tarn_gives(tarn, *free_picture_model(), flags=("--input-shape", "2,9,7,3"))


def test_a_free_input_with_no_shape_is_named_as_the_cause(tarn):
    files = tarn.write_case(*free_picture_model()[:2])
    assert "input 0 has free axes" in tarn.refusal(*files)
    assert "must have rank 4" in tarn.refusal(*files, "--input-shape", "9x7x3")
    assert "more input shapes" in tarn.refusal(*files, *["--input-shape", "2,9,7,3"] * 2)
    done = tarn("run", *files, "--input-shape", "2,-9")
    assert (done.returncode, "--input-shape takes" in done.stderr) == (2, True)


def test_a_fed_shape_is_checked_against_the_models(tarn):
    graph = Graph()
    x, size = graph.input((1, 2, 2, 1), "float32"), graph.input((2,), "int32")
    model = graph.serialize(
        graph.operator("RESIZE_NEAREST_NEIGHBOR", [x, size], graph.tensor((1, 4, 2, 1), "float32"))
    )
    values = np.float32([1, 2, 3, 4]).reshape(1, 2, 2, 1)
    assert_tarn_gives(tarn, model, [values, np.int32([4, 2])], [values.repeat(2, axis=1)])
    assert "fed shape contradicts" in tarn.refusal(
        *tarn.write_case(model, [values, np.int32([2, 4])])
    )


# ---- Refusals. ----


def test_every_operator_of_the_schema_has_its_name(tarn):
    names = [name for name in vars(wheels.schema().BuiltinOperator) if name.isupper()]
    graph = Graph()
    x = graph.input((1,), "float32")
    for name in names:
        graph.operator_with_outputs(name, [], [x] * 2)
    done = tarn("inspect", tarn.write("m.tflite", graph.serialize(x)))
    assert "builtin code" not in done.stderr
    assert all(f"({name})" in done.stderr for name in ("STABLEHLO_SORT", "DILATE", names[-1]))


def test_an_unsupported_type_gives_one_message(tarn):
    graph = Graph()
    x = graph.operator("CAST", [graph.input((4,), "float32")], graph.tensor((4,), "float64"))
    x = layers.reshape(graph, layers.reshape(graph, x, (2, 2)), (4,))
    done = tarn("inspect", tarn.write("m.tflite", graph.serialize(x)))
    assert (done.returncode, done.stderr.count("float64")) == (1, 1)


@pytest.mark.parametrize(
    ("key", "values", "cause"),
    [
        (("MaxUnpooling2D", "float32"), 99, "outside its window"),
        (("MaxUnpooling2D", "float32"), np.nan, "outside its window"),
        (("UNSORTED_SEGMENT_SUM", "float32"), 99, "not below the number of segments"),
        (("SEGMENT_SUM", "float32"), -1, "must be sorted"),
    ],
)
def test_bad_indices_at_run_time_are_refused(tarn, key, values, cause):
    cases = (GENERATORS[key](np.random.default_rng(seed)) for seed in range(99))
    case = next(c for c in cases if len(c.inputs) == 2 and len(c.inputs[0]) == len(c.inputs[1]) > 1)
    case.inputs[1][...] = values
    assert cause in tarn.refusal(*tarn.write_case(case.model(), case.inputs))
